"""Without a model: keeps only what a person says as a standing instruction or correction."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from vmem.learning.summarizers.own_words import own_sentences
from vmem.learning.summarizers.patterns import (
    GUESS,
    INCOMPLETE,
    LASTING,
    NAMES_NOTHING,
    PASSING,
    POINTS_BACK,
    QUESTION,
    REASON,
    STANDING,
)
from vmem.model.transcript import Fact, Message, Quote, Transcript
from vmem.text.purged import MARK
from vmem.text.sentences import on_one_line
from vmem.text.terms import is_stop_term, query_terms

MOST_FACTS_IN_A_MESSAGE = 5
# Words in quotes or code are not the writer's own. They are masked, so that the rest keeps its place.
_QUOTED = re.compile(r'`[^`]*`|"[^"]*"|“[^“”]*”|「[^「」]*」')
_LONGEST_LEAD_IN = 30
# The patterns are written in Simplified Chinese. Traditional writes these characters otherwise.
_SIMPLIFIED = str.maketrans(
    "後從現開記務遠時統別許準隨創動刪寫編碼帶須們項個應該夠較習慣歡決約經嗎為麼這暫請還識區級類會錄戶選訪問復沒",
    "后从现开记务远时统别许准随创动删写编码带须们项个应该够较习惯欢决约经吗为么这暂请还识区级类会录户选访问复没",
)


class RuleSummarizer:
    def summarize(self, transcript: Transcript, first_new: int) -> list[Fact]:
        prompts = (
            [] if transcript.scripted else [m for m in transcript.messages[first_new:] if m.role == "user"]
        )
        return [fact for message in prompts for fact in islice(_facts(message), MOST_FACTS_IN_A_MESSAGE)]


class NoOpSummarizer:
    """Proposes nothing."""

    def summarize(self, transcript: Transcript, first_new: int) -> list[Fact]:
        return []


def _facts(message: Message) -> Iterator[Fact]:
    for sentence, following in pairwise([*own_sentences(message.text), ""]):
        wording = _masked(sentence)
        if MARK in sentence or any(veto.search(wording) for veto in (QUESTION, PASSING, GUESS, INCOMPLETE)):
            continue
        for kind, importance, pattern in STANDING:
            if (found := pattern.search(wording)) and _names_its_subject(wording):
                parts = [sentence[_clause_start(wording, found.end()) :]]
                parts += [following] if REASON.match(following) and not QUESTION.search(following) else []
                quotes = tuple(Quote(message.id, "user", part) for part in parts)
                text = on_one_line(" ".join(parts).replace("。 ", "。"))
                yield Fact(
                    text, kind, importance, quotes, lasting="marked" if LASTING.search(wording) else ""
                )
                break


def _names_its_subject(wording: str) -> bool:
    """Check that it has a word of substance, before any "it" that only the conversation could explain."""
    pronoun = POINTS_BACK.search(wording)
    rest = NAMES_NOTHING.sub(" ", wording[: pronoun.start() if pronoun else None])
    return any(term[0].isalnum() and not is_stop_term(term) for term in query_terms(rest))


def _masked(sentence: str) -> str:
    return (
        _QUOTED.sub(lambda found: "x" * len(found[0]), sentence)
        .replace("’", "'")
        .replace("\n", " ")
        .translate(_SIMPLIFIED)
    )


def _clause_start(wording: str, place: int) -> int:
    """Return where a rule starts. Chinese runs a task and a rule into one sentence, with commas."""
    start = wording.rfind("，", 0, place) + 1
    return start if start > _LONGEST_LEAD_IN else 0
