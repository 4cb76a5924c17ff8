"""Tells a person when notes are sent."""

from msgspec import Struct

from vmem.curation.guards import confirmed_commands
from vmem.injection.checkout import CheckoutFiles, checkout_at
from vmem.injection.context import Context
from vmem.injection.first_block import start_of
from vmem.model.injection import Receipt, When
from vmem.model.memory import Memory
from vmem.model.trigger import Trigger


class TriggerInspector(Struct, frozen=True):
    context: Context

    def describe(self, memory: Memory) -> When:
        """Say when a memory is sent. A derived trigger is left out if the checkout has no file for it."""
        context = self.context
        here = memory.scope_id == context.scopes.find().id
        real = [
            trigger
            for trigger in memory.triggers
            if trigger.kind == "command" or not trigger.derived or (here and self._checkout().count(trigger))
        ]
        return When(
            start_of(memory, context.author),
            tuple(real),
            rule=context.author in memory.approved_by,
            guarding=bool(confirmed_commands(context.backend, memory)),
        )

    def files(self) -> list[str]:
        """List the checkout's files, relative to its root."""
        return self._checkout().files

    def count(self, pattern: str) -> int:
        """Count the checkout's files that a path or glob covers."""
        return self._checkout().count(Trigger("file", pattern.removeprefix("!")))

    def first_block(self, scope: str | None = None) -> Receipt:
        """Preview a first block. Its held lines are the pins and the standing rules that do not fit."""
        return self.context.start(scope, preview=True).receipt

    def _checkout(self) -> CheckoutFiles:
        return checkout_at(self.context.scopes.project_root())
