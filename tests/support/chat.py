"""Stand-ins for a chat model: a scripted provider, and a server on loopback."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from vmem.ports.providers import Completion
from vmem.text.terms import count_tokens


class Call(NamedTuple):
    instructions: str
    material: str
    max_tokens: int


def _next_in(script):
    """The last entry repeats."""
    return script.pop(0) if len(script) > 1 else script[0]


class ScriptedChat:
    """Each reply is a text, a value to send as JSON, an exception to raise, or a function of the Call."""

    def __init__(self, *replies):
        self.replies = list(replies)
        self.calls = []

    def complete(self, instructions, material, max_tokens):
        self.calls.append(Call(instructions, material, max_tokens))
        reply = _next_in(self.replies)
        if callable(reply):
            reply = reply(self.calls[-1])
        if isinstance(reply, Exception):
            raise reply
        text = reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False)
        return Completion(text, count_tokens(instructions + material + text))


@dataclass
class Answer:
    body: object = None
    """Bytes are sent as they are, and anything else as JSON."""
    status: int = 200
    headers: dict = field(default_factory=dict)
    stall: bool = False


class Request(NamedTuple):
    path: str
    headers: dict
    body: object


def completion(content, finish_reason="stop", usage=None, **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish_reason}
    return Answer({"choices": [choice], "usage": usage})


def refusal(status, message="No.", headers=None, **error):
    return Answer({"error": {"message": message, **error}}, status, headers or {})


class MockServer(ThreadingHTTPServer):
    """`with MockServer(*answers) as server` answers POSTs to `server.url` in turn, and keeps `requests`.

    An answer may be a function of the request's body.
    """

    def __init__(self, *answers):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answers = list(answers)
        self.requests = []
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(Request(self.path, dict(self.headers), body))
        answer = _next_in(self.server.answers)
        answer = answer(body) if callable(answer) else answer
        if answer.stall:
            self.server.closing.wait()
            return
        content = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        self.send_response(answer.status)
        for name, value in {"Content-Length": len(content), **answer.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        """Tests read `requests` instead."""
