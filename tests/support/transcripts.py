"""Builders that write a session as each host does.

A turn is `(role, text)` or a `Call`. The roles are `user`, `assistant`, `tool` (a shell's output), `web` (a
fetched page) and `injected` (what vmem's hook added to the user's last message).
"""

import json
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from vmem.model.transcript import Message, Transcript

START = 1_790_000_000_000


@dataclass
class Call:
    tool: str
    arguments: dict
    output: str = ""
    failed: bool = False


def transcript_of(turns):
    """A session as the readers hand it on. A turn may end with a dict of further fields."""
    messages = (Message(f"m{n}", role, text, **dict(*more)) for n, (role, text, *more) in enumerate(turns))
    return Transcript("s1", "test", None, "", tuple(messages))


def write_claude_transcript(path, turns, session_id="s1", folder=None):
    return write_lines(path, claude_rows(turns, session_id, folder))


def write_lines(path, rows):
    return _write(path, "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))


def claude_rows(turns, session_id="s1", folder=None):
    rows = []

    def add(kind, **fields):
        at = datetime.fromtimestamp(START / 1000 + len(rows), UTC).isoformat().replace("+00:00", "Z")
        ids = {"uuid": f"{session_id}-{len(rows)}", "sessionId": session_id, "isSidechain": False}
        rows.append({"type": kind, "timestamp": at, "cwd": str(folder or Path.cwd()), **ids, **fields})

    def say(role, content):
        add(role, message={"role": role, "content": content})

    for n, turn in enumerate(map(_as_call, turns)):
        if isinstance(turn, Call):
            say(
                "assistant", [{"type": "tool_use", "id": f"t{n}", "name": turn.tool, "input": turn.arguments}]
            )
            result = {"tool_use_id": f"t{n}", "content": turn.output, "is_error": turn.failed}
            say("user", [{"type": "tool_result", **result}])
        elif turn[0] == "injected":
            add("attachment", attachment={"type": "hook_additional_context", "content": [turn[1]]})
        else:
            say(turn[0], turn[1] if turn[0] == "user" else [{"type": "text", "text": turn[1]}])
    return rows


def opencode_session(turns, version, session_id="s1", folder=None, parent_id=None, updated=START):
    """A session in the shape that opencode exports."""
    directory = str(folder or Path.cwd())
    place = {"directory": directory} if version == 1 else {"location": {"directory": directory}}
    info = {"id": session_id, "title": "A session", "time": {"created": START, "updated": updated}, **place}
    messages = []
    for n, turn in enumerate(map(_as_call, turns)):
        time = {"created": START + n * 1000, "completed": START + n * 1000 + 1}
        add = _add_v1 if version == 1 else _add_v2
        add(messages, {"id": f"msg_{session_id}_{n:05}", "time": time}, turn)
    return {"info": info | ({"parentID": parent_id} if parent_id else {}), "messages": messages}


def write_opencode_export(path, session):
    return _write(path, json.dumps(session, indent=2, ensure_ascii=False))


def write_opencode_store(path, *sessions):
    """Add the sessions, each to the tables of its own version, or replace them."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as store, store:
        for session in sessions:
            info, old = session["info"], "directory" in session["info"]
            row = {
                "id": info["id"],
                "parent_id": info.get("parentID"),
                "directory": info.get("location", info)["directory"],
                "title": info["title"],
                "time_updated": info["time"]["updated"],
            }
            _put(store, "session" if old else "session_v2", row)
            for seq, message in enumerate(session["messages"]):
                data, owner = dict(message.get("info", message)), {"session_id": info["id"]}
                row = {"id": data.pop("id"), **owner, "time_created": data["time"]["created"]}
                if not old:
                    row |= {"type": data.pop("type"), "seq": seq}
                _put(store, "message" if old else "session_message", row | {"data": json.dumps(data)})
                for n, part in enumerate(message.get("parts", ())):
                    ids = {"id": f"prt_{row['id']}_{n}", "message_id": row["id"], **owner}
                    _put(store, "part", ids | {"data": json.dumps(part)})
    return Path(path)


def _put(store, table, row):
    store.execute(f"CREATE TABLE IF NOT EXISTS {table} ({', '.join(row)}, PRIMARY KEY (id))")
    store.execute(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(row))})", list(row.values()))


def _add_v1(messages, info, turn):
    if isinstance(turn, Call):
        state = {"status": "completed", "output": turn.output}
        state = {"status": "error", "error": turn.output} if turn.failed else state
        part = {"type": "tool", "tool": turn.tool, "state": state | {"input": turn.arguments}}
        messages.append({"info": info | {"role": "assistant"}, "parts": [{"type": "step-start"}, part]})
    elif turn[0] == "injected":
        marks = {"synthetic": True, "metadata": {"vmem": {}}}
        messages[-1]["parts"].append({"type": "text", "text": turn[1], **marks})
    else:
        messages.append({"info": info | {"role": turn[0]}, "parts": [{"type": "text", "text": turn[1]}]})


def _add_v2(messages, info, turn):
    if isinstance(turn, Call):
        state = {"status": "completed", "content": [{"type": "text", "text": turn.output}]}
        state = {"status": "error", "error": {"message": turn.output}} if turn.failed else state
        part = {"type": "tool", "name": turn.tool, "state": state | {"input": turn.arguments}}
        messages.append(info | {"type": "assistant", "content": [part]})
    elif turn[0] == "injected":
        messages.insert(-1, info | {"type": "synthetic", "metadata": {"vmem": True}, "text": turn[1]})
    elif turn[0] == "user":
        messages.append(info | {"type": "user", "text": turn[1]})
    else:
        messages.append(info | {"type": "assistant", "content": [{"type": "text", "text": turn[1]}]})


def _as_call(turn):
    if isinstance(turn, Call) or turn[0] not in ("tool", "web"):
        return turn
    return Call("bash" if turn[0] == "tool" else "webfetch", {}, turn[1])


def _write(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path
