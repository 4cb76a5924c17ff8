"""Exports, and imports with a plan that is seen first."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from vmem.config.adapters import build_adapter, installed_adapters
from vmem.config.settings import Adapter
from vmem.errors import InvalidInputError, Message
from vmem.model.bundle import Bundle, Notes
from vmem.model.plan import Exported, ImportConflict, Imported, Incoming, Plan, Resolution, Review
from vmem.model.progress import OnProgress, Progress, ignore_progress
from vmem.ports.storage import VectorBackend
from vmem.ports.sync import Serializer
from vmem.scopes.directory import Scopes
from vmem.scopes.places import Place, identify
from vmem.sync.exporter import Exporter
from vmem.sync.following.watcher import FollowedFiles
from vmem.sync.importer import Importer
from vmem.sync.notes import NoteReader
from vmem.sync.planner import make_plan, must_hold_scope
from vmem.text.cleaning import noting_encodings
from vmem.text.display import one_line

_NO_REVIEW = Review()


class Exchange:
    def __init__(
        self,
        backend: VectorBackend,
        scopes: Scopes,
        exporter: Exporter,
        importer: Importer,
        note_reader: Callable[[str | None, Mapping[str, str]], NoteReader],
        files: FollowedFiles,
    ) -> None:
        self._backend = backend
        self._scopes = scopes
        self._exporter = exporter
        self._importer = importer
        self._note_reader = note_reader
        self._files = files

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
        content = bundles[0]
        if mapping:
            template = "{name} keeps its own scopes. Import it, then use `vmem scope merge NAME INTO`."
            raise InvalidInputError(template, name=name)
        incoming = from_bundle(name, content)
        if scope is not None:
            must_hold_scope(incoming, scope, self._backend.scopes.all())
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
    from vmem.sync.importers import opcode_pg_memory
    from vmem.sync.importers.recognition import read_notes, read_project

    if opcode_pg_memory.is_url(source):
        return f"The {opcode_pg_memory.TOOL} database", opcode_pg_memory.read_database(source)
    path = Path(source).expanduser()
    if rules := read_project(path, own):
        return source, rules
    serializers = _serializers()
    for serializer in serializers:
        if serializer.recognises(path):
            return source, serializer.read(path)
    if path.suffix.lower() == ".memdb":  # No other tool has this suffix, so say what is wrong with the file.
        return source, _by_suffix(path).read(path)
    return source, read_notes(path, own)
