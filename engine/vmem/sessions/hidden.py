"""Keeps a secret or a private span out of all of its session, such as the reply that repeats it.

A long session is read a turn at a time, so what it hid is remembered, as digests.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from vmem.model.transcript import Message
from vmem.ports.storage import VectorBackend
from vmem.text.purged import PurgedTexts, phrase_digests, words_in
from vmem.text.secrets import Removed
from vmem.text.terms import is_stop_term

MARK = "[redacted]"
_AREA = "hidden"
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")
_SHORTEST = 3
_LONGEST_PLAIN_WORD = 11
_LONGEST_SPAN = 20_000


def hidden_in(backend: VectorBackend, session: str) -> PurgedTexts:
    """Return the finder of what the session has hidden so far."""
    digests = backend.local.get(_AREA, session) or ()
    return PurgedTexts(digests, key=backend.purged.key if digests else b"", within_names=True)


def note_hidden(
    backend: VectorBackend, session: str, messages: Sequence[Message], removed: Sequence[Collection[Removed]]
) -> bool:
    """Remember what was taken out of each of these redacted messages. Return whether any of it is new."""
    phrases: set[tuple[str, ...]] = set()
    said_openly: set[tuple[str, ...]] = set()
    last = max((place for place, taken in enumerate(removed) if taken), default=-1)
    # People type names in lower case, and the agent's reply shows that they are names.
    names = {name.lower() for m in messages if last >= 0 and m.is_speech for name in _NAME.findall(m.text)}
    for message, taken in zip(messages[: last + 1], removed, strict=False):
        if message.is_speech:
            words = words_in(message.text, within_names=True)
            said_openly.update(zip(words), pairwise(words))
        for each in taken:
            whole = tuple(words_in(each.text[:_LONGEST_SPAN], within_names=True))
            # A password such as "postgres" is also a word, and striking that would ruin the session.
            is_plain = each.kind and re.fullmatch(f"[A-Za-z]{{,{_LONGEST_PLAIN_WORD}}}", each.text)
            if not is_plain or (message.role == "user" and whole not in said_openly):
                phrases.add(whole)
            if not each.kind:
                phrases.update(set(_telling_parts(each.text[:_LONGEST_SPAN], names)) - said_openly)
    telling = (p for p in phrases if len("".join(p).encode()) >= _SHORTEST and not all(map(is_stop_term, p)))
    known = hidden_in(backend, session).digests
    if new := {backend.purged.keyed(found) for phrase in telling for found in phrase_digests(phrase)} - known:
        with backend.transaction():
            backend.local.put(_AREA, session, sorted(hidden_in(backend, session).digests | new), about=())
    return bool(new)


def _telling_parts(private: str, names: Collection[str]) -> Iterator[tuple[str, ...]]:
    """Yield the names, numbers and pairs of words in a private span, since a reply rarely repeats it all."""
    yield from (
        pair for pair in pairwise(words_in(private, within_names=True)) if not any(map(is_stop_term, pair))
    )
    words = re.findall(r"[A-Za-z0-9]+", private)
    yield from ((word.lower(),) for word in words if word in names or re.search("[A-Z0-9]", word))
