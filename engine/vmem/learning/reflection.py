"""Looks across sessions and memories in the background. It only ever proposes; a person decides."""

from collections.abc import Callable, Iterator
from datetime import timedelta
from pathlib import Path

from msgspec import Struct

from vmem.curation.editor import Editor
from vmem.journal.journal import Change, Journal
from vmem.learning.candidates import already_proposed, candidates_in, new_candidate
from vmem.learning.resemblance import Resemblance
from vmem.model.candidate import CANDIDATE, Candidate, Proposal
from vmem.model.clock import after, from_millis, now, to_millis
from vmem.model.memory import Memory
from vmem.model.query import Selection
from vmem.model.record import EntryQuery
from vmem.model.revision import SOURCE, members
from vmem.ports.learning import Invalidator, Promoter, Recurrence
from vmem.ports.storage import VectorBackend, memories_in
from vmem.scopes.history import GitCheckout
from vmem.scopes.project import known_checkouts
from vmem.text.overlap import TermIndex, terms_of

_AREA = "reflection"
_LATEST_MEMORIES = 200
_LARGEST_CLUSTER = 12
_INVALIDATE_EVERY = timedelta(hours=1)


class Reflection(Struct, frozen=True):
    backend: VectorBackend
    journal: Journal
    editor: Editor
    resemblance: Resemblance
    promoter: Callable[[], Promoter]
    invalidator: Callable[[], Invalidator]

    def promote(self, should_stop: Callable[[], bool] = lambda: False) -> int:
        """Look for what recurs, starting from the latest changes. Return how many candidates it made."""
        started, since = now(), from_millis(self.backend.local.get(_AREA, "promoted") or 0)
        latest = self.backend.memories.page(Selection(), "updated", 0, _LATEST_MEMORIES)
        waiting = [c for c in self._candidates("waiting") if c.effect == "add" and c.source != "file"]
        items: list[Memory | Candidate] = [*latest, *waiting]
        fresh = [item for item in items if item.updated_at >= since]
        if not fresh:
            return 0
        promoter, made = self.promoter(), 0
        by_id, index = {candidate.id: candidate for candidate in waiting}, TermIndex[str]()
        for candidate in waiting:
            index.add(candidate.id, terms_of(candidate.text))
        for item in fresh:
            if should_stop():
                return made
            memories = self.resemblance.same_memories(item.text, Selection(), _LARGEST_CLUSTER)
            near = [by_id[id_] for id_ in index.nearest(terms_of(item.text), _LARGEST_CLUSTER)]
            alike = self.resemblance.among(item.text, [candidate.text for candidate in near])
            recurrence = Recurrence(memories, [near[found.place] for found in alike if found.same])
            if len(memories) + len(recurrence.candidates) > 1 and (proposal := promoter.promote(recurrence)):
                made += self._propose_once(proposal)
        with self.backend.transaction():
            self.backend.local.put(_AREA, "promoted", to_millis(started), about=())
        return made

    def invalidate(self, should_stop: Callable[[], bool] = lambda: False, *, force: bool = False) -> int:
        """Propose what is out of date, at most hourly without `force`. Return how many."""
        if not force and self.backend.local.get(_AREA, "invalidated"):
            return 0
        invalidator, checkouts = self.invalidator(), known_checkouts(self.backend)
        histories = {scope_id: GitCheckout(Path(root)) for scope_id, root in checkouts.items()}
        made, standing, unchecked = 0, set(), set()
        for memory in self._unforgotten():
            if should_stop():
                return made
            checkout = histories.get(memory.scope_id)
            proposal = invalidator.examine(memory, checkout)
            if proposal:
                standing.add(proposal.key)
                made += self._propose_change(memory, proposal)
            if checkout is None:
                unchecked.add(memory.id)
            elif memory.stale and not (proposal and proposal.demote):
                self.journal.write(None, self.editor.changes(memory, {"stale": False}))
        with self.backend.transaction():
            self._withdraw_outdated(standing, unchecked)
            self.backend.local.put(_AREA, "invalidated", True, after(_INVALIDATE_EVERY), about=())
        return made

    def _propose_once(self, proposal: Proposal) -> bool:
        earlier = [
            c for c in self._candidates(None) if c.source == "promoter" and c.scope_id == proposal.scope_id
        ]
        earlier = [candidate for candidate in earlier if candidate.status in ("waiting", "rejected")]
        if any(set(candidate.targets) & set(proposal.targets) for candidate in earlier):
            return False
        if any(found.same for found in self.resemblance.among(proposal.text, [c.text for c in earlier])):
            return False
        with self.backend.transaction():
            if already_proposed(self.backend, proposal.key) or not self._all_exist(proposal):
                return False
            self.journal.write(None, [new_candidate(proposal)])
        return True

    def _propose_change(self, memory: Memory, proposal: Proposal) -> bool:
        if already_proposed(self.backend, proposal.key):
            return False
        with self.backend.transaction():
            if not self._all_exist(proposal):
                return False
            demotion = self.editor.changes(memory, {"stale": True}) if proposal.demote else []
            self.journal.write(None, [new_candidate(proposal), *demotion])
        return True

    def _withdraw_outdated(self, standing: set[str], unchecked: set[str]) -> None:
        """Take back what no longer holds. A verdict on files stands while their checkout is away."""
        entries = self.backend.entries.select(EntryQuery(CANDIDATE, "waiting"))
        outdated = []
        for entry, candidate in zip(entries, candidates_in(self.backend, entries), strict=True):
            targets = self.backend.memories.get(candidate.targets).values()
            if candidate.source == "invalidator":
                unverifiable = any(
                    m.id in unchecked and (m.stale or candidate.effect == "update") for m in targets
                )
                holds = unverifiable or bool(standing.intersection(members(entry.fields, SOURCE)))
            else:
                holds = (
                    candidate.source == "file"
                    or candidate.usable  # What the person said holds without the memory that it corrects.
                    or not candidate.targets
                    or any(not memory.forgotten for memory in targets)
                )
            if not holds:
                outdated.append(Change(candidate.id, CANDIDATE, {"status": "withdrawn"}))
        self.journal.write(None, outdated)

    def _all_exist(self, proposal: Proposal) -> bool:
        """Check that none of the targets, which a proposal quotes, was purged since it was read."""
        return len(self.backend.memories.get(proposal.targets)) == len(proposal.targets)

    def _candidates(self, status: str | None) -> list[Candidate]:
        return candidates_in(self.backend, self.backend.entries.select(EntryQuery(CANDIDATE, status)))

    def _unforgotten(self) -> Iterator[Memory]:
        for selection in (Selection(), Selection(state="expired")):
            yield from memories_in(self.backend, self.backend.memories.ids(selection, "oldest"))
