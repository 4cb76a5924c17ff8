"""The sentences that someone wrote, without the code, logs and quotations that they pasted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from vmem.text.scripts import CJK, count_tokens

MAX_SENTENCE = 600
"""Anything longer is pasted data. The bound also keeps every pattern's work on one sentence small."""

_FENCE = re.compile(r"[ \t]*(?:```|~~~)(?!.*```)")
_BULLET = re.compile(r"\s*(?:[-*•]\s+(?:\[[ xX]\] )?|\d{1,2}(?:[.)]\s+|、))")
_PASTED = re.compile(
    r"""^(?:\ {4}|\t)
    |^\s*(?:[>$#|{}<@+]|//|/\*|--|\[?\d{4}[-/]\d\d[-/]\d\d[ T]\d|\[?\d\d:\d\d:\d\d|\d+[:|\t]\s|"[^"]*":
        |\[?(?:TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR|FATAL|FAIL(?:ED)?|PASS(?:ED)?)\b
        |E\ {2}|npm\ (?:ERR|WARN|error|warn)
        |(?i:error|warning|fatal|panic|hint)(?:\[\w+\]|\ \w+\d)?:|[\w.]*(?:Error|Exception|Warning):
        |Traceback\ |File\ "|at\ \S+\ ?\(|[\w./-]+:\d+:
        |(?:def|class|import|const|var|func|fn|return|raise|throw|assert)\ (?=.*[(=:'"])
        |[\w.\[\]]+\ [-+:]?=\ )
    |[{};]\s*$(?<![a-z]{3};)""",
    re.VERBOSE,
)
_CODE_OR_END = re.compile(
    r"`[^`]{1,200}`|\b(?:e\.g|i\.e|vs|etc|cf)\."
    r"|(?P<end>[。！？]+[”」）]?|(?<![ .!?])[.!?]++[\"”')*]{0,2}(?=\s|$)"
    rf"|[!?](?=[{CJK}]))"
)
_QUOTED = re.compile(r'`[^`]*`|"[^"]*"|“[^“”]*”|「[^「」]*」')
_BOLD = re.compile(r"`[^`]*`|(?<![\w/*])\*\*([^\s/*][^*]*)\*\*", re.ASCII)
_CJK = re.compile(f"[{CJK}]")
_MAX_WRAPPED_LINES = 8
_WRAP_WIDTH = 60


@dataclass(frozen=True)
class Sentence:
    text: str
    """Word for word."""
    paragraph: int
    lead_in: str = ""
    """For an item of a list, the line that introduces the list."""

    @cached_property
    def plain(self) -> str:
        return _BOLD.sub(lambda match: match[1] or match[0], self.text.replace("\n", " "))

    @cached_property
    def wording(self) -> str:
        """What cues are looked for in: words inside quotes or code are not the writer's own."""
        return _QUOTED.sub("`X`", self.plain).replace("’", "'")

    @property
    def size(self) -> int:
        return count_tokens(self.text)


def sentences(text: str) -> list[Sentence]:
    found: list[Sentence] = []
    lead_in = ""
    for paragraph, (line, is_item) in enumerate(_lines(text)):
        pieces = [piece for piece in _split(line) if 0 < len(piece) <= MAX_SENTENCE]
        found += (Sentence(piece, paragraph, lead_in if is_item else "") for piece in pieces)
        if not is_item:
            lead_in = pieces[-1] if pieces and pieces[-1].rstrip("*").endswith((":", "：")) else ""
    return found


def joined(parts: list[str]) -> str:
    """Parts of one note, each closed with a full stop of its own language."""
    text = ""
    for part in parts:
        if text and text[-1] not in ".!?:;。！？：；":
            text += "。" if has_chinese(text[-12:]) else "."
        text += part if not text or text[-1] in "。！？：；" else f" {part}"
    return text


def has_chinese(text: str) -> bool:
    return _CJK.search(text) is not None


def _lines(text: str) -> Iterator[tuple[str, bool]]:
    """Each line of prose and whether it is an item of a list. Lines that an editor wrapped count as one."""
    fenced = is_item = False
    held: list[str] = []
    for line in [*text.split("\n"), ""]:
        is_fence = _FENCE.match(line) is not None
        fenced ^= is_fence
        bullet = _BULLET.match(line)
        rest = line[bullet.end() :] if bullet else line
        is_prose = not (fenced or is_fence or _PASTED.search(rest[:MAX_SENTENCE].rstrip()))
        if held and not (is_prose and not bullet and _is_wrapped(held, rest)):
            yield "\n".join(held), is_item
            held = []
        if is_prose and rest.strip():
            is_item = is_item if held else bullet is not None
            held.append(rest)


def _is_wrapped(held: list[str], line: str) -> bool:
    is_open = len(held[-1]) >= _WRAP_WIDTH and (held[-1][-1].isalnum() or held[-1][-1] == ",")
    return is_open and line.lstrip()[:1].islower() and len(held) < _MAX_WRAPPED_LINES


def _split(line: str) -> Iterator[str]:
    start = 0
    for match in _CODE_OR_END.finditer(line):
        if match["end"]:
            yield line[start : match.end()].strip()
            start = match.end()
    yield line[start:].strip()
