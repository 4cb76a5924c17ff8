"""Carrying out a plan, in one transaction."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

from vmem.conflicts.service import Conflicts
from vmem.curation.eraser import Eraser
from vmem.curation.indexer import MOST_COMPARED_AT_ONCE, Indexer
from vmem.errors import StaleEditError
from vmem.journal.journal import Change, Journal
from vmem.model.action import Action
from vmem.model.conflict import DECISION, Choice
from vmem.model.document import DOCUMENT
from vmem.model.memory import MEMORY
from vmem.model.plan import DIFFERENCES, ImportConflict, Imported, Item, Plan, Resolution, Review
from vmem.model.progress import OnProgress, Progress
from vmem.model.revision import Revision
from vmem.model.scope import SCOPE, follow_merges
from vmem.ports.storage import VectorBackend
from vmem.ports.sync import Merger
from vmem.retrieval.embeddings import Embeddings
from vmem.scopes.directory import Scopes
from vmem.sync.planner import label_of, make_plan, share_a_remote
from vmem.validation.fields import checked_text

_UNCONFIRMED = "unconfirmed-purges"
_BATCH = 1000


class Importer:
    def __init__(
        self,
        backend: VectorBackend,
        journal: Journal,
        scopes: Scopes,
        conflicts: Conflicts,
        eraser: Eraser,
        embeddings: Embeddings,
        indexer: Indexer,
        merger: Merger,
    ) -> None:
        self._backend = backend
        self._journal = journal
        self._scopes = scopes
        self._conflicts = conflicts
        self._eraser = eraser
        self._embeddings = embeddings
        self._indexer = indexer
        self._merger = merger

    def resolution(self, conflict: ImportConflict, review: Review) -> Resolution:
        if conflict.conflict.id in review.texts:
            return "both"
        return review.choices.get(conflict.conflict.id) or self._merger.rule(conflict)

    def apply(self, plan: Plan, review: Review, on_progress: OnProgress, *, attended: bool) -> Imported:
        """Unattended, it cannot be undone, its purges only hide, and embedding is left to the upkeep."""
        texts = {conflict_id: checked_text(text) for conflict_id, text in review.texts.items()}
        with self._backend.transaction():
            if attended and plan.incoming.makes_own_scope:
                self._scopes.find_or_create()
            plan = self._still_true(plan, review, on_progress, attended)
            held = {
                i.id for i in plan.items if any(self.resolution(c, review) == "hold" for c in i.conflicts)
            }
            items = [item for item in plan.items if item.id not in held]
            arriving = {record_id: new for record_id, new in plan.arriving.items() if record_id not in held}
            action = self._action(items) if attended and arriving else None
            self._receive(arriving, action, on_progress)
            self._join_clones(action)
            purged = [item.id for item in items if item.difference == "purged"]
            if attended and purged:
                self._eraser.follow_tombstones(purged)
            for record_id in () if attended else purged:
                self._backend.local.put(_UNCONFIRMED, record_id, True)
            touched, to_review = self._resolve(items, review, texts, action)
        out_of_reach = self._eraser.finish() if attended and purged else []
        if attended:
            self._complete(plan, [*arriving, *touched], on_progress)
        counts = Counter(item.difference for item in items)
        in_order = {difference: counts[difference] for difference in reversed(DIFFERENCES)}
        return Imported(action, in_order, to_review, len(held), tuple(out_of_reach))

    def unconfirmed_purges(self) -> list[Item]:
        """Purged on another machine and hidden here, but not yet erased."""
        records = self._journal.records(self._backend.local.all(_UNCONFIRMED)).values()
        return [Item(record.id, record.type, "purged", "", label_of(record)) for record in records]

    def confirm_purges(self, record_ids: Sequence[str]) -> list[str]:
        """Returns what the erasing could not reach."""
        self._journal.caller.must_be_person("purge")
        with self._backend.transaction():
            waiting = self._backend.local.all(_UNCONFIRMED).keys() & record_ids
            self._eraser.follow_tombstones(waiting)
            for record_id in waiting:
                self._backend.local.remove(_UNCONFIRMED, record_id)
        return self._eraser.finish()

    def _still_true(self, plan: Plan, review: Review, on_progress: OnProgress, attended: bool) -> Plan:
        """The store may have changed while the plan was being read."""
        wanted = [r for id_, new in plan.arriving.items() if id_ not in review.left_out for r in new]
        if plan.incoming.makes_own_scope:
            wanted = [revision for revision in wanted if revision.record_id != self._scopes.find().id]
        fresh = make_plan(
            self._backend, replace(plan.incoming, revisions=wanted, has_history=False), on_progress
        )
        if attended and {item.id for item in fresh.of("purged")} - {item.id for item in plan.of("purged")}:
            raise StaleEditError(
                "The store has changed, and the import would now purge more. Review it again."
            )
        return fresh

    def _action(self, items: Sequence[Item]) -> Action:
        noun = MEMORY if all(item.type == MEMORY for item in items) else "record"
        action = self._journal.new_action("imported", noun, len(items))
        self._backend.actions.add(action)
        return action

    def _receive(
        self, arriving: Mapping[str, Sequence[Revision]], action: Action | None, on_progress: OnProgress
    ) -> None:
        stages: list[list[Sequence[Revision]]] = [[], [], [], []]
        for new in arriving.values():
            # A scope comes before its memories and goes after them, and a decision follows its parties.
            of_scope = 3 if any(revision.is_tombstone for revision in new) else 0
            stages[{SCOPE: of_scope, DECISION: 2}.get(new[0].record_type, 1)].append(new)
        done = 0
        for stage in stages:
            for start in range(0, len(stage), _BATCH):
                if len(arriving) > _BATCH:
                    on_progress(Progress("Importing", done, len(arriving)))
                batch = stage[start : start + _BATCH]
                self._journal.receive(
                    [revision for new in batch for revision in new], action.id if action else None
                )
                done += len(batch)

    def _join_clones(self, action: Action | None) -> None:
        """Scopes with one remote are one project. Every machine joins them the same way."""
        scopes = self._backend.scopes.all()
        cloned = [scope for scope in scopes.values() if any(key.startswith("remote:") for key in scope.keys)]
        for one, other in combinations(cloned, 2):
            if share_a_remote(one, other):
                first, second = sorted(follow_merges(scope.id, scopes) for scope in (one, other))
                if first != second:
                    joining = [Change(second, SCOPE, {"merged_into": first}), Change(first, SCOPE, {})]
                    self._journal.write(action and replace(action, count=0), joining)
                    scopes = self._backend.scopes.all()

    def _resolve(
        self, items: Sequence[Item], review: Review, texts: Mapping[str, str], action: Action | None
    ) -> tuple[list[str], int]:
        touched, to_review = [], 0
        for conflict in (conflict for item in items for conflict in item.conflicts):
            conflict_id, resolution = conflict.conflict.id, self.resolution(conflict, review)
            if resolution in ("review", "hold"):
                to_review += 1
                continue
            # In the store, left is the side in force.
            in_force = "right" if conflict.incoming_wins else "left"
            keep: Choice = "both" if resolution == "both" else "left" if resolution == in_force else "right"
            text = texts.get(conflict_id)
            touched += self._conflicts.resolve_within(action, conflict_id, None if text else keep, text)
        return touched, to_review

    def _complete(self, plan: Plan, record_ids: list[str], on_progress: OnProgress) -> None:
        documents = [id_ for id_, new in plan.arriving.items() if new[0].record_type == DOCUMENT]
        ids = [*record_ids, *self._backend.memories.passage_ids(documents)]
        self._embeddings.adopt(plan.incoming.model, plan.incoming.vectors)
        self._embeddings.fill(ids, on_progress)
        if len(ids) <= MOST_COMPARED_AT_ONCE:
            self._indexer.run(ids)
