"""Finds the memories that deserve a look, and applies their fixes."""

from __future__ import annotations

import builtins
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import timedelta
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec import Struct

from vmem.curation.editor import Editor
from vmem.errors import Message
from vmem.injection.triggers import TriggerInspector
from vmem.model.clock import now, to_millis
from vmem.model.health import Finding
from vmem.model.memory import Changed, Memory
from vmem.model.query import Filters, Selection
from vmem.model.revision import Fields, Revision, fold
from vmem.model.scope import GLOBAL
from vmem.ports.storage import VectorBackend, memories_in
from vmem.scopes.directory import Scopes
from vmem.scopes.history import GitCheckout

DAYS = 90
_OFTEN = 3
_LEFT = "left_untidy:"


class Tidy(Struct, frozen=True):
    backend: VectorBackend
    scopes: Scopes
    editor: Editor
    triggers: TriggerInspector

    def list(self, scope: str | None = None, limit: int = 1000) -> builtins.list[Finding]:
        """Return up to `limit` findings of each kind in a scope and `global`, most pressing first."""
        visible = self.scopes.visible(scope)
        sent = self.backend.uses.totals(now().date() - timedelta(days=DAYS))
        used = [
            m for m in self.backend.memories.get(sent).values() if m.scope_id in visible and not m.unreviewed
        ]
        kinds = (
            self._overflowing(scope),
            self._without_files(visible[0]),
            _unhelpful(used, sent),
            # Where no agent has been sent anything, being unsent says nothing about a memory.
            self._unused(tuple({memory.scope_id for memory in used}), sent),
        )
        found = [finding for kind in kinds for finding in islice(kind, max(limit, 0))]
        logs = self.backend.revisions.of_records({finding.id for finding in found})
        return [finding for finding in found if not _was_left(finding, logs.get(finding.id, []))]

    def keep(self, findings: Iterable[Finding]) -> Changed:
        """Leave the memories as they are, and do not list them for these reasons for `DAYS` days."""
        marks = {finding.id: {_LEFT + finding.reason: to_millis(now())} for finding in findings}
        return self.editor.change("kept", marks, lambda memory, _: marks[memory.id])

    def fix(self, findings: Iterable[Finding]) -> Changed:
        """Apply the findings' fixes, as one action."""
        by_memory = defaultdict(builtins.list)
        for finding in findings:
            if finding.fix:
                by_memory[finding.memory.id].append(finding)
        return self.editor.change("tidied", by_memory, lambda memory, _: _fixed(memory, by_memory[memory.id]))

    def _overflowing(self, scope: str | None) -> Iterator[Finding]:
        held = [line.memory_id for line in self.triggers.first_block(scope).held]
        for memory in self.backend.memories.get(held).values():
            if memory.pinned:
                yield Finding(
                    memory, "overflow", Message("It is pinned, but does not fit the first block."), "unpin"
                )
            else:
                why = "It does not fit the first block. Give it a trigger, or raise injection.start_tokens."
                yield Finding(memory, "overflow", Message(why), "")

    def _without_files(self, scope_id: str) -> Iterator[Finding]:
        # Only this folder's project can be checked against a checkout.
        if scope_id == GLOBAL or scope_id != self.scopes.find().id or not self.triggers.files():
            return
        is_here, checkout = cache(self._matches_a_file), GitCheckout(Path(self.scopes.project_root()))
        for memory in memories_in(self.backend, self.backend.memories.ids(Selection((scope_id,)), "oldest")):
            absent = [p for p in memory.files if not p.startswith("!") and not is_here(p)]
            moved = {old: new for old in absent if (new := checkout.file_change(old, memory.created_at))}
            for old, new in moved.items():
                why = Message("{old} moved to {new}.", old=old, new=new)
                yield Finding(memory, "no_file", why, "follow_files", (old,), new)
            if dead := tuple(p for p in absent if p not in moved and checkout.is_dead(p, memory.created_at)):
                why = Message("No file matches {patterns}.", patterns=", ".join(dead))
                yield Finding(memory, "no_file", why, "drop_files", dead)

    def _matches_a_file(self, pattern: str) -> bool:
        if self.triggers.count(pattern):
            return True
        # The checkout's list leaves out what git ignores, such as .env and dist/.
        root = Path(self.scopes.project_root())
        with suppress(OSError, ValueError, NotImplementedError):
            return "*" not in pattern.partition("/")[0] and any(root.glob(pattern))
        return False

    def _unused(self, scope_ids: tuple[str, ...], sent: Mapping[str, int]) -> Iterator[Finding]:
        old = Selection(scope_ids, Filters(until=now() - timedelta(days=DAYS)))
        unsent = [id_ for id_ in self.backend.memories.ids(old, "oldest") if id_ not in sent]
        for memory in memories_in(self.backend, unsent):
            # A guard that never had to act has done its job, and a rule that was left out is listed as such.
            is_standing = memory.pinned or (
                memory.protected and memory.kind == "preference" and not memory.has_triggers
            )
            if not (memory.guard or is_standing):
                yield Finding(
                    memory, "unused", Message("It has not been sent in {days} days.", days=DAYS), "forget"
                )


def _was_left(finding: Finding, log: Sequence[Revision]) -> bool:
    when = record.fields.get(_LEFT + finding.reason) if (record := fold(log)) else None
    return isinstance(when, int) and when > to_millis(now() - timedelta(days=DAYS))


def _unhelpful(used: Iterable[Memory], sent: Mapping[str, int]) -> Iterator[Finding]:
    for memory in sorted(used, key=lambda memory: -sent[memory.id]):
        if memory.unhelpful and not (memory.forgotten or memory.expired) and sent[memory.id] >= _OFTEN:
            template = "It is marked unhelpful, and was sent {count} times in {days} days."
            yield Finding(memory, "unhelpful", Message(template, count=sent[memory.id], days=DAYS), "forget")


def _fixed(memory: Memory, findings: Iterable[Finding]) -> Fields:
    fields: dict[str, Any] = {}
    for finding in findings:
        match finding.fix:
            case "forget":
                fields["forgotten"] = True
            case "unpin":
                fields["pinned"] = False
            case "drop_files" | "follow_files":
                files = (
                    finding.moved_to if p in finding.patterns else p
                    for p in fields.get("files", memory.files)
                )
                fields["files"] = [*dict.fromkeys(filter(None, files))]
    return fields
