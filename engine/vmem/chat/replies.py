"""Finds the answer in a model's reply, among its thoughts, fences and prose."""

import json
import re
from datetime import datetime, timedelta
from typing import Any

from vmem.errors import Message, ProviderError, UnbilledError
from vmem.model.clock import now
from vmem.text.display import one_line
from vmem.text.secrets import redact

MAX_REPLY_LENGTH = 100_000

_THOUGHT = "think|thinking|thought|reasoning"
_THOUGHT_END = re.compile(f"</(?:{_THOUGHT})>", re.IGNORECASE)
_LANDMARK = re.compile(
    rf"(?P<thought><(?:{_THOUGHT})>)|(?P<restart>{_THOUGHT_END.pattern})|(?P<fence>^```)"
    r"""|\[(?=\s*(?:[\[\]{"\d]|\Z))|\{(?=\s*(?:["}]|\Z))""",
    re.IGNORECASE | re.MULTILINE,
)
_LINE_END = re.compile(r"[ \t`.。]*(?:[\r\n]|\Z)")
_COMPLAINT = re.compile(r"(?i)quota|limit|credit|balance|log ?in|unauthori|overload|额度|余额|限流|登录")
_REFUSAL = re.compile(
    r"(?i)(?:rate|usage|spend).?limit|hit your .{0,30}limit|limit reached|quota|credit balance|overload"
    r"|too many requests|(?:status|error|rejected)\W+(?:401|403|429|529)\b|unauthori|forbidden"
    r"|authenticat|api.?key|log(?:ged)? ?in\b|sign in\b|missing environment variable|额度|余额|限流|登录"
)
_RESET_AT = re.compile(r"(?i)(?:resets?|try again)\b.{0,30}?\b(1[0-2]|0?[1-9])(?::([0-5]\d))? ?([ap])m\b")
_RESET_IN = re.compile(r"(?i)(?:resets?|try again|retry) (?:in|after) (\d{1,4})(?:\.\d+)? ?(s|mi?|h|d)(?!s)")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
_decoder = json.JSONDecoder(strict=False)


class LimitedError(UnbilledError):
    """The account is over a limit, or has no login."""

    until: datetime | None = None
    """When the provider said that the limit is lifted."""


def refusal(said: str, message: str = "") -> LimitedError | None:
    """Return the error for a provider's complaint, if it says that the account cannot be used now."""
    if not _REFUSAL.search(said):
        return None
    reply = one_line(redact(said), 300)
    error = LimitedError(
        message or Message('The chat provider said "{reply}". Check its account.', reply=reply)
    )
    if wait := _RESET_IN.search(said):
        error.until = now() + timedelta(seconds=int(wait[1]) * _SECONDS[wait[2][0].lower()])
    elif time := _RESET_AT.search(said):  # Hosts give it in this machine's zone.
        hour = int(time[1]) % 12 + 12 * (time[3].lower() == "p")
        today = now().astimezone().replace(hour=hour, minute=int(time[2] or 0))
        error.until = today + timedelta(days=today <= now())
    return error


def final_json(reply: str) -> Any:
    """Return the last array or object of the answer."""
    return _values(reply)[-1]


def json_items(reply: str, wrapper: str = "") -> list[Any]:
    """Return the items of a list, which a model may give in pieces, or under the key `wrapper`."""
    items: list[Any] = []
    for value in _values(reply):
        inner = value.get(wrapper, value) if wrapper and isinstance(value, dict) else value
        items += inner if isinstance(inner, list) else [inner]
    return items


def _values(reply: str) -> list[Any]:
    """Return the arrays and objects outside any think block: those that start a line, if any does.

    A piece of a broken or unfinished value is never taken for the answer.
    """
    if len(reply) > MAX_REPLY_LENGTH:
        raise ProviderError(
            "The model's reply has over {limit:,} characters. Use another model.", limit=MAX_REPLY_LENGTH
        )
    found: dict[bool, list[Any]] = {}
    broken = started_line = False
    place = ended = 0
    while mark := _LANDMARK.search(reply, place):
        place = mark.end()
        if mark["thought"]:
            place = _end_of_thought(reply, place)
        elif mark["restart"]:  # Some chat templates open the block themselves.
            found, broken = {}, False
        elif mark["fence"]:
            broken = False
        elif not broken:
            lead = reply[max(0, mark.start() - 8) : mark.start()].rstrip(" \t")
            starts_line = not lead or lead.endswith(("\n", ">", "```", "```json"))
            if ended and not reply[ended : mark.start()].strip(" ,"):
                starts_line = started_line  # It goes on from the last value.
            try:
                value, place = _decoder.raw_decode(reply, mark.start())
            except (ValueError, RecursionError):
                # "[2 of 3]" is prose, while a value that was cut short may have been the real answer.
                if not reply[place : place + 1].isdigit():
                    found, broken = {}, True
                continue
            # The brackets of "string[]" and "- [ ] step" do not say that there is nothing.
            if value or ((starts_line or lead.endswith((":", "："))) and _LINE_END.match(reply, place)):
                found.setdefault(starts_line, []).append(value)
                ended, started_line = place, starts_line
    if not found:
        raise unusable(reply)
    return found[max(found)]


def unusable(reply: str) -> ProviderError:
    """Return the error for a reply that is not what was asked for."""
    # Errors are logged, and a reply may repeat a memory: only a service's own short complaint is quoted.
    if len(reply) <= 200 and _COMPLAINT.search(reply):
        said = one_line(redact(reply))
        return refusal(reply) or ProviderError(
            'The chat provider said "{reply}". Check its account.', reply=said
        )
    return ProviderError("The model did not answer with the JSON asked for. If that lasts, use a larger one.")


def _end_of_thought(reply: str, start: int) -> int:
    end = _THOUGHT_END.search(reply, start)
    if end is None:
        raise ProviderError("The model stopped while still thinking. Turn its thinking down, or use another.")
    return end.end()
