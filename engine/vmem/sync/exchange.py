"""Exports, and imports with a plan that is seen first."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from vmem.config.adapters import build_adapter, installed_adapters
from vmem.config.settings import Adapter
from vmem.errors import InvalidInputError, Message
from vmem.journal.journal import Journal
from vmem.journal.purges import bare_tombstone
from vmem.model.bundle import Bundle, Export, Notes
from vmem.model.clock import now
from vmem.model.memory import Memory
from vmem.model.plan import Exported, ImportConflict, Imported, Incoming, Plan, Resolution, Review
from vmem.model.progress import OnProgress, Progress, ignore_progress
from vmem.model.query import Selection
from vmem.model.revision import PURGED, Revision, fold
from vmem.model.scope import SCOPE
from vmem.ports.storage import VectorBackend
from vmem.ports.sync import Serializer
from vmem.retrieval.embeddings import Embeddings
from vmem.scopes.directory import Scopes
from vmem.scopes.places import Place, identify
from vmem.sync.following.watcher import FollowedFiles
from vmem.sync.importer import Importer
from vmem.sync.notes import NoteReader
from vmem.sync.planner import make_plan
from vmem.sync.sanitizer import redacted, screened
from vmem.sync.selection import (
    as_it_stands,
    departure_notice,
    forgetting_notice,
    named_scopes,
    within,
)
from vmem.text.cleaning import noting_encodings
from vmem.text.display import one_line

_BATCH = 2000
_NO_REVIEW = Review()


class Exporter(Struct, frozen=True):
    """Gathers what an export holds, for a serializer to write."""

    _backend: VectorBackend
    _journal: Journal
    _embeddings: Embeddings
    _machine: str

    def write(
        self,
        serializer: Serializer,
        path: Path,
        scopes: Sequence[str],
        on_progress: OnProgress,
        *,
        overwrite: bool,
    ) -> Exported:
        """Export the whole store with its history, or the named `scopes` as they stand."""
        bundle = Bundle(self._journal.node(), self._machine, now(), ())
        memories: list[Memory] = []
        with self._backend.snapshot():
            scope_ids = tuple(named_scopes(scopes, self._backend.scopes.all())) if scopes else None
            count = self._backend.memories.count(Selection(scope_ids))
            if serializer.carries == "memories":
                memories = list(
                    map(redacted, self._backend.memories.page(Selection(scope_ids), "oldest", 0, None))
                )
            else:
                bundle = replace(bundle, revisions=self._revisions(scope_ids, on_progress))
            if serializer.carries == "vectors" and (model := self._embeddings.model):
                ids = self._backend.memories.ids(Selection(scope_ids, corpus="both"), "oldest")
                bundle = replace(bundle, model=model, vectors=self._backend.vectors.packed(model, ids))
        on_progress(Progress("Writing the export"))
        serializer.write(Export(bundle, memories), path, overwrite=overwrite)
        return Exported(str(path), count, len(bundle.revisions))

    def _revisions(self, scope_ids: tuple[str, ...] | None, on_progress: OnProgress) -> list[Revision]:
        logs = dict(self._logs(on_progress))
        return [
            revision
            for log in (logs.values() if scope_ids is None else _partial(logs, set(scope_ids)))
            for revision in screened(log, purged=any(revision.is_tombstone for revision in log))
        ]

    def _logs(self, on_progress: OnProgress) -> Iterator[tuple[str, list[Revision]]]:
        ids = self._backend.revisions.record_ids()
        for start in range(0, len(ids), _BATCH):
            if start:
                on_progress(Progress("Reading the store", start, len(ids)))
            logs = self._backend.revisions.of_records(batch := ids[start : start + _BATCH])
            yield from ((record_id, list(map(_without_marks, logs[record_id]))) for record_id in batch)


def _without_marks(revision: Revision) -> Revision:
    return replace(revision, fields=bare_tombstone(revision.fields)) if revision.is_tombstone else revision


def _partial(logs: Mapping[str, list[Revision]], scope_ids: set[str]) -> Iterator[list[Revision]]:
    records = list(filter(None, map(fold, logs.values())))
    chosen = within(scope_ids, records)
    for record in records:
        if record.purged:
            yield [replace(r, fields={PURGED: True}) if r.is_tombstone else r for r in logs[record.id]]
        elif record.id in chosen:
            notice = forgetting_notice(record)
            yield [notice] if notice else as_it_stands(record, scope_ids)
        elif notice := departure_notice(record, scope_ids):
            yield [notice]


class Exchange(Struct, frozen=True):
    _backend: VectorBackend
    _scopes: Scopes
    _exporter: Exporter
    _importer: Importer
    _note_reader: Callable[[str | None, Mapping[str, str]], NoteReader]
    _files: FollowedFiles

    def export(
        self,
        path: str | Path,
        scopes: Sequence[str] = (),
        *,
        format: str | None = None,
        overwrite: bool = False,
        on_progress: OnProgress = ignore_progress,
    ) -> Exported:
        """Export all scopes, or those named. The suffix gives the format; none gives a Markdown folder."""
        target = Path(path).expanduser()
        serializer = build_adapter("serializer", Adapter(format)) if format else _by_suffix(target)
        scope_ids = [self._scopes.get(name).id for name in ([scopes] if isinstance(scopes, str) else scopes)]
        if overwrite and serializer.carries == "memories" and serializer.recognises(target):
            self._must_have_edits_of(target, on_progress)
        return self._exporter.write(serializer, target, scope_ids, on_progress, overwrite=overwrite)

    def plan(
        self,
        source: str | Path | Sequence[str | Path],
        scope: str | None = None,
        mapping: Mapping[str, str] | None = None,
        on_progress: OnProgress = ignore_progress,
    ) -> Plan:
        """Return what importing would do. `scope` limits an export, and takes in another tool's notes."""
        on_progress(Progress("Reading the file"))
        own = identify(str(self._scopes.project_root()))
        sources = [source] if isinstance(source, str | Path) else source
        with noting_encodings() as encodings:
            reads = dict(_read(str(each), own) for each in sources)
        plan = self._plan(reads, scope, mapping, on_progress)
        template = "{path} was read as {encoding}. If its text looks wrong, save it as UTF-8."
        guesses = [Message(template, path=path, encoding=encoding) for path, encoding in encodings.items()]
        return replace(plan, warnings=(*plan.warnings, *guesses))

    def _plan(
        self,
        reads: Mapping[str, Bundle | Notes],
        scope: str | None,
        mapping: Mapping[str, str] | None,
        on_progress: OnProgress,
    ) -> Plan:
        name, bundles = ", ".join(reads), [each for each in reads.values() if isinstance(each, Bundle)]
        if not bundles:
            notes = [each for each in reads.values() if isinstance(each, Notes)]
            incoming = self._note_reader(scope, mapping or {}).read(name, notes)
            if incoming.files and not any(each.notes for each in notes):
                _must_hold_files(incoming)
            return make_plan(self._backend, incoming, on_progress)
        if len(reads) > 1:
            raise InvalidInputError("Import a .memdb or JSON export of vmem's by itself.")
        if mapping:
            template = "{name} keeps its own scopes. Import it, then use `vmem scope merge NAME INTO`."
            raise InvalidInputError(template, name=name)
        incoming = from_bundle(name, bundles[0])
        names = (r.fields.get("name") for r in incoming.revisions if r.record_type == SCOPE)
        if not (scope is None or scope in names or named_scopes([scope], self._backend.scopes.all())):
            template = '{source} has no scope named "{name}". Leave --scope out to see all.'
            raise InvalidInputError(template, source=name, name=scope)
        return make_plan(self._backend, incoming, on_progress, () if scope is None else (scope,))

    def resolution(self, conflict: ImportConflict, review: Review) -> Resolution:
        """Return what `apply` would do with this conflict."""
        return self._importer.resolution(conflict, review)

    def apply(
        self, plan: Plan, review: Review = _NO_REVIEW, on_progress: OnProgress = ignore_progress
    ) -> Imported:
        """Import, as one action. The plan's purges are carried out, so the caller asks first."""
        done = self._importer.apply(plan, review, on_progress, attended=True)
        for files in plan.incoming.files:
            self._files.reviewed(files.checkout, files.names)
        return done

    def _must_have_edits_of(self, pages: Path, on_progress: OnProgress) -> None:
        if items := self.plan(pages, on_progress=on_progress).items:
            template = (
                '{path} has edits that are not imported, such as "{text}", so it stays. '
                "Import it first, or delete the edited pages."
            )
            raise InvalidInputError(template, path=str(pages), text=one_line(items[0].text, 60))


def from_bundle(name: str, bundle: Bundle) -> Incoming:
    return Incoming(name, bundle.machine, bundle.revisions, bundle.skipped, bundle.model, bundle.vectors)


def _must_hold_files(incoming: Incoming) -> None:
    if not any(files.names for files in incoming.files):
        template = "{folder} has no rule files, such as AGENTS.md. Name other Markdown files or folders."
        raise InvalidInputError(next(iter(incoming.skipped), Message(template, folder=incoming.source)))


def _serializers() -> list[Serializer]:
    return [build_adapter("serializer", Adapter(name)) for name in installed_adapters("serializer")]


def _by_suffix(path: Path) -> Serializer:
    serializers = {serializer.suffix: serializer for serializer in _serializers()}
    suffix = "" if path.is_dir() or path.suffix.lower() == ".md" else path.suffix.lower()
    if suffix not in serializers:
        raise InvalidInputError(
            "vmem cannot tell the format from the name {name}. "
            "End it in {endings}, or name a folder for Markdown.",
            name=path.name,
            endings=" or ".join(filter(None, serializers)),
        )
    return serializers[suffix]


def _read(source: str, own: Place) -> tuple[str, Bundle | Notes]:
    from vmem.sync.importers.data_files import read_pg_memory
    from vmem.sync.importers.recognition import read_notes, read_project

    if source.startswith(("postgresql://", "postgres://")):
        notes = read_pg_memory(source)
        return f"The {notes.tool} database", notes
    path = Path(source).expanduser()
    if rules := read_project(path, own):
        return source, rules
    for serializer in _serializers():
        if serializer.recognises(path):
            return source, serializer.read(path)
    if path.suffix.lower() == ".memdb":  # No other tool has this suffix, so say what is wrong with the file.
        return source, _by_suffix(path).read(path)
    return source, read_notes(path, own)
