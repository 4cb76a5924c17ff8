"""What every piece of text goes through on its way in."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from vmem.errors import InvalidInputError
from vmem.model.ids import digest
from vmem.text.terms import CJK

_SURROGATE = re.compile("[\ud800-\udfff]")
# NFKC would turn 10² into 102, which is a different fact.
_FOLDABLE = re.compile("[^²³¹\u2070-\u209f]+")
# Code writes `String?` and `i++;` as prose ends a sentence, so only a full stop after a word is passed over,
# and whatever follows Chinese. The dots of `git add .` and `cd ../..` are arguments.
_CLOSING = rf"(?<=[\w)\]\"'`”’])\.\Z|(?<=[{CJK}])[!?;,]{{1,3}}\Z|(?<=.)。\Z"
# What a binary file, or a damaged UTF-8 one, turns into when it is read in a legacy encoding.
_NOT_TEXT = re.compile("[\0\x80-\x9f\ufffd]")
_encodings: ContextVar[dict[str, str]] = ContextVar("encodings")


def decode(data: bytes, source: str) -> str:
    """Return the text of a file or pipe, in whichever encoding it was saved."""
    from turbohtml.detect import detect

    # Without its tags, since the detector would obey a `<meta charset>` that a note only quotes.
    found = detect(data.replace(b"<", b" "))
    text = data.decode(found.codec or "utf-8").removeprefix("\ufeff")
    if found.encoding and not (found.encoding.startswith("UTF-8") or data.isascii()):
        if _NOT_TEXT.search(text):
            raise InvalidInputError("{source} is not text. Save it as UTF-8.", source=source)
        _encodings.get({})[source] = found.encoding
    return text.replace("\0", "")


@contextmanager
def noting_encodings() -> Iterator[dict[str, str]]:
    """Yield a table that gains the encoding of each source that the block decodes, unless it is UTF-8."""
    token = _encodings.set({})
    try:
        yield _encodings.get()
    finally:
        _encodings.reset(token)


def clean(text: str) -> str:
    """Return text that any database can hold, with one kind of line end."""
    return storable(text).replace("\r\n", "\n").lstrip("\ufeff").strip()


def storable(text: str) -> str:
    return _SURROGATE.sub("\ufffd", text).replace("\0", "")


def dedupe_key(text: str) -> str:
    """Return a key shared by texts that differ only in Unicode form, spacing or a closing full stop.

    Indentation counts, as does everything between backticks, since they change what code means.
    """
    code = [span for span in re.findall("`[^`\n]+`", text) if "  " in span or not span.isascii()]
    if not text.isascii():
        text = _FOLDABLE.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)
    lines = [line for line in text.split("\n") if line.strip()]
    indents = [line[: len(line) - len(line.lstrip())] for line in lines[1:]]
    spaced = _without_cjk_spaces(" ".join(text.split()))
    bare = spaced[:-4] + re.sub(_CLOSING, "", spaced[-4:])
    return digest(bare, *code, *(indents if any(indents) else ()))


def _without_cjk_spaces(text: str) -> str:
    return text if text.isascii() else re.sub(f"(?<=[{CJK}]) | (?=[{CJK}])", "", text)


def tidied(line: str) -> str:
    """Remove what editors and web pages add unseen: spaces at the end, no-break ones, split accents."""
    return unicodedata.normalize("NFC", line).replace("\xa0", " ").rstrip(" \t")
