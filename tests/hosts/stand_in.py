"""A model on loopback that records what it is sent. It speaks each host's streaming format."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REPLY = "Stand-in reply."


class StandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.script = []
        """Steps for the agent's next requests: {"tool", "arguments"}, and optionally "tokens" used."""
        self.scripts = {}
        """For agents that work at once: steps for the requests that hold some text. One may be a function."""
        self.credentials = []
        """The key or token of each request."""
        self.refusal = None
        """A status and a message with which to refuse every request."""
        self.facts = []
        """What it answers when vmem asks it to summarise."""
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def take(self):
        """Return the agent's requests since the last call, without those for titles and summaries."""
        taken, self.requests = self.requests, []
        return [request for request in taken if request.get("tools") and not _asks_for_summary(request)]

    def handle_error(self, request, client_address):
        """Hosts drop their connections when they exit."""


def messages(request):
    return request.get("messages") or request.get("input") or request["contents"]


def sent(request):
    """Return all of a request's messages as one string."""
    return json.dumps(messages(request), ensure_ascii=False)


def _asks_for_summary(request):
    return "<template>" in json.dumps(messages(request)[-1])


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        events = _FORMATS.get(re.split("[/:]", self.path.partition("?")[0])[-1])
        if events is None:
            return self.send_error(404)
        self.server.requests.append(body)
        self.server.credentials.append(self.headers["x-api-key"] or self.headers["authorization"])
        if self.server.refusal:
            self.send_response(self.server.refusal[0])
            self.end_headers()
            return self.wfile.write(json.dumps({"error": {"message": self.server.refusal[1]}}).encode())
        if events is _openai and any(message["role"] == "system" for message in body["messages"][1:]):
            return self.send_error(400, "System message must be at the beginning")  # As vLLM does.
        named = (steps for text, steps in self.server.scripts.items() if text in sent(body))
        script = next(named, self.server.script)
        step = script.pop(0) if script and body.get("tools") else {}
        step = step(body) if callable(step) else step
        if not body.get("tools"):
            step = {"text": "A title"}
        if _asks_for_summary(body):
            step = {"text": "## Objective\n- Carry on"}
        if "You pick out what is worth remembering" in json.dumps(body):
            step = {"text": json.dumps(self.server.facts)}
        if "has a store of numbered notes" in json.dumps(body):
            step = {"text": '[{"n": 1}]'}  # It adds no trigger.
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        return self.wfile.write("".join(events(step, f"call_{id(body)}_{len(messages(body))}")).encode())

    def log_message(self, *_):
        pass


def _openai(step, call_id):
    delta = {"content": step.get("text", REPLY)}
    if "tool" in step:
        function = {"name": step["tool"], "arguments": json.dumps(step["arguments"])}
        delta = {"tool_calls": [{"index": 0, "id": call_id, "type": "function", "function": function}]}
    tokens = step.get("tokens", 10)
    usage = {"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1}
    ending = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if "tool" in step else "stop"}
    for chunk in (
        {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
        {"choices": [ending], "usage": usage},
    ):
        yield f"data: {json.dumps({'id': 'c', 'model': 'm', **chunk})}\n\n"
    yield "data: [DONE]\n\n"


def _anthropic(step, call_id):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step.get("text", REPLY)}
    if "tool" in step:
        block = {"type": "tool_use", "id": call_id, "name": step["tool"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step["arguments"])}
    usage = {"input_tokens": 10, "output_tokens": 1}
    message = {"id": f"msg_{call_id}", "type": "message", "role": "assistant", "model": "m", "content": []}
    for kind, fields in {
        "message_start": {"message": message | {"usage": usage}},
        "content_block_start": {"index": 0, "content_block": block},
        "content_block_delta": {"index": 0, "delta": delta},
        "content_block_stop": {"index": 0},
        "message_delta": {
            "delta": {"stop_reason": "tool_use" if "tool" in step else "end_turn"},
            "usage": usage,
        },
        "message_stop": {},
    }.items():
        yield f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"


def _responses(step, call_id):
    content = [{"type": "output_text", "text": step.get("text", REPLY)}]
    item = {"type": "message", "id": f"msg_{call_id}", "role": "assistant", "content": content}
    if "tool" in step:
        namespace, _, name = step["tool"].rpartition(".")
        item = {"type": "function_call", "call_id": call_id, "name": name}
        item |= {"arguments": json.dumps(step["arguments"])} | ({"namespace": namespace} if namespace else {})
    tokens = step.get("tokens", 10)
    usage = {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1}
    for kind, fields in {
        "response.created": {"response": {"id": call_id}},
        "response.output_item.done": {"item": item},
        "response.completed": {"response": {"id": call_id, "usage": usage}},
    }.items():
        yield f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"


def _gemini(step, _call_id):
    part = {"text": step.get("text", REPLY)}
    if "tool" in step:
        part = {"functionCall": {"name": step["tool"], "args": step["arguments"]}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 10, "candidatesTokenCount": 1, "totalTokenCount": 11}
    yield f"data: {json.dumps({'candidates': [candidate], 'usageMetadata': usage})}\n\n"


_FORMATS = {
    "completions": _openai,
    "messages": _anthropic,
    "responses": _responses,
    "streamGenerateContent": _gemini,
}
