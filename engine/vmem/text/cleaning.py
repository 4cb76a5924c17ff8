"""What every piece of text goes through on its way in."""

import re
import unicodedata

from vmem.errors import InvalidInputError
from vmem.model.ids import digest
from vmem.text.scripts import CJK

_SURROGATE = re.compile("[\ud800-\udfff]")
# NFKC would turn 10² into 102, which is a different fact.
_FOLDABLE = re.compile("[^²³¹\u2070-\u209f]+")
_SPACE_BESIDE_CJK = re.compile(f"(?<=[{CJK}]) | (?=[{CJK}])")
_CLOSING = ".。!?;,"


def decode(data: bytes, source: str) -> str:
    """The text of a file or pipe, as editors and shells in English and Chinese locales save it."""
    from charset_normalizer import from_bytes

    encodings = ["utf_8", "utf_16", "gb18030"]
    readings = from_bytes(data, cp_isolation=encodings, threshold=100, preemptive_behaviour=False)
    if not readings:
        raise InvalidInputError(f"{source} is not UTF-8, UTF-16 or GBK text. Save it as UTF-8.")
    # The library ranks by how tidy the result looks, which makes Chinese of some valid UTF-8.
    return str(min(readings, key=lambda reading: min(map(encodings.index, reading.could_be_from_charset))))


def clean(text: str) -> str:
    """Text that any database can hold, with one kind of line end."""
    return storable(text).replace("\r\n", "\n").lstrip("\ufeff").strip()


def storable(text: str) -> str:
    return _SURROGATE.sub("\ufffd", text).replace("\0", "")


def dedupe_key(text: str) -> str:
    """Equal for texts that differ only in Unicode form, spacing and closing punctuation."""
    folded = _FOLDABLE.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)
    spaced = _SPACE_BESIDE_CJK.sub("", " ".join(folded.split()))
    bare = spaced.rstrip(_CLOSING)
    # The dots of `git add .` and `cd ../..` are arguments, not punctuation.
    return digest(bare if bare and bare[-1] not in " /\\" else spaced)


def tidied(line: str) -> str:
    """Without what editors and web pages add unseen: spaces at the end, no-break ones, split accents."""
    return unicodedata.normalize("NFC", line).replace("\xa0", " ").rstrip(" \t")
