from collections.abc import Collection, Iterable, Sequence

from vmem.curation.catalog import Catalog
from vmem.errors import StoreError
from vmem.injection.pauses import Pauses
from vmem.injection.sessions import Sessions
from vmem.journal.journal import Change, Journal
from vmem.model.memory import Purged
from vmem.model.query import Selection
from vmem.model.revision import Record, tombstone
from vmem.model.scope import GLOBAL
from vmem.ports.storage import VectorBackend
from vmem.scopes.directory import Scopes
from vmem.scopes.project import PLACES

_ALWAYS_OUT_OF_REACH = (
    "exports, backups that you made, and the transcripts of sessions that were given the text"
)
_UNFINISHED = ("purge", "unfinished")


class Eraser:
    """Purging: the one change that cannot be undone. Front ends ask first."""

    def __init__(
        self, backend: VectorBackend, journal: Journal, catalog: Catalog, scopes: Scopes, pauses: Pauses
    ) -> None:
        self._backend = backend
        self._journal = journal
        self._catalog = catalog
        self._scopes = scopes
        self._pauses = pauses

    def purge(self, memory_ids: Iterable[str]) -> Purged:
        """Erase these memories and their twins, with every earlier version."""
        self._journal.caller.must_be_person("purge")
        with self._backend.transaction():
            memories = self._catalog.get_many(memory_ids)
            ids = {twin for m in memories for twin in self._catalog.twin_ids(m, forgotten_or_not=True)}
            self._erase(ids, (), len(memories))
        return Purged(len(memories), (*self.finish(), _ALWAYS_OUT_OF_REACH))

    def count_in_scope(self, name: str | None) -> int:
        """How many memories `purge_scope` would erase: live, expired and forgotten."""
        scope_ids = (self._scopes.get(name).id,)
        return sum(
            self._catalog.count(Selection(scope_ids, state=s)) for s in ("live", "expired", "forgotten")
        )

    def purge_scope(self, name: str | None) -> Purged:
        """Erase a scope: its memories, its receipts, its name and what ties it to folders."""
        self._journal.caller.must_be_person("purge")
        with self._backend.transaction():
            count, holder = self.count_in_scope(name), self._scopes.get(name)
            scope_ids = [scope.id for scope in self._scopes.members(holder.id)]
            # Without its scope, a project that was paused on purpose would start to be remembered again.
            paused = any(pause.level == "scope" for pause in self._pauses.in_force(holder.id))
            self._backend.receipts.erase((), (), scope_ids)
            erased_scopes = set() if paused else set(scope_ids) - {GLOBAL}
            self._erase(self._backend.memories.ids_at_home_in(scope_ids), erased_scopes, count)
            for key, place in self._backend.local.all(PLACES).items():
                if place["scope"] in erased_scopes:
                    self._backend.local.remove(PLACES, key)
        kept = ["the scope's own name, which its pause needs"] if paused else []
        return Purged(count, (*self.finish(), *kept, _ALWAYS_OUT_OF_REACH))

    def finish(self) -> list[str]:
        """Clear the store's files of purged text. If that is cut short, maintenance comes back to it."""
        if not (owed := self._backend.local.get(*_UNFINISHED)):
            return []
        try:
            if not (out_of_reach := self._backend.scrub()):
                with self._backend.transaction():
                    if self._backend.local.get(*_UNFINISHED) == owed:
                        self._backend.local.remove(*_UNFINISHED)
        except StoreError as error:
            out_of_reach = [f"the database's free space ({error})"]
        return [f"{place}; `vmem maintain` tries again" for place in out_of_reach]

    def _erase(self, memory_ids: Collection[str], scope_ids: Collection[str], count: int) -> None:
        memories = list(self._journal.records(memory_ids).values())
        scopes = list(self._journal.records(scope_ids).values())
        self._backend.receipts.erase(memory_ids, self._receipts_quoting(memories), ())
        Sessions(self._backend).erase(memory_ids)
        action = self._journal.new_action("purged", "memory", count)
        for records, logged in ((memories, action), (scopes, None if memories else action)):
            self._backend.revisions.erase([record.id for record in records])
            self._journal.write(logged, [Change(r.id, r.type, tombstone(r.fields)) for r in records])
        self._backend.local.put(*_UNFINISHED, action.id)

    def _receipts_quoting(self, records: Sequence[Record]) -> list[str]:
        """A prompt such as "remember that …" holds the text too."""
        texts = {
            _comparable(text)
            for record in records
            for revision in record.revisions
            if (text := revision.fields.get("text"))
        }
        prompts = {id_: _comparable(prompt) for id_, prompt in self._backend.receipts.prompts().items()}
        everything = "\0".join(set(prompts.values()))
        quoted = [text for text in texts if text in everything]
        return [id_ for id_, prompt in prompts.items() if any(text in prompt for text in quoted)]


def _comparable(text: str) -> str:
    return "".join(text.casefold().split()).rstrip(".。!！")
