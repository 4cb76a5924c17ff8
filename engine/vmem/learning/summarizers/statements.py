"""What a person states: preferences, corrections, decisions and facts about the project."""

from typing import NamedTuple

from vmem.learning.summarizers import cues
from vmem.learning.summarizers.prose import Sentence
from vmem.model.memory import Kind
from vmem.text.scripts import count_tokens

_FEWEST_TOKENS = 3
_FEWEST_TOKENS_OF_A_BAN = 5
_FEWEST_TOKENS_OF_A_PLAIN_FACT = 7


class Verdict(NamedTuple):
    kind: Kind
    importance: int


class Setting(NamedTuple):
    """What the rest of the message says about one of its sentences."""

    corrects: bool = False
    """The message opens by contradicting the agent."""
    sets_a_task: bool = False
    """The message opens the session or reports a fault, so its plain statements describe the work at hand."""
    reason_follows: bool = False


def core(text: str) -> str:
    return cues.FILLER.sub("", text)


def is_asserted(sentence: Sentence) -> bool:
    """Neither asked nor guessed."""
    return not (cues.QUESTION.search(core(sentence.wording)) or cues.HEDGE.search(sentence.wording))


def judge(sentence: Sentence, setting: Setting) -> Verdict | None:
    whole, said = sentence.wording, core(sentence.wording)
    if count_tokens(core(sentence.plain)) < _FEWEST_TOKENS or said.endswith((":", "：")):
        return None
    if verdict := _meant_to_last(f"{whole} {sentence.lead_in}", said):
        return verdict
    if not is_asserted(sentence) or cues.CHATTER.search(said):
        return None
    if verdict := _decision(said, setting):
        return verdict
    # The items under "Add a page that:" specify one task, however much they sound like rules.
    if cues.FOR_NOW.search(said) or cues.ORDER.search(core(sentence.lead_in)):
        return None
    verdict = _rule(said) or _correction(said, setting) or _fact(sentence, said, setting)
    return verdict._replace(importance=4) if verdict and setting.corrects else verdict


def _decision(said: str, setting: Setting) -> Verdict | None:
    has_reason = cues.REASON.search(said)
    if cues.FOR_NOW.search(said) and not (has_reason and cues.DECISION.search(said)):
        return None
    is_weighty = (
        has_reason or setting.reason_follows or cues.CONTRAST.search(said) or cues.SPECIFIC.search(said)
    )
    if cues.DECISION.search(said) or (cues.LEANING.search(said) and is_weighty):
        return Verdict("decision", 4 if has_reason or setting.reason_follows else 3)
    return None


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
    is_order = cues.ORDER.search(said)
    if cues.GENERAL.search(said) and (is_order or cues.ORDER.search(said.partition(", ")[2])):
        return None if cues.HERE.search(said) else Verdict("preference", 3)
    if cues.HERE.search(said) and not (cues.CUSTOM.search(said) or cues.REASON.search(said)):
        return None
    if cues.BAN.search(said) and (not is_order or cues.REASON.search(said)):
        return Verdict("preference", 3) if count_tokens(said) >= _FEWEST_TOKENS_OF_A_BAN else None
    if cues.DUTY.search(said) and not is_order and not cues.ORDER_AT_THE_END.search(said):
        return Verdict("preference" if cues.CUSTOM.search(said) else "fact", 3)
    return None


def _correction(said: str, setting: Setting) -> Verdict | None:
    contrasts = cues.CONTRAST.search(said)
    if cues.HERE.search(said):
        is_fact = setting.corrects and cues.SPECIFIC.search(said) and (contrasts or cues.STATE.search(said))
        return Verdict("fact", 3) if is_fact and not _is_about_the_task(said) else None
    if (setting.corrects or contrasts) and cues.ALTERNATIVE.match(said):
        return Verdict("preference", 3)
    if _is_about_the_task(said):
        return None
    if contrasts or (setting.corrects and cues.SPECIFIC.search(said)):
        return Verdict("preference" if cues.CUSTOM.search(said) else "fact", 3)
    return None


def _fact(sentence: Sentence, said: str, setting: Setting) -> Verdict | None:
    """A statement with no cue of its own. Many describe a bug or the task at hand, so these are strict."""
    has_reason = cues.REASON.search(said)
    if cues.CUSTOM.search(said) and (has_reason or not _is_about_the_task(said)):
        return None if cues.COMPLAINT.search(said) else Verdict("fact", 3)
    if _is_about_the_task(said) or cues.MYSELF.search(said) or sentence.size < _FEWEST_TOKENS_OF_A_PLAIN_FACT:
        return None
    is_specific, is_lasting = cues.SPECIFIC.search(said), cues.LASTING.search(said)
    if is_specific and is_lasting:
        return Verdict("fact", 3)
    if setting.sets_a_task or cues.HERE.search(said) or (cues.EVENT.search(said) and not has_reason):
        return None
    is_general = is_lasting or has_reason or cues.SURROUNDINGS.search(said) or cues.GENERIC.search(said)
    return Verdict("fact", 2) if is_general or (is_specific and cues.STATE.search(said)) else None


def _is_about_the_task(said: str) -> bool:
    return any(cue.search(said) for cue in (cues.ORDER, cues.ORDER_AT_THE_END, cues.COMPLAINT))
