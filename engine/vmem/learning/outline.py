"""Where a session stands, found by rules. It serves the session's summary and its snapshots."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from vmem.learning.summarizers import cues
from vmem.learning.summarizers.prose import Sentence, joined, sentences
from vmem.learning.summarizers.rules import RuleSummarizer
from vmem.learning.summarizers.statements import core
from vmem.learning.transcripts import todos
from vmem.model.transcript import Message, Outline, Transcript
from vmem.text.display import one_line
from vmem.text.scripts import count_tokens

MAX_LINE = 240
MAX_DECISIONS = 5
MAX_STEPS = 10
MAX_FILES = 20
_FEWEST_TOKENS = 4
_LAST_MESSAGES = 2
_LONGEST_HEADING = 6
_READING_TOOLS = ("read", "notebookread")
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
_HEADING = re.compile(r"^(?:#{1,6} +|\*\*(?=.*\*\*$))(.{1,80}?)[:：*]*$", re.MULTILINE)


def outline(transcript: Transcript) -> Outline:
    facts = RuleSummarizer().summarize(transcript, 0)
    decisions = [fact.text for fact in facts if fact.kind == "decision"]
    prompts = [message for message in transcript.messages if message.role == "user"]
    return Outline(
        goal=_first_words(prompts)
        or one_line(transcript.title or next((m.text for m in prompts), ""), MAX_LINE),
        decisions=_lines(decisions[-MAX_DECISIONS:]),
        open_steps=_lines(_open_steps(transcript.messages)[:MAX_STEPS]),
        files=_files(transcript.messages),
        outcome=_first_words(m for m in reversed(transcript.messages) if m.role == "assistant"),
    )


def _said(message: Message) -> list[Sentence]:
    """Without greetings and thanks. A heading counts as the line that introduces its list."""
    found = sentences(_HEADING.sub(r"\1:", message.text))
    return [sentence for sentence in found if (said := core(sentence.plain)) and not _PLEASANTRY.search(said)]


def _first_words(messages: Iterable[Message]) -> str:
    """The opening of the first message that says something."""
    for message in messages:
        opening = [s for s in _said(message) if not _STILL_TO_DO.search(s.lead_in)][:2]
        text = joined([core(s.plain) for s in opening if not _is_heading(s)])
        if count_tokens(text) >= _FEWEST_TOKENS:
            return one_line(text, MAX_LINE)
    return ""


def _open_steps(messages: Sequence[Message]) -> list[str]:
    checklists = (m for m in reversed(messages) if m.call == todos.TODO_CALL and not m.failed)
    if checklist := next(checklists, None):
        return todos.open_steps(checklist)
    spoken = ((m.role, _said(m)) for m in reversed(messages) if m.role in ("user", "assistant"))
    steps: list[str] = []
    has_answer = False
    # What was "next" before the last answer has been done since, unless it was put off.
    for role, said in islice(((role, said) for role, said in spoken if said), _LAST_MESSAGES):
        steps[:0] = (s.plain for s in said if _is_step(s) and (not has_answer or _PUT_OFF.search(s.wording)))
        has_answer |= role == "assistant"
    return steps


def _is_heading(sentence: Sentence) -> bool:
    return sentence.wording.endswith((":", "：")) and sentence.size < _LONGEST_HEADING


def _is_step(sentence: Sentence) -> bool:
    if sentence.wording.endswith((":", "：")) or cues.QUESTION.search(sentence.wording):
        return False
    return bool(_STILL_TO_DO.search(core(sentence.wording)) or _STILL_TO_DO.search(sentence.lead_in))


def _files(messages: Sequence[Message]) -> tuple[str, ...]:
    """Changed files before those that were only read, and the latest first."""
    calls = sorted(messages, key=lambda message: message.call.partition(":")[0] not in _READING_TOOLS)
    return tuple(dict.fromkeys(path for message in reversed(calls) for path in message.files))[:MAX_FILES]


def _lines(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(one_line(text, MAX_LINE) for text in texts))
