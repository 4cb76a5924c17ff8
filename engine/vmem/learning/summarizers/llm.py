"""A chat model finds the facts. It is trusted with their wording, never with their evidence."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from vmem.chat.budget import USUAL_CONTEXT_TOKENS
from vmem.chat.replies import final_json, unusable
from vmem.chat.tries import BackgroundChat
from vmem.learning.summarizers import prompt
from vmem.model.file_patterns import pattern_fault
from vmem.model.memory import KINDS, Kind
from vmem.model.transcript import Fact, KnownNote, Message, Quote, Transcript
from vmem.ports.providers import ChatProvider
from vmem.text.cleaning import clean
from vmem.text.terms import count_tokens

MAX_FACT_LENGTH = 1000
LEAST_IMPORTANCE = 3
"""A fact below this goes straight to the archive."""

_MOST_FACTS = 40
_MOST_REPLY_TOKENS = 4000
_FRAME_TOKENS = 250
_LONGEST_TRIGGER = 120
_SHORTEST_QUOTE_BYTES = 8  # Two English words or three Chinese characters.
_KINDS: dict[str, Kind] = {kind: kind for kind in KINDS if kind != "summary"}
_MARKUP = r"[\s*`]"
_OUTSIDE_PROJECT = re.compile(r"^[/\\~!]|^[A-Za-z]:|\.\.|^[*/.]*$")


class LlmSummarizer:
    def __init__(self, chat: ChatProvider) -> None:
        self._chat = chat
        context = getattr(chat, "context_tokens", USUAL_CONTEXT_TOKENS)
        self._reply_tokens = min(_MOST_REPLY_TOKENS, context * 3 // 10)
        # A model counts code and JSON at more tokens than the estimate.
        room = (context - self._reply_tokens) * 9 // 10 - count_tokens(prompt.INSTRUCTIONS) - _FRAME_TOKENS
        self._room = max(room, 500)

    def summarize(self, transcript: Transcript, first_new: int) -> list[Fact]:
        facts: dict[str, Fact] = {}
        known, start = self._fitting(transcript.known), first_new
        while start < len(transcript.messages):
            end = self.batch_end(transcript.messages, start)
            batch = transcript.messages[start:end]
            if any(message.is_speech for message in batch):
                material = prompt.material(transcript, start, end, [note.text for note in known], self._room)
                for item in self._ask(material):
                    if fact := _fact(item, batch, known):
                        facts.setdefault(fact.text, fact)
            start = end
        return list(facts.values())

    def batch_end(self, messages: Sequence[Message], start: int) -> int:
        """Return where the messages that fit one call end."""
        left = self._room - self._room // prompt.KNOWN_SHARE
        for place in range(start, len(messages)):
            shown = prompt.shown(messages[place], self._room)
            left -= prompt.cost(shown) if shown else 0
            if left < 0 and place > start:
                return place
        return len(messages)

    def _fitting(self, known: Sequence[KnownNote]) -> list[KnownNote]:
        """Return the nearest notes that fit whole, in an order that does not depend on scores."""
        left, kept = self._room // prompt.KNOWN_SHARE, []
        for note in known:
            if (cost := prompt.cost(note.text) + 3) <= left and len(note.text) <= MAX_FACT_LENGTH:
                left -= cost
                kept.append(note)
        return sorted(kept, key=lambda note: note.text)

    def _ask(self, material: str) -> list[dict[str, Any]]:
        if isinstance(self._chat, BackgroundChat):
            return self._chat.ask(prompt.INSTRUCTIONS, material, self._reply_tokens, _items)
        return _items(self._chat.complete(prompt.INSTRUCTIONS, material, self._reply_tokens).text)


def _items(reply: str) -> list[dict[str, Any]]:
    answer = final_json(reply)
    if isinstance(answer, dict):
        answer = answer.get("facts", [answer])
    if not isinstance(answer, list):
        raise unusable(reply)
    items = [
        item
        for item in answer
        if isinstance(item, dict) and all(isinstance(item.get(name), str) for name in ("text", "quote"))
    ]
    if answer and not items:
        raise unusable(reply)
    return items[:_MOST_FACTS]


def _fact(item: dict[str, Any], messages: Sequence[Message], known: Sequence[KnownNote]) -> Fact | None:
    text = clean(item["text"])
    quote = _locate(item["quote"], messages)
    if quote is None or not 0 < len(text) <= MAX_FACT_LENGTH:
        return None
    importance = int(given) if (given := str(item.get("importance"))) in set("12345") else 3
    replaces = ""
    with suppress(KeyError):
        replaces = {str(number): note.id for number, note in enumerate(known, 1)}[str(item.get("replaces"))]
    files = (path.replace("\\", "/").removeprefix("./") for path in _strings(item, "files", 8))
    return Fact(
        text,
        _KINDS.get(str(item.get("kind")).lower(), "fact"),
        importance,
        (quote,),
        files=tuple(path for path in files if not _OUTSIDE_PROJECT.search(path) and not pattern_fault(path)),
        cues=_strings(item, "cues", 3),
        commands=tuple(command for command in _strings(item, "commands", 5) if re.match(r"[\w./]", command)),
        errors=tuple(error for error in _strings(item, "errors", 3) if _locate(error, messages)),
        replaces=replaces,
        minor=importance < LEAST_IMPORTANCE and not replaces,
    )


def _strings(item: dict[str, Any], name: str, most: int) -> tuple[str, ...]:
    given = item.get(name)
    texts = (clean(text) for text in (given if isinstance(given, list) else [given]) if isinstance(text, str))
    return tuple(dict.fromkeys(text for text in texts if 0 < len(text) <= _LONGEST_TRIGGER))[:most]


def _locate(claimed: str, messages: Sequence[Message]) -> Quote | None:
    """Find where it was first said, spacing and markup apart, so that a page's words stay the page's."""
    letters = re.sub(_MARKUP, "", clean(claimed)).rstrip(".。")[:MAX_FACT_LENGTH]
    if len(letters.encode()) < _SHORTEST_QUOTE_BYTES - 1:
        return None
    pattern = re.compile(f"{_MARKUP}*+".join(map(re.escape, letters)))
    for message in messages:
        if found := pattern.search(message.text):
            return Quote(message.id, message.role, found[0])
    return None
