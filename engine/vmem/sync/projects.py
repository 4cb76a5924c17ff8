"""Chooses the scope for each project that an import names."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from msgspec.structs import replace

from vmem.errors import ConfigError, InvalidInputError, Message
from vmem.model.bundle import Note
from vmem.model.scope import GLOBAL, Scope, follow_merges
from vmem.ports.storage import VectorBackend
from vmem.scopes.directory import Scopes


class Projects:
    def __init__(
        self,
        backend: VectorBackend,
        scopes_at: Callable[[str | None], Scopes],
        scope: str | None,
        mapping: Mapping[str, str],
    ) -> None:
        """Send projects to the scopes in `mapping`, and the rest to `scope` unless they are global."""
        self._backend = backend
        self._scopes_at = scopes_at
        self._scopes = scopes_at(None)
        self._scope = scope
        self._mapping = mapping
        self.known = backend.scopes.all()
        self.targets: dict[str, Scope] = {}
        self.folders: dict[str, str | None] = {self._scopes.find().id: None}
        """By scope id, the folder on this machine that each was found by. None is the current one."""

    def scope_of(self, note: Note) -> Scope:
        project = note.project or ""
        if project not in self.targets:
            self.targets[project] = self._scope_for(project, note)
        return self.targets[project]

    def check_mapping(self, source: str) -> None:
        if unknown := self._mapping.keys() - self.targets.keys():
            template = '{source} has no project named "{name}". `vmem diff` lists them.'
            raise InvalidInputError(template, source=source, name=min(unknown))

    def warnings(self) -> Iterator[str]:
        """Yield a warning for each project that would get a scope of its own, which no folder uses."""
        for project, scope in self.targets.items():
            if not (self._scope or project in self._mapping or scope.id in {*self.known, *self.folders}):
                template = (
                    'No folder here is known as "{project}". To send its notes to a project, use --map.'
                )
                yield Message(template, project=project)

    def _scope_for(self, project: str, note: Note) -> Scope:
        if chosen := self._mapping.get(project) or (project != GLOBAL and self._scope):
            return self._scopes.find(chosen)
        if known := self.known.get(follow_merges(note.scope_id or "", self.known)):
            return known
        if project in ("", GLOBAL):
            return self._scopes.find(project or None)
        folder, scope = note.folder or project, self._scopes.find(project)
        found, is_named = self._scope_at(folder), scope.id in self.known or scope.id in self.folders
        if found and (found.id in self.known or not is_named):
            self.folders.setdefault(found.id, folder)
            return found
        if is_named:
            return scope
        if note.scope_id:
            is_free = scope.keys and not self._backend.revisions.of_records([note.scope_id])
            return replace(scope, id=note.scope_id) if is_free else scope
        return self._namesake(project, folder) or scope

    def _scope_at(self, folder: str) -> Scope | None:
        with suppress(ConfigError, OSError, ValueError):
            if Path(folder).is_absolute() and Path(folder).is_dir():
                return self._scopes_at(folder).find()
        return None

    def _namesake(self, project: str, folder: str) -> Scope | None:
        """Return the scope that a tool means by a name in another case, or by a path on another machine."""
        path = PureWindowsPath(folder)
        names = {project.casefold(), path.name.casefold() if path.root else ""}
        # Claude Code writes a path with dashes, so where its last name starts is a guess.
        dashed = _dashed(project) if re.match("-|[A-Za-z]--", folder) else ""
        scopes = [self._scopes.find(), *self.known.values(), *self.targets.values()]
        for scope in sorted(scopes, key=lambda scope: -len(scope.name)):
            ends_path = scope.name.isascii() and dashed.endswith(f"-{_dashed(scope.name)}")
            if scope.id != GLOBAL and (ends_path or scope.name.casefold() in names):
                return self.known.get(follow_merges(scope.id, self.known), scope)
        return None


def _dashed(name: str) -> str:
    return re.sub("[^a-z0-9]", "-", name.lower())
