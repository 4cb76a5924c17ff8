"""Where a session stands, found by rules. It serves the session's summary and its snapshots."""

import re
from collections.abc import Iterable, Sequence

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
_READING_TOOLS = ("read", "notebookread")
_PLEASANTRY = re.compile(
    r"^(?:(?:hi|hello|hey|good (?:morning|afternoon|evening|night)|how are you|thanks?|you're welcome|glad|bye"
    r"|continue|go on)\b|你好|您好|早上好|在吗|谢谢|不客气|辛苦|继续).{0,16}$|^(?:let me know|happy to)\b",
    re.IGNORECASE,
)
_STILL_TO_DO = re.compile(
    r"^(?:next|then|tomorrow|to-?do|remaining)\b|\b(?:next steps?|still (?:needs?|ha(?:s|ve) to|to do|open|missing)"
    r"|left to do|remains? to|remaining (?:work|steps?)|not yet|haven't \w+|(?:we|i)(?:'ll| will) .*\b(?:next|tomorrow|later))\b"
    r"|下一步|接下来|待办|还需要?|还要|还没|还差|剩下|尚未|明天",
    re.IGNORECASE,
)
_HEADING = re.compile(r"^(?:#{1,6} +|\*\*(?=.*\*\*$))(.{1,80}?)[:：*]*$", re.MULTILINE)


def outline(transcript: Transcript) -> Outline:
    facts = RuleSummarizer().summarize(transcript, 0)
    decisions = [fact.text for fact in facts if fact.kind == "decision"]
    return Outline(
        goal=_first_words(m for m in transcript.messages if m.role == "user")
        or one_line(transcript.title, MAX_LINE),
        decisions=_lines(decisions[-MAX_DECISIONS:]),
        open_steps=_lines(_open_steps(transcript.messages)[:MAX_STEPS]),
        files=_files(transcript.messages),
        outcome=_first_words(m for m in reversed(transcript.messages) if m.role == "assistant"),
    )


def _first_words(messages: Iterable[Message]) -> str:
    """The opening of the first message that says something."""
    for message in messages:
        said = [
            core(s.plain) for s in sentences(message.text) if not _PLEASANTRY.search(core(s.plain) or "hi")
        ]
        if count_tokens(text := joined(said[:2])) >= _FEWEST_TOKENS:
            return one_line(text, MAX_LINE)
    return ""


def _open_steps(messages: Sequence[Message]) -> list[str]:
    if checklist := next((m for m in reversed(messages) if m.call == todos.TODO_CALL), None):
        return todos.open_steps(checklist)
    spoken = [message for message in messages if message.role in ("user", "assistant")]
    # An earlier answer's "next" has usually been done since.
    last = {message.role: message for message in spoken[-_LAST_MESSAGES:]}
    steps: list[str] = []
    for message in last.values():
        found = [s.plain for s in sentences(_HEADING.sub(r"\1:", message.text)) if _is_step(s)]
        is_answered_order = message.role == "user" and message is not spoken[-1]
        steps += (
            step
            for step in found
            if not (is_answered_order and re.match("(?i)next|then|接下来|下一步", step))
        )
    return steps


def _is_step(sentence: Sentence) -> bool:
    if sentence.wording.endswith((":", "：")) or cues.QUESTION.search(sentence.wording):
        return False
    return bool(_STILL_TO_DO.search(core(sentence.wording)) or _STILL_TO_DO.search(sentence.lead_in))


def _files(messages: Sequence[Message]) -> tuple[str, ...]:
    """Changed files before those that were only read, and the latest first."""
    calls = sorted(reversed(messages), key=lambda message: message.call.partition(":")[0] in _READING_TOOLS)
    return tuple(dict.fromkeys(path for message in calls for path in message.files))[:MAX_FILES]


def _lines(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(one_line(text, MAX_LINE) for text in texts))
