"""Carries out an import's plan, and decides its conflicts by the configured merger."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from itertools import combinations, groupby

from msgspec import Struct, field
from msgspec.structs import replace

from vmem.conflicts.service import Conflicts
from vmem.curation.detection import MOST_COMPARED_AT_ONCE, Indexer
from vmem.curation.eraser import Eraser
from vmem.errors import StaleEditError
from vmem.journal.journal import Change, Journal
from vmem.model.conflict import DECISION, Choice
from vmem.model.document import DOCUMENT
from vmem.model.memory import MEMORY
from vmem.model.plan import Difference, ImportConflict, Imported, Item, Plan, Resolution, Review, in_order
from vmem.model.progress import OnProgress, Progress, ignore_progress
from vmem.model.revision import Action, Revision
from vmem.model.scope import SCOPE, follow_merges
from vmem.ports.storage import VectorBackend
from vmem.ports.sync import Merger
from vmem.retrieval.embeddings import Embeddings
from vmem.scopes.directory import Scopes
from vmem.sync.following.follower import acceptances
from vmem.sync.planner import by_record, label_of, make_plan, share_a_remote
from vmem.sync.selection import outdated_stand_ins
from vmem.validation import checked_text

_UNCONFIRMED = "unconfirmed-purges"
_MOST_AT_ONCE = 10_000
"""An import of more records than this commits each batch, so that other writers get their turn."""
_BATCH = 1000
_DEPARTING = ("scope", "forgotten")


class _Work(Struct):
    """One import while it runs."""

    plan: Plan
    review: Review
    action: Action | None
    items: dict[str, Item]
    counts: Counter[Difference] = field(default_factory=Counter)
    touched: list[str] = field(default_factory=list)
    to_review: int = 0
    held: int = 0


class Importer(Struct, frozen=True):
    _backend: VectorBackend
    _journal: Journal
    _scopes_at: Callable[[str | None], Scopes]
    _conflicts: Conflicts
    _eraser: Eraser
    _embeddings: Embeddings
    _indexer: Indexer
    _merger: Merger

    def resolution(self, conflict: ImportConflict, review: Review) -> Resolution:
        if conflict.conflict.id in review.texts:
            return "both"
        return review.choices.get(conflict.conflict.id) or self._merger.rule(conflict)

    def apply(self, plan: Plan, review: Review, on_progress: OnProgress, *, attended: bool) -> Imported:
        """Import as one action, and unless it is very large, in one transaction.

        Unattended, it cannot be undone, its purges only hide, and embedding is left to maintenance.
        """
        review = replace(review, texts={id_: checked_text(text) for id_, text in review.texts.items()})
        passed_over = {*review.left_out, *plan.incoming.new_projects}
        logs = sorted((new for id_, new in plan.arriving.items() if id_ not in passed_over), key=_stage)
        noun = MEMORY if all(item.type == MEMORY for item in plan.items) else "record"
        action = self._journal.new_action("imported", noun, 0) if attended else None
        work = _Work(plan, review, action, {item.id: item for item in plan.items})
        with self._backend.transaction() if len(logs) <= _MOST_AT_ONCE else nullcontext():
            for start in range(0, len(logs), _BATCH):
                if len(logs) > _BATCH:
                    on_progress(Progress("Importing", start, len(logs)))
                batch = [revision for new in logs[start : start + _BATCH] for revision in new]
                with self._backend.transaction():
                    for folder in plan.incoming.new_projects.values() if start == 0 else ():
                        self._scopes_at(folder).find_or_create()
                    self._import_batch(work, batch)
            if work.action and review.as_rules:
                self._accept(work.action, [id_ for files in plan.incoming.files for id_ in files.record_ids])
        out_of_reach = self._eraser.finish() if attended and work.counts["purged"] else []
        if attended:
            self._complete(plan, work.touched, on_progress)
        action = work.action and self._backend.actions.get([work.action.id]).get(work.action.id)
        return Imported(action, in_order(work.counts), work.to_review, work.held, tuple(out_of_reach))

    def unconfirmed_purges(self) -> list[Item]:
        """Return what another machine has purged, and is hidden here but not yet erased."""
        records = self._journal.records(self._backend.local.all(_UNCONFIRMED)).values()
        return [Item(record.id, record.type, "purged", "", label_of(record)) for record in records]

    def confirm_purges(self, record_ids: Sequence[str]) -> list[str]:
        """Erase these, and return the places that the erasing could not reach."""
        with self._backend.transaction():
            waiting = self._backend.local.all(_UNCONFIRMED).keys() & record_ids
            self._eraser.follow_tombstones(waiting)
            for record_id in waiting:
                self._backend.local.remove(_UNCONFIRMED, record_id)
        return self._eraser.finish()

    def _import_batch(self, work: _Work, revisions: Sequence[Revision]) -> None:
        plan, action = self._still_true(work, revisions), work.action
        held = {
            i.id for i in plan.items if any(self.resolution(c, work.review) == "hold" for c in i.conflicts)
        }
        passed_over = held | work.review.left_out
        items = [item for item in plan.items if item.id not in passed_over]
        logs = sorted((new for id_, new in plan.arriving.items() if id_ not in passed_over), key=_stage)
        if action and logs:
            self._backend.actions.add(replace(action, count=len(items)))
        moved = [new for new in logs if any(r.parents and r.fields.keys() & _DEPARTING for r in new)]
        stored = self._backend.revisions.of_records([new[0].record_id for new in moved])
        for new in moved:
            self._backend.revisions.erase(outdated_stand_ins([*stored.get(new[0].record_id, ()), *new]))
        for _, stage in groupby(logs, _stage):
            self._journal.receive(
                [revision for new in stage for revision in new], action.id if action else None
            )
        if any(new[0].record_type == SCOPE for new in logs):
            self._join_clones(action)
        purged = [item.id for item in items if item.difference == "purged"]
        if action and purged:
            self._eraser.follow_tombstones(purged)
        for record_id in () if action else purged:
            self._backend.local.put(_UNCONFIRMED, record_id, True, about=())
        work.counts.update(item.difference for item in items)
        work.held += len(held)
        work.touched += [new[0].record_id for new in logs]
        self._resolve(work, items)

    def _accept(self, action: Action, record_ids: Sequence[str]) -> None:
        is_counted = bool(self._backend.actions.get([action.id]))
        for start in range(0, len(record_ids), _BATCH):
            with self._backend.transaction():
                records = self._journal.records(record_ids[start : start + _BATCH]).values()
                changes = list(acceptances(records, self._journal.author))
                self._journal.write(replace(action, count=0 if is_counted else len(changes)), changes)

    def _still_true(self, work: _Work, revisions: Sequence[Revision]) -> Plan:
        """Plan these revisions again, since the store may have changed while the plan was being read."""
        if self._are_all_new(revisions):
            arriving = by_record(revisions)
            items = [work.items[id_] for id_ in arriving if id_ in work.items]
            fresh = Plan(work.plan.incoming, items, arriving)
        else:
            incoming = replace(work.plan.incoming, revisions=revisions, has_history=False, is_redacted=True)
            fresh = make_plan(self._backend, incoming, ignore_progress)
        if work.action is None:
            return fresh
        if any(not a.undoable for a in self._backend.actions.get([work.action.id]).values()):
            raise StaleEditError("The import was undone while it ran, so it has stopped.")
        if (purged := fresh.of("purged")) and {i.id for i in purged} - {i.id for i in work.plan.of("purged")}:
            raise StaleEditError(
                "The store has changed, and the import would now purge more. Review it again."
            )
        return fresh

    def _are_all_new(self, revisions: Sequence[Revision]) -> bool:
        """Check for new memories that nothing in the store bears on, so that their plan still holds."""
        backend = self._backend
        return (
            all(r.record_type == MEMORY and not (r.parents or r.is_tombstone) for r in revisions)
            and not (backend.team or backend.purged.texts())
            and not backend.revisions.of_records([revision.record_id for revision in revisions])
            and not backend.revisions.owners([revision.id for revision in revisions])
        )

    def _join_clones(self, action: Action | None) -> None:
        """Merge the scopes that share a remote, in the same way on every machine."""
        scopes = self._backend.scopes.all()
        cloned = [scope for scope in scopes.values() if any(key.startswith("remote:") for key in scope.keys)]
        for one, other in combinations(cloned, 2):
            if share_a_remote(one, other):
                first, second = sorted(follow_merges(scope.id, scopes) for scope in (one, other))
                if first != second:
                    joining = [Change(second, SCOPE, {"merged_into": first}), Change(first, SCOPE, {})]
                    self._journal.write(action and replace(action, count=0), joining)
                    scopes = self._backend.scopes.all()

    def _resolve(self, work: _Work, items: Sequence[Item]) -> None:
        for conflict in (conflict for item in items for conflict in item.conflicts):
            conflict_id, resolution = conflict.conflict.id, self.resolution(conflict, work.review)
            if resolution in ("review", "hold"):
                work.to_review += 1
                continue
            # In the store, left is the side in force.
            in_force = "right" if conflict.incoming_wins else "left"
            keep: Choice = "both" if resolution == "both" else "left" if resolution == in_force else "right"
            text = work.review.texts.get(conflict_id)
            work.touched += self._conflicts.resolve_within(
                work.action, conflict_id, None if text else keep, text
            )

    def _complete(self, plan: Plan, record_ids: list[str], on_progress: OnProgress) -> None:
        documents = [id_ for id_, new in plan.arriving.items() if new[0].record_type == DOCUMENT]
        ids = [*record_ids, *self._backend.memories.passage_ids(documents)]
        self._embeddings.adopt(plan.incoming.model, plan.incoming.vectors)
        self._embeddings.fill(ids, on_progress)
        if len(ids) <= MOST_COMPARED_AT_ONCE:
            self._indexer.run(ids)


def _stage(new: Sequence[Revision]) -> int:
    """Return when a record is imported.

    A scope comes before its memories and goes after them, and a decision follows its parties.
    Purges, which no undo takes back, come last.
    """
    if any(revision.is_tombstone for revision in new):
        return 4 if new[0].record_type == SCOPE else 3
    return {SCOPE: 0, DECISION: 2}.get(new[0].record_type, 1)


class LastWriterWins:
    """Lets the later edit win, and keeps the other for review."""

    def rule(self, conflict: ImportConflict) -> Resolution:
        return "review"


class ManualMerger:
    """Holds a conflicting record back until the person decides."""

    def rule(self, conflict: ImportConflict) -> Resolution:
        return "hold"
