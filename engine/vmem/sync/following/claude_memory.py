"""Follows Claude Code's own memory folders, so that what it saves there reaches the other agents."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec.structs import replace

from vmem.errors import ConfigError
from vmem.files import markdown_files, stamp_of
from vmem.journal.journal import Change, Journal
from vmem.model.bundle import CLAUDE_MEMORY, Note, RuleFile
from vmem.model.ids import digest, new_id
from vmem.model.memory import MEMORY
from vmem.model.plan import FollowedCheckout
from vmem.model.revision import SOURCE, Caller
from vmem.ports.storage import VectorBackend
from vmem.scopes.directory import Scopes
from vmem.sessions.pauses import Pauses

_AREA, _KEY = "claude-memory", "followed"


class _Followed(msgspec.Struct, frozen=True):
    id: str = msgspec.field(default_factory=new_id)
    """Tells this machine's folders from another's at the same path."""
    projects: str = ""
    """Claude Code's `projects` folder, or "" without the person's yes."""
    stamps: dict[str, str] = {}
    """For each memory folder, the state of its files when they were last read."""


class ClaudeMemory:
    def __init__(
        self, backend: VectorBackend, journal: Journal, scopes_at: Callable[[str], Scopes], pauses: Pauses
    ) -> None:
        self._backend = backend
        self._journal = journal.acting_as(Caller("agent", "claude-code"))
        self._scopes_at = scopes_at
        self._pauses = pauses

    def is_followed(self) -> bool:
        return bool(self._state().projects)

    def follow(self, projects: Path) -> int:
        """Import the memories under Claude Code's `projects` folder, from now on. Return how many are new."""
        self._save(replace(self._state(), projects=str(projects.absolute())))
        return self.refresh()

    def stop(self) -> None:
        """Stop following. The notes stay."""
        if self.is_followed():
            self._save(replace(self._state(), projects=""))

    def refresh(self) -> int:
        """Import each folder that has changed. Return how many notes are new."""
        state, count = self._state(), 0
        for folder in sorted(Path(state.projects).glob("*/memory")) if state.projects else ():
            paths = list(markdown_files(folder))
            stamp = digest(*(f"{path}:{stamp_of(path)}" for path in paths))
            if paths and state.stamps.get(str(folder)) != stamp:
                count += self._import(folder, paths, stamp)
        return count

    def _import(self, folder: Path, paths: list[Path], stamp: str) -> int:
        from vmem.sync.importers.claude_code import project_folder

        scopes = None
        if (project := project_folder(folder)) and Path(project).is_dir():
            with suppress(ConfigError):
                scopes = self._scopes_at(project)
        files = list(self._files(folder, paths, scopes.find().id)) if scopes else []
        with self._backend.transaction():
            state, changes = self._state(), list[Change]()
            if scopes and state.projects:
                checkout = FollowedCheckout(str(folder), scopes.find_or_create().id, cited=False)
                changes += self._changes(checkout, files, digest(state.id, folder.parent.name))
            self._journal.write(self._journal.new_action("saved", MEMORY, len(changes)), changes)
            self._save(replace(state, stamps=state.stamps | {str(folder): stamp}))
        return sum("origin" in change.fields for change in changes)

    def _files(self, folder: Path, paths: list[Path], scope_id: str) -> Iterator[RuleFile]:
        """Read the files. One that was written while capture was paused gives no note, and retires none."""
        from vmem.sync.importers.claude_code import followed_file

        was_paused = self._pauses.capture_gaps(scope_id, "")
        for path in paths:
            with suppress(FileNotFoundError):
                file, written = followed_file(folder, path), datetime.fromtimestamp(path.stat().st_mtime, UTC)
                yield RuleFile(file.name, (), ("paused",)) if was_paused(written) else file

    def _changes(self, checkout: FollowedCheckout, files: list[RuleFile], mark: str) -> Iterator[Change]:
        from vmem.sync.following.follower import Follower, note_digest
        from vmem.sync.importers.claude_code import TOOL

        follower = Follower(self._backend, self._journal, checkout, mark)
        deleted = [RuleFile(name, ()) for name in follower.files() - {file.name for file in files}]
        notes: dict[str, Note] = {note_digest(note): note for file in files for note in file.notes}
        for change in follower.compare([*files, *deleted]).changes:
            # By its key, an import by hand knows the note too.
            key = {f"{SOURCE}:{note.source}": True} if (note := notes.get(change.link.note)) else {}
            if change.record is None:
                first = {"origin": TOOL, "metadata": {CLAUDE_MEMORY: checkout.root}}
                yield Change(new_id(), MEMORY, {**change.fields, **key, **first})
            elif not self._backend.memories.get([change.record.id])[change.record.id].protected:
                yield Change(change.record.id, MEMORY, {**change.fields, **key})

    def _state(self) -> _Followed:
        return msgspec.convert(self._backend.local.get(_AREA, _KEY) or {}, _Followed)

    def _save(self, state: _Followed) -> None:
        with self._backend.transaction():
            self._backend.local.put(_AREA, _KEY, state, about=())
