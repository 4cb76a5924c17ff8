"""What a person states: preferences, corrections, decisions and facts about the project."""

from typing import NamedTuple

from vmem.learning.summarizers import cues
from vmem.learning.summarizers.prose import Sentence
from vmem.model.memory import Kind

_FEWEST_TOKENS = 3
_FEWEST_TOKENS_OF_A_PLAIN_FACT = 7


class Verdict(NamedTuple):
    kind: Kind
    importance: int


def core(text: str) -> str:
    return cues.FILLER.sub("", text)


def is_asserted(sentence: Sentence) -> bool:
    """Neither asked nor guessed."""
    return not (cues.QUESTION.search(core(sentence.wording)) or cues.HEDGE.search(sentence.wording))


def judge(sentence: Sentence, corrects: bool) -> Verdict | None:
    """`corrects` is true in a message that opens by contradicting the agent."""
    whole, said = sentence.wording, core(sentence.wording)
    if sentence.size < _FEWEST_TOKENS or len(said) < 4 or said.endswith((":", "：")):
        return None
    if verdict := _meant_to_last(f"{whole} {sentence.lead_in}", said):
        return verdict
    if not is_asserted(sentence) or cues.CHATTER.search(said):
        return None
    if cues.DECISION.search(said) and (cues.REASON.search(said) or not _is_passing(said)):
        return Verdict("decision", 4 if cues.REASON.search(said) else 3)
    if cues.FOR_NOW.search(said):
        return None
    # The items under "Add a page that:" specify one task, however much they sound like rules.
    if sentence.lead_in and cues.ORDER.search(core(sentence.lead_in)):
        return None
    verdict = _rule(said) or _fact(sentence, said, corrects)
    return verdict._replace(importance=4) if verdict and corrects else verdict


def _is_passing(said: str) -> bool:
    return bool(cues.FOR_NOW.search(said)) and not cues.CUSTOM.search(said)


def _meant_to_last(whole: str, said: str) -> Verdict | None:
    """The person says in so many words that this is for the future."""
    standing, asked_to_remember = cues.STANDING.search(whole), cues.REMEMBER.search(whole)
    if not (standing or asked_to_remember) or cues.HEDGE.search(said) or cues.CHATTER.search(said):
        return None
    if cues.QUESTION.search(said) and not (standing and cues.ORDER.search(said)):
        return None
    if standing:
        is_report = cues.COMPLAINT.search(said) and not (_rule(said) or said.startswith(standing[0]))
        return None if is_report else Verdict("preference", 5)
    if cues.FOR_NOW.search(said):
        return None
    return Verdict("preference", 5) if _rule(said) else Verdict("fact", 4)


def _rule(said: str) -> Verdict | None:
    if cues.ALWAYS.search(said):
        return Verdict("preference", 4)
    if cues.TASTE.search(said):
        return Verdict("preference", 3)
    is_task = cues.ORDER.search(said) and not cues.REASON.search(said)
    if cues.BAN.search(said) and not is_task and not cues.HERE.search(said):
        return Verdict("preference", 3)
    if cues.DUTY.search(said) and not cues.ORDER.search(said) and not cues.HERE.search(said):
        return Verdict("preference" if cues.CUSTOM.search(said) else "fact", 3)
    return None


def _fact(sentence: Sentence, said: str, corrects: bool) -> Verdict | None:
    is_order, is_specific = cues.ORDER.search(said), cues.SPECIFIC.search(said)
    if (
        cues.CUSTOM.search(said)
        and not cues.COMPLAINT.search(said)
        and (not is_order or cues.REASON.search(said))
    ):
        return Verdict("fact", 3)
    if (
        cues.ALTERNATIVE.match(said)
        and not cues.HERE.search(said)
        and (corrects or cues.CONTRAST.search(said))
    ):
        return Verdict("preference", 3)
    if is_order or cues.COMPLAINT.search(said):
        return None
    if corrects and is_specific and (cues.CONTRAST.search(said) or cues.STATE.search(said)):
        return Verdict("fact", 3)
    if (
        cues.HERE.search(said)
        or not cues.STATE.search(said)
        or sentence.size < _FEWEST_TOKENS_OF_A_PLAIN_FACT
    ):
        return None
    is_lasting = cues.LASTING.search(said) or cues.CONTRAST.search(said)
    return Verdict("fact", 3 if is_specific and is_lasting else 2) if is_specific or is_lasting else None
