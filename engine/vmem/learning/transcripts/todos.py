"""The hosts' todo lists, as one kind of message: a checklist of the steps that are still open."""

import re
from itertools import islice

from vmem.learning.transcripts.calls import ToolCall
from vmem.model.transcript import Message
from vmem.text.display import one_line

TODO_CALL = "todowrite"
_BOX = "- [ ] "
_CLOSED = ("completed", "cancelled", "deleted")
_MAX_STEPS = 20


class TodoList:
    def __init__(self) -> None:
        self._open: dict[str, str] = {}

    def follow(self, call: ToolCall) -> bool:
        """Apply a call, and say whether it changed the list. The Task tools change one step at a time."""
        todos = call.arguments.get("todos")
        if call.failed:
            return False
        if call.tool == TODO_CALL and isinstance(todos, list):
            steps = (todo for todo in todos if isinstance(todo, dict) and todo.get("status") not in _CLOSED)
            self._open = {f"todo {n}": str(step.get("content", "")) for n, step in enumerate(steps)}
        elif call.tool == "taskcreate" and (number := re.search(r"#(\d+)", call.output)):
            self._open[number[1]] = call.argument("subject")
        elif call.tool == "taskupdate" and call.argument("status") in _CLOSED:
            self._open.pop(str(call.arguments.get("taskId")), None)
        else:
            return False
        return True

    def checklist(self) -> str:
        steps = islice(self._open.values(), _MAX_STEPS)
        return "\n".join(_BOX + one_line(step, 1000) for step in steps if step) or "No open steps."


def open_steps(message: Message) -> list[str]:
    return [line.removeprefix(_BOX) for line in message.text.splitlines() if line.startswith(_BOX)]
