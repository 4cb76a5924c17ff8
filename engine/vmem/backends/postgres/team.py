"""Keeps each person's records their own, in a store that several people use."""

from collections.abc import Collection, Mapping, Sequence

from msgspec import json
from msgspec.structs import replace

from vmem.backends.sql.database import Database, query_in
from vmem.backends.sql.memories import SqlMemoryTable
from vmem.backends.sql.revisions import SqlRevisionLog
from vmem.model.revision import Fields, Revision
from vmem.ports.storage import MemoryEntry
from vmem.text.purged import sentence_digests
from vmem.text.sentences import sentences


class PostgresTeam:
    def __init__(self, database: Database) -> None:
        self._database = database

    @property
    def person(self) -> str:
        return str(self._database.query("SELECT current_setting('vmem.owner')")[0][0])

    def claim(self, private: Mapping[str, bool]) -> None:
        shared = [record_id for record_id, own in private.items() if not own]
        self._database.query("DELETE FROM claims WHERE record_id = ANY(?)", (shared,))
        self._database.execute_many(
            "INSERT INTO claims (record_id) VALUES (?) ON CONFLICT DO NOTHING",
            [(record_id,) for record_id, own in private.items() if own],
        )

    def unclaimed(self, record_ids: Collection[str]) -> set[str]:
        return set(record_ids) - self._claimed(record_ids, "true")

    def hidden(self, record_ids: Collection[str]) -> set[str]:
        return self._claimed(record_ids, "NOT is_mine(owner)")

    def withhold(self, public: Mapping[str, Fields]) -> None:
        self._database.execute_many(
            "SELECT withhold(?, ?)", [(id_, json.encode(fields).decode()) for id_, fields in public.items()]
        )

    def erase_copies(
        self,
        ids: Collection[str],
        scope_ids: Collection[str],
        texts: Collection[str],
        topics: Collection[str],
    ) -> None:
        pieces = {piece for text in texts for piece in (text, *sentences(text), *text.splitlines())}
        # One that has no digest is short enough to recur by coincidence.
        telling = [piece for piece in pieces if sentence_digests(piece)]
        self._database.query(
            "SELECT erase_copies(?, ?, ?, ?, ?)",
            (list(ids), list(scope_ids), list(set(texts).difference(telling)), telling, list(topics)),
        )
        self._database.query("SELECT erase_unreviewed()")

    def _claimed(self, record_ids: Collection[str], condition: str) -> set[str]:
        select = f"SELECT record_id FROM claims WHERE {condition} AND record_id IN ({{}})"
        return {record_id for (record_id,) in query_in(self._database, select, record_ids)}


class TeamRevisionLog(SqlRevisionLog):
    """Shows a person the fields of their own revisions that are withheld from others."""

    def owners(self, revision_ids: Collection[str]) -> dict[str, str]:
        """Return each revision's record, even if it is another author's under the same role."""
        select = "SELECT id, record_id FROM all_revisions WHERE id IN ({})"
        return dict(query_in(self._database, select, revision_ids))

    def of_records(self, record_ids: Collection[str]) -> dict[str, list[Revision]]:
        logs = super().of_records(record_ids)
        withheld = self._withheld([r for log in logs.values() if len(log) > 1 for r in log])
        return {record_id: [withheld.get(r.id, r) for r in log] for record_id, log in logs.items()}

    def of_action(self, action_id: str) -> list[Revision]:
        withheld = self._withheld(revisions := super().of_action(action_id))
        return [withheld.get(revision.id, revision) for revision in revisions]

    def erase(self, revision_ids: Collection[str]) -> None:
        super().erase(revision_ids)
        self._database.query("DELETE FROM withheld_fields WHERE revision_id = ANY(?)", (list(revision_ids),))

    def _withheld(self, revisions: Collection[Revision]) -> dict[str, Revision]:
        by_id = {revision.id: revision for revision in revisions}
        select = (
            "SELECT revision_id, fields FROM withheld_fields WHERE is_mine(owner) AND revision_id IN ({})"
        )
        rows = query_in(self._database, select, by_id)
        return {id_: replace(by_id[id_], fields=json.decode(fields)) for id_, fields in rows}


class TeamMemoryTable(SqlMemoryTable):
    """Takes over the rows of passages that someone else has staged, and that this person cannot see."""

    def put(self, entries: Sequence[MemoryEntry]) -> None:
        if passages := [entry.memory.id for entry in entries if entry.memory.citation]:
            self._database.query("SELECT take_staged(?)", (passages,))
        super().put(entries)
