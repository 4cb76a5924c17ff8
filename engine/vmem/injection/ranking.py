"""Ranks the notes that an action triggered, and decides which of them it is given."""

from collections.abc import Collection, Sequence
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from vmem.injection.checkout import Checkout
from vmem.injection.matcher import Match
from vmem.model.injection import HeldBack, InjectedHit
from vmem.model.query import Evidence
from vmem.model.trigger import Trigger
from vmem.retrieval import gate
from vmem.retrieval.gate import NO_FIT, Features
from vmem.sessions.sent import Conversation

Verdicts = Sequence[tuple[InjectedHit, HeldBack | None]]

_UNKNOWN_FIT = -2.0
_BY_WORDS = (0.0, 0.35, 0.8, 1.0)


class Allowance(Struct, frozen=True):
    notes: int
    bar: float = 0
    """The score that a guessed trigger must reach."""


READ = Allowance(2, bar=0.7)
EDIT = Allowance(4)
COMMAND = Allowance(3)


class Ranker:
    def __init__(self, checkout: Checkout, had: Conversation, shift: float) -> None:
        """`shift` is the gate's level."""
        self._checkout = checkout
        self._task = had.task if had.prompted else None
        self._has = {id_ for id_, sent in had.sent.items() if sent.in_full or sent.strong}
        self._shift = shift

    def choose(self, matches: Sequence[Match]) -> Verdicts:
        has = set(self._has)
        verdicts, chosen = [], 0
        for (_, allowance), group in groupby(matches, lambda match: (match.subject, _allowance(match))):
            for hit, reason in self._choose(list(group), allowance, has):
                verdicts.append((hit, reason or ("over the limit" if chosen >= 2 * EDIT.notes else None)))
                if not verdicts[-1][1]:
                    has.add(hit.memory.id)
                    chosen += 1
        return verdicts

    def _choose(
        self, matches: Sequence[Match], allowance: Allowance, sent: Collection[str]
    ) -> list[tuple[InjectedHit, HeldBack | None]]:
        """Return a file's or a command's unsent matches, best first, with any reason to hold one back.

        Sent notes keep their ranks, or a walk through a folder would bring all of its notes in turn.
        """
        if all(match.memory.id in sent for match in matches):
            return []
        ranked = sorted(
            map(self._hit, matches), key=lambda hit: (-hit.score, -hit.memory.importance, hit.memory.content)
        )
        verdicts: list[tuple[InjectedHit, HeldBack | None]] = []
        for rank, hit in enumerate(ranked):
            if hit.memory.id not in sent:
                weak = is_guess(hit) and hit.score < allowance.bar
                verdicts.append(
                    (hit, "below the gate" if weak else None if rank < allowance.notes else "over the limit")
                )
        if all(reason for _, reason in verdicts):
            # A trigger that someone set must have its turn, however many others outrank it.
            waiting = next((hit for hit, _ in verdicts if not is_guess(hit)), None)
            if waiting is None and verdicts and len(verdicts) == len(ranked):
                # So must a rule file's folder, once.
                waiting = next((hit for hit, _ in verdicts if hit.memory.rule_folder), None)
            return [(hit, None if hit is waiting else reason) for hit, reason in verdicts]
        return verdicts

    def features(self, match: Match) -> tuple[Trigger, Features]:
        """Describe a match by its narrowest trigger."""
        narrowness = {trigger: self._narrowness(trigger) for trigger in match.triggers}
        trigger = max(narrowness, key=narrowness.__getitem__)
        fit = max(self._task.get(match.memory.id, NO_FIT), NO_FIT) if self._task is not None else _UNKNOWN_FIT
        return trigger, {"given": float(not trigger.derived), "narrowness": narrowness[trigger], "task": fit}

    def _hit(self, match: Match) -> InjectedHit:
        trigger, features = self.features(match)
        score = gate.weighted(gate.ACTION, features) + self._shift
        return triggered_hit(match, trigger, score)

    def _narrowness(self, trigger: Trigger) -> float:
        if trigger.kind in ("file", "name"):
            return self._checkout.narrowness(trigger)
        if trigger.kind == "command":
            return _BY_WORDS[min(len(trigger.pattern.split()), 3)]
        return 1.5 if trigger.kind == "error" else 1


def _allowance(match: Match) -> Allowance:
    if match.subject:
        return EDIT if match.editing else READ
    return Allowance(2, bar=-99) if match.triggers[0].kind == "words" else COMMAND


def triggered_hit(match: Match, trigger: Trigger, score: float = 0) -> InjectedHit:
    about = match.subject or (trigger.pattern if trigger.kind == "command" else "this failure")
    fired = replace(trigger, subject=match.subject)
    return InjectedHit(match.memory, score, Evidence(cause=f"about {about}"), "strong", trigger=fired)


def is_guess(hit: InjectedHit) -> bool:
    return hit.memory.triggers_by == "model" or bool(hit.trigger and hit.trigger.derived)
