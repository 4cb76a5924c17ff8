"""Where a session stands, found by rules. It serves the session's summary and its snapshots."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from vmem.learning.transcripts.collector import TODO_CALL, open_steps
from vmem.model.transcript import Message, Outline, Transcript
from vmem.text.display import one_line
from vmem.text.purged import MARK
from vmem.text.sentences import on_one_line, sentences, unwrapped
from vmem.text.terms import count_tokens

MAX_LINE = 240
MAX_DECISIONS = 5
MAX_STEPS = 10
MAX_FILES = 20
_FEWEST_TOKENS = 4
_LAST_MESSAGES = 2
_LONGEST_READ = 8000
_PLEASANTRY = re.compile(
    r"^(?:(?:hi|hello|hey|good (?:morning|afternoon|evening|night)|how are you|thanks?|you're welcome|glad"
    r"|bye|continue|go on)\b|你好|您好|早上好|在吗|谢谢|不客气|辛苦|继续).{0,16}$"
    r"|^(?:let me know|happy to)\b",
    re.IGNORECASE,
)
_STILL_TO_DO = re.compile(
    r"^(?:next|then|tomorrow|to-?do|remaining)\b|\b(?:next steps?|left to do|remains? to|not yet|haven't \w+"
    r"|still (?:needs?|ha(?:s|ve) to|to do|open|missing)|remaining (?:work|steps?)"
    r"|(?:we|i)(?:'ll| will) .*\b(?:next|tomorrow|later))\b"
    r"|下一步|接下来|待办|还需要?|还要|还没|还差|剩下|尚未|明天",
    re.IGNORECASE,
)
_PUT_OFF = re.compile(r"\b(?:tomorrow|later|next (?:time|week|session))\b|明天|下次|下周|回头", re.IGNORECASE)
_DECISION = re.compile(
    r"\b(?:we(?:'ve| have)? (?:decided|chose|agreed)|(?:let's|we'll) (?:go with|use))\b|决定|改用|就用",
    re.IGNORECASE,
)
_GREETING = re.compile(r"^(?:(?:hi|hello|hey|ok|okay|so|你好|好的)[,，] ?)+", re.IGNORECASE)
_HEADING = re.compile(r"\s*(?:#{1,6} .*|\*\*.*\*\*|.{0,30}[:：]\**)\s*")
_ITEM = re.compile(r"\s*(?:[-*•]\s|\d{1,2}[.)、])")
_CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)


class _Sentence(NamedTuple):
    text: str
    lead_in: str
    """For an item of a list, the line that introduces the list."""


def outline(transcript: Transcript) -> Outline:
    prompts = [message for message in transcript.messages if message.role == "user" and message.text]
    decided = (
        s.text for m in prompts if _DECISION.search(m.text) for s in _said(m) if _DECISION.search(s.text)
    )
    return Outline(
        goal=_first_words(prompts)
        or one_line(transcript.title or next((m.text for m in prompts), ""), MAX_LINE),
        decisions=_lines(text for text in decided if not _is_question(text))[-MAX_DECISIONS:],
        open_steps=_lines(_open_steps(transcript.messages)[:MAX_STEPS]),
        files=_files(transcript.messages),
        outcome=_first_words(m for m in reversed(transcript.messages) if m.role == "assistant"),
    )


def continued(earlier: Outline, later: Outline) -> Outline:
    """Join a session's outline so far with that of its end."""
    return Outline(
        earlier.goal or later.goal,
        _lines(earlier.decisions + later.decisions)[-MAX_DECISIONS:],
        later.open_steps,
        tuple(dict.fromkeys(later.files + earlier.files))[:MAX_FILES],
        later.outcome or earlier.outcome,
    )


def _said(message: Message) -> list[_Sentence]:
    """Return a message's sentences, without code, headings, greetings and thanks."""
    text, found, lead_in = _CODE.sub("", message.text), [], ""
    if len(text) > _LONGEST_READ:
        text = f"{text[: _LONGEST_READ // 2]}\n{text[-_LONGEST_READ // 2 :]}"
    for line in filter(str.strip, unwrapped(text).split("\n")):
        is_item = _ITEM.match(line)
        if is_item or not _HEADING.fullmatch(line):
            texts = (_GREETING.sub("", sentence) for sentence in sentences(line.replace("**", "")))
            found += [_Sentence(text, lead_in if is_item else "") for text in texts]
        if not is_item:
            lead_in = line.strip("#* ") if _HEADING.fullmatch(line) or line.endswith((":", "：")) else ""
    return [s for s in found if s.text and MARK not in s.text and not _PLEASANTRY.search(s.text)]


def _first_words(messages: Iterable[Message]) -> str:
    """Return the opening of the first message that says something."""
    for message in messages:
        opening = [s.text for s in _said(message) if not _STILL_TO_DO.search(s.lead_in)][:2]
        # A purge would not recognise a sentence that was cut.
        is_enough = len(" ".join(opening)) > MAX_LINE and count_tokens(opening[0]) >= _FEWEST_TOKENS
        text = on_one_line(" ".join(opening[:1] if is_enough else opening))
        if count_tokens(text) >= _FEWEST_TOKENS:
            return one_line(text, MAX_LINE)
    return ""


def _open_steps(messages: Sequence[Message]) -> list[str]:
    checklists = (m for m in reversed(messages) if m.call == TODO_CALL and not m.failed)
    if checklist := next(checklists, None):
        return open_steps(checklist)
    spoken = ((m.role, _said(m)) for m in reversed(messages) if m.role in ("user", "assistant"))
    steps: list[str] = []
    has_answer = False
    # What was "next" before the last answer has been done since, unless it was put off.
    for role, said in islice(((role, said) for role, said in spoken if said), _LAST_MESSAGES):
        steps[:0] = (s.text for s in said if _is_step(s) and (not has_answer or _PUT_OFF.search(s.text)))
        has_answer |= role == "assistant"
    return steps


def _is_question(text: str) -> bool:
    return text.endswith(("?", "？", "吗"))


def _is_step(sentence: _Sentence) -> bool:
    if sentence.text.endswith((":", "：")) or _is_question(sentence.text):
        return False
    return bool(_STILL_TO_DO.search(sentence.text) or _STILL_TO_DO.search(sentence.lead_in))


def _files(messages: Sequence[Message]) -> tuple[str, ...]:
    """Return changed files before those that were only read, and the latest first."""
    calls = sorted(messages, key=lambda message: not message.only_reads)
    return tuple(dict.fromkeys(path for message in reversed(calls) for path in message.files))[:MAX_FILES]


def _lines(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(one_line(text, MAX_LINE) for text in texts))
