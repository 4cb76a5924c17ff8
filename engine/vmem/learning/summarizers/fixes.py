"""Errors with their causes and fixes."""

from collections.abc import Sequence
from itertools import pairwise

from vmem.learning.summarizers import cues
from vmem.learning.summarizers.drafts import Piece, Turn
from vmem.learning.summarizers.prose import Sentence
from vmem.learning.summarizers.statements import Setting, core, is_asserted, judge
from vmem.text.display import one_line

_SENTENCES_TO_THE_REMEDY = 3
_FEWEST_TOKENS = 10
_FEWEST_TOKENS_OF_A_CLAUSE = 6
_ERROR_LENGTH = 160
_USER_TURNS_SINCE_THE_ERROR = 2


def explanation(turn: Turn) -> list[Sentence]:
    """The sentences that give an error's cause and its fix, if the message has them."""
    claims = [sentence for sentence in turn.sentences if _is_claim(sentence)]
    cause = next((n for n, claim in enumerate(claims) if cues.CAUSE.search(claim.wording)), None)
    remedy = next((n for n, claim in enumerate(claims) if cues.REMEDY.search(claim.wording)), None)
    if cause is not None and remedy is None:
        following = range(cause + 1, min(cause + 1 + _SENTENCES_TO_THE_REMEDY, len(claims)))
        remedy = next((n for n in following if cues.CHANGE.search(claims[n].wording)), None)
    chosen = sorted({n for n in (cause, remedy) if n is not None})
    if not chosen:
        return []
    first = claims[chosen[0]]
    # "That fixed it" says nothing without the sentence before, nor a remedy without what was wrong.
    if chosen[0] and (cause is None or cues.LEANS_BACK.search(core(first.wording))):
        chosen.insert(0, chosen[0] - 1)
    found = [claims[n] for n in chosen]
    if sum(sentence.size for sentence in found) < _FEWEST_TOKENS or any(
        cues.SLIP.search(s.wording) for s in found
    ):
        return []
    is_telling = cause is not None or any(cues.SPECIFIC.search(sentence.wording) for sentence in found)
    return found if is_telling else []


def diagnosis(turn: Turn) -> list[Sentence]:
    """A change that the agent made, after the sentence that says how things went wrong."""
    claims = [sentence for sentence in turn.sentences if _is_claim(sentence)]
    for before, change in pairwise(claims):
        if cues.CHANGED.search(core(change.wording)) and not cues.CHANGED.search(core(before.wording)):
            is_slip = cues.SLIP.search(before.wording) or cues.SLIP.search(change.wording)
            return [before, change] if cues.MECHANISM.search(before.wording) and not is_slip else []
    return worked_change(turn) if reports_success(turn) else []


def worked_change(turn: Turn) -> list[Sentence]:
    """What was changed or advised. It is a fix only once someone says that it worked."""
    for position, sentence in enumerate(turn.sentences):
        said = sentence.wording
        if cues.CHANGE.search(said) and cues.SPECIFIC.search(said) and not cues.SLIP.search(said):
            before = [s for s in turn.sentences[max(0, position - 1) : position] if _is_claim(s)]
            return [*before, sentence]
    return []


def reports_success(turn: Turn) -> bool:
    wordings = [sentence.wording for sentence in turn.sentences if is_asserted(sentence)]
    return any(map(cues.SUCCESS.search, wordings)) and not any(map(cues.UNSOLVED.search, wordings))


def open_error(earlier: Sequence[Turn]) -> Piece | None:
    """The latest error that a tool printed or the person reported, unless it has been dealt with since."""
    user_turns = 0
    for turn in reversed(earlier):
        if error := _error_line(turn) or _complaint(turn):
            return error
        user_turns += turn.message.role == "user"
        if user_turns >= _USER_TURNS_SINCE_THE_ERROR or reports_success(turn):
            break
    return None


def observation(earlier: Sequence[Turn]) -> Piece | None:
    """What the person last said, if it only describes something: most faults come without an error."""
    turn = next((turn for turn in reversed(earlier) if turn.message.role == "user"), None)
    if not turn or not turn.sentences or (sentence := turn.sentences[0]).size < _FEWEST_TOKENS_OF_A_CLAUSE:
        return None
    is_other = cues.ORDER.search(core(sentence.wording)) or judge(sentence, Setting(sets_a_task=True))
    return None if is_other else _symptom(turn, sentence)


def _symptom(turn: Turn, sentence: Sentence) -> Piece:
    symptom = cues.CLOSING_REQUEST.sub("", turn.piece(sentence).written)
    return Piece(turn.message, sentence.text, one_line(symptom, _ERROR_LENGTH))


def _is_claim(sentence: Sentence) -> bool:
    said = sentence.wording
    if not is_asserted(sentence) or cues.UNSOLVED.search(said) or said.endswith((":", "：")):
        return False
    is_plan = cues.PROGRESS.search(said) and not (cues.CAUSE.search(said) and cues.SPECIFIC.search(said))
    return not is_plan and (sentence.size >= _FEWEST_TOKENS_OF_A_CLAUSE or bool(cues.REMEDY.search(said)))


def _error_line(turn: Turn) -> Piece | None:
    message = turn.message
    # A file or page that mentions an error did not fail. A host that names no call gives no such hint.
    may_have_failed = message.failed or message.call.partition(":")[0] in ("", "bash", "shell")
    if message.role == "assistant" or message.files or not may_have_failed:
        return None
    lines = [line.strip() for line in message.text.splitlines() if cues.ERROR_LINE.search(line)]
    if not lines or any(lines[-1].startswith(sentence.text) for sentence in turn.sentences):
        return None
    error = Piece(message, lines[-1][: 4 * _ERROR_LENGTH], one_line(lines[-1], _ERROR_LENGTH))
    return error if "error" in error.written.lower() else error.labelled("Error: ", "报错：")


def _complaint(turn: Turn) -> Piece | None:
    if turn.message.role == "user":
        for sentence in turn.sentences:
            is_error = cues.SYMPTOM.search(sentence.plain) or cues.ERROR_LINE.search(sentence.plain)
            if is_error and sentence.size >= _FEWEST_TOKENS_OF_A_CLAUSE:
                return _symptom(turn, sentence)
    return None
