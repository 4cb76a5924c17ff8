"""Puts sentences together into a fact that can be read without the session."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from vmem.learning.summarizers import prose
from vmem.learning.summarizers.statements import Verdict, core
from vmem.model.transcript import Fact, Message, Quote
from vmem.text.stop_words import STOP_WORDS

_PATH = re.compile(r"[\w./\\-]+", re.ASCII)
_OPENERS = ("always", "never", "don", "use", "stop", "keep", "going", "let", "every")


@dataclass(frozen=True)
class Turn:
    """A message, split into sentences only if a rule looks at them."""

    message: Message

    @cached_property
    def sentences(self) -> list[prose.Sentence]:
        return prose.sentences(self.message.text) if self.message.role in ("user", "assistant") else []

    def piece(self, sentence: prose.Sentence) -> "Piece":
        return Piece(self.message, sentence.text, _capitalised(core(sentence.plain)))


@dataclass(frozen=True, slots=True)
class Piece:
    message: Message
    quoted: str
    written: str
    """Its part of the fact's text. Empty for words that are only evidence."""

    def labelled(self, english: str, chinese: str) -> "Piece":
        return replace(self, written=(chinese if prose.has_chinese(self.written) else english) + self.written)


def fact(pieces: Sequence[Piece], verdict: Verdict, earlier: Sequence[Turn]) -> Fact:
    text = prose.joined([piece.written for piece in pieces if piece.written])
    quotes = tuple(Quote(piece.message.id, piece.message.role, piece.quoted) for piece in pieces)
    return Fact(text, verdict.kind, verdict.importance, quotes, _cited(text, earlier))


def _capitalised(text: str) -> str:
    """Only an ordinary word: the case of `npm` or `iOS` matters."""
    word = re.split("[ ']", text, maxsplit=1)[0]
    return text[0].upper() + text[1:] if word in STOP_WORDS or word in _OPENERS else text


def _cited(text: str, earlier: Sequence[Turn]) -> tuple[str, ...]:
    """The files that the agent worked on and the fact names."""
    named = {
        _file_name(word.rstrip(".")) for word in _PATH.findall(text) if "." in word[:-1] or not word.islower()
    }
    paths = (path for turn in earlier for path in turn.message.files)
    return tuple(dict.fromkeys(path for path in paths if _file_name(path) in named))


def _file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]
