"""Ranks the notes that an action triggered, and decides which of them it is given."""

import math
from collections import Counter
from collections.abc import Sequence
from operator import itemgetter
from zlib import crc32

from msgspec.structs import replace

from vmem.injection.checkout import CheckoutFiles
from vmem.injection.matcher import Match
from vmem.model.injection import HeldBack, InjectedHit
from vmem.model.memory import Memory
from vmem.model.query import Evidence
from vmem.model.trigger import Trigger
from vmem.retrieval import gate
from vmem.retrieval.gate import NO_FIT, Features
from vmem.sessions.sent import Conversation
from vmem.text.display import one_line
from vmem.text.terms import count_tokens, query_terms

Verdicts = Sequence[tuple[InjectedHit, HeldBack | None]]

_LEAST_CHANCE = 0.18
"""How likely a guess must be to bear on the task."""
_LEAST_CHANCE_BY_MODEL = 0.13
"""The same at a file that the chat model chose. Many of those are conventions, which any task wants."""
_LABEL_TOKENS = 15
_MOST_CONSIDERED = 60
_NAME_SHOWN = 32


class Ranker:
    def __init__(self, checkout: CheckoutFiles, had: Conversation, shift: float) -> None:
        """`shift` is the gate's level."""
        self._checkout = checkout
        self._had = had
        self._shift = shift

    def choose(self, matches: Sequence[Match]) -> Verdicts:
        """Return the matches that the agent lacks, with any reason to hold one back.

        Given triggers come first, then a rule file's folder, then guesses; each by its chance for a token.
        """
        crowds = Counter(match.subject for match in matches)
        judged = (self._judged(match, crowds[match.subject]) for match in matches if self._is_lacking(match))
        verdicts: dict[str, tuple[InjectedHit, HeldBack | None]] = {}
        for (too_weak, *_), hit in sorted(judged, key=itemgetter(0)):
            verdicts.setdefault(hit.memory.id, (hit, "below the gate" if too_weak else None))
        return list(verdicts.values())[:_MOST_CONSIDERED]

    def features(self, match: Match, crowd: int) -> tuple[Trigger, Features]:
        """Describe a match by its narrowest trigger. It is one of `crowd` at its file or command."""
        narrowness = {
            trigger: self._checkout.narrowness(trigger) if trigger.kind in ("file", "name") else 0
            for trigger in match.triggers
        }
        trigger = max(narrowness, key=narrowness.__getitem__)
        if trigger.kind == "words" and not match.subject:
            fit = 0.0  # A failure is worth a fix whatever the task was.
        else:
            fit = self._had.task.get(match.memory.id, NO_FIT) if self._had.prompted else NO_FIT / 2
        return trigger, {
            "met": float(trigger.kind != "words"),
            "chosen": float(not trigger.derived),
            "narrowness": narrowness[trigger],
            "task": gate.chance(fit + 1),
            "crowd": math.log(crowd),
            "words": gate.saturated(match.rare_words),
        }

    def _is_lacking(self, match: Match) -> bool:
        sent = self._had.sent.get(match.memory.id)
        return not (sent and (sent.in_full or sent.strong))

    def _judged(self, match: Match, crowd: int) -> tuple[tuple[bool, int, int, float, str], InjectedHit]:
        """Return a match's place in the order, which starts with whether it is too weak, and its hit."""
        memory, (trigger, features) = match.memory, self.features(match, crowd)
        chance = gate.chance(gate.weighted(gate.ACTION, features) + self._shift)
        in_folder = bool(memory.rule_folder and match.subject)
        is_given = not trigger.derived and memory.triggers_by != "model"
        least = 0 if is_given or in_folder else self._least_chance(match, trigger)
        hit = triggered_hit(match, trigger, chance)
        if least and chance < 0.5:
            hit = replace(hit, strength="possible")
        source = 0 if is_given else 1 if in_folder else 2
        return (chance < least, source, -memory.importance, -chance / cost(memory), memory.content), hit

    def _least_chance(self, match: Match, trigger: Trigger) -> float:
        """Return the bar for a guess. A file that is only read in passing is half as likely to matter."""
        name = match.subject.rpartition("/")[2].lstrip(".").partition(".")[0]
        passing = match.subject and not match.is_central and set(self._had.words).isdisjoint(word_marks(name))
        if trigger.derived:
            return _LEAST_CHANCE * (1 + bool(passing))
        # The bar sifts a rule file's hundreds of notes. Notes that were learnt one by one are few.
        if not match.subject or not (passing or match.memory.source):
            return 0
        return _LEAST_CHANCE_BY_MODEL * (1 + bool(passing))


def triggered_hit(match: Match, trigger: Trigger, score: float = 0) -> InjectedHit:
    name = one_line(match.subject.rpartition("/")[2], _NAME_SHOWN)
    about = name or (trigger.pattern if trigger.kind == "command" else "this failure")
    fired = replace(trigger, subject=match.subject)
    return InjectedHit(match.memory, score, Evidence(cause=f"about {about}"), "strong", trigger=fired)


def cost(memory: Memory) -> int:
    """Return about how many tokens a note takes in a block."""
    return count_tokens(memory.content[:4000]) + _LABEL_TOKENS


def word_marks(text: str) -> list[int]:
    """Return a number for each word. They show if two texts share one, and are too short to spell it."""
    return [crc32(term.encode()) & 0xFFFF for term in query_terms(text) if term.isalpha() and len(term) > 1]
