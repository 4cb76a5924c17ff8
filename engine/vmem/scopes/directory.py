"""Scopes by name: finding, creating, joining, renaming and merging them."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePath

from vmem.config.sources import nearest
from vmem.errors import InvalidInputError, Message, NotFoundError
from vmem.journal.journal import Change, Journal
from vmem.model.health import Check
from vmem.model.ids import digest
from vmem.model.query import Selection
from vmem.model.revision import Action, set_fields
from vmem.model.scope import (
    GLOBAL,
    GLOBAL_SCOPE,
    IDENTITY_KEY,
    SCOPE,
    Scope,
    ScopeSummary,
    follow_merges,
    unreviewed_in,
)
from vmem.policy import Policy
from vmem.ports.storage import VectorBackend
from vmem.scopes.git import GitError, git_bytes
from vmem.scopes.places import Place
from vmem.scopes.project import NAME, ROOT, ProjectScope, checked_name, free_id, has_remote


class Scopes:
    """Scopes by name. Wherever a name is optional, None means the current scope."""

    def __init__(
        self,
        backend: VectorBackend,
        journal: Journal,
        folder: str,
        configured: str | None,
        configured_in: Path | None = None,
    ) -> None:
        """`configured_in` is the project's file, if that is where the `configured` name comes from."""
        self._backend = backend
        self._journal = journal
        self._project = ProjectScope(backend, journal, folder)
        self._configured = configured
        self._configured_in = configured_in
        self.policy = Policy(journal.caller, lambda: with_merged(backend, self.visible()))

    def find(self, name: str | None = None) -> Scope:
        """Return the scope, or the empty one that the first save under this name will create."""
        if name is None and (self._configured is None or self.pending_join()):
            return self._project.find()
        wanted = checked_name((self._configured or "") if name is None else name)
        scope = _named(wanted, self._backend.scopes.all())
        # The name that `vmem scope` shows for a new project means that project.
        if scope is None and name is not None and wanted == (current := self.find()).name:
            return current
        scope = scope or Scope(free_id(self._backend, NAME + wanted), wanted, (NAME + wanted,))
        if name is not None:
            self.policy.check_scope(scope.id)
        return scope

    def find_or_create(self, name: str | None = None) -> Scope:
        scope = self.find(name)
        if scope.id in self._backend.scopes.all():
            return scope
        if not scope.keys:
            return self._project.find_or_create()
        keys = {*scope.keys, *_member_keys(self._project.place())}
        with self._backend.transaction():
            if not _named(scope.name, self._backend.scopes.all()):
                fields = {"name": scope.name, **set_fields(IDENTITY_KEY, sorted(keys))}
                self._journal.write(None, [Change(scope.id, SCOPE, fields)])
            return self.find(name)

    def pending_join(self) -> Scope | None:
        """Return the other project's scope that `.vmem.jsonc` names. Until `join`, the folder has its own.

        The file arrives with a clone, so a stranger's could name any scope. A scope carries a key for each
        project that created it or that a person let in, and the keys sync with it.
        """
        if self._configured is None or self._configured_in is None:
            return None
        if not (scope := _named(checked_name(self._configured), self._backend.scopes.all())):
            return None
        keys = _member_keys(place := self._project.place())
        admitted = any(
            keys.intersection(s.keys) or has_remote(s, place.remote) for s in self.members(scope.id)
        )
        return None if admitted or self._project.find().id == scope.id else scope

    def join(self) -> Action:
        """Let this project, and its other clones, use the scope that its `.vmem.jsonc` names."""
        if not (scope := self.pending_join()):
            raise InvalidInputError("No .vmem.jsonc here waits to join a scope.")
        return self._write("joined", scope, set_fields(IDENTITY_KEY, _member_keys(self._project.place())))

    def checks(self) -> Iterator[Check]:
        """Yield what the doctor should say about this folder's project."""
        if scope := self.pending_join():
            template = '.vmem.jsonc names the scope "{name}", which belongs to another project.'
            fix = Message("If you trust this project with those notes, run `vmem scope join`.")
            yield Check("Scope", "yellow", Message(template, name=scope.name), fix)
        try:
            if (place := self._project.place()).is_repository:
                git_bytes(place.root, "rev-parse", "--git-dir")
        except GitError as error:
            fix = Message(
                "Until git works here, vmem cannot list this project's files or follow their history."
            )
            yield Check("Git", "yellow", error.message, fix)

    def get(self, name: str | None = None) -> Scope:
        """Return a scope that exists."""
        scope, scopes = self.find(name), self._backend.scopes.all()
        if scope.id not in scopes:
            template = 'Nothing is stored in a scope named "{name}". See `vmem scope list`.'
            if other := nearest(scope.name, (known.name for known in scopes.values())):
                template = 'Nothing is stored in a scope named "{name}". Did you mean "{other}"?'
            raise NotFoundError(template, name=scope.name, other=other)
        return scope

    def visible(self, name: str | None = None) -> tuple[str, ...]:
        """Return the ids of the scopes that a recall from this one sees."""
        return visible_from(self.find(name).id)

    def find_with_root(self, name: str | None) -> tuple[Scope, PurePath]:
        """Return what `find` and `project_root` do, with one look at the disk. Every hook needs both."""
        place, is_own = self._project.place(), name is None and self._configured is None
        return self._project.find(place) if is_own else self.find(name), place.root

    def project_root(self) -> PurePath:
        return self._project.place().root

    def worktree_roots(self) -> tuple[PurePath, ...]:
        """Return the root of each of the project's working trees, an inner one before the one around it."""
        return self._project.place().worktree_roots()

    def summaries(self) -> list[ScopeSummary]:
        """Return every scope that has not been merged away: global first, then by name."""
        with self._backend.snapshot():
            scopes = [scope for scope, holder in self._with_holders() if scope.id == holder]
            live = self._backend.memories.count_by_topic(Selection())
            gone = self._backend.memories.count_by_topic(Selection(state="forgotten"))
        topics: dict[str, dict[str, int]] = defaultdict(dict)
        forgotten: dict[str, int] = defaultdict(int)
        for (scope_id, topic), count in live.items():
            topics[scope_id][topic] = count
        for (scope_id, _), count in gone.items():
            forgotten[scope_id] += count
        scopes.sort(key=lambda scope: (scope.id != GLOBAL, scope.name.casefold()))
        return [ScopeSummary(s, sum(topics[s.id].values()), forgotten[s.id], topics[s.id]) for s in scopes]

    def members(self, scope_id: str) -> list[Scope]:
        """Return a scope and those merged into it."""
        return [scope for scope, holder in self._with_holders() if holder == scope_id]

    def related_to(self, scope: Scope) -> list[Scope]:
        """Return the scopes with the same first commit: forks, moved repositories, or a template's uses."""
        roots = {key for member in self.members(scope.id) for key in member.keys if key.startswith(ROOT)}
        holders = {holder for other, holder in self._with_holders() if roots.intersection(other.keys)}
        return [other for other in self._backend.scopes.all().values() if other.id in holders - {scope.id}]

    def rename(self, name: str, new_name: str) -> Action:
        """Rename a scope. The old name keeps working, for the project files and scripts that use it."""
        new_name = checked_name(new_name)
        with self._backend.transaction():
            scope = self._changeable(name)
            holder = _named(new_name, self._backend.scopes.all())
            if holder and holder.id != scope.id and holder.name == new_name:
                template = 'There is already a scope named "{name}". Use `vmem scope merge {both}`.'
                raise InvalidInputError(template, name=new_name, both=shlex.join([name, new_name]))
            fields = {"name": new_name, **set_fields(IDENTITY_KEY, {NAME + scope.name} - set(scope.keys))}
            return self._write("renamed", scope, fields)

    def merge(self, name: str, into: str) -> Action:
        """Make `name`'s memories, folders and name all lead to `into`."""
        with self._backend.transaction():
            source, target = self._changeable(name), self.get(into)
            if source.id == target.id:
                raise InvalidInputError('"{name}" and "{into}" are one scope already.', name=name, into=into)
            if target.id == GLOBAL:
                raise InvalidInputError(
                    "A scope cannot be merged into global: what its project saves later would reach "
                    "every other project. Move the memories with `vmem move ID --to global`."
                )
            return self._write("merged", source, {"merged_into": target.id})

    def _changeable(self, name: str) -> Scope:
        scope = self.get(name)
        if scope.id == GLOBAL:
            raise InvalidInputError("The global scope cannot be renamed or merged.")
        return scope

    def _write(self, verb: str, scope: Scope, fields: Mapping[str, object]) -> Action:
        action = self._journal.new_action(verb, "scope", 1)
        self._journal.write(action, [Change(scope.id, SCOPE, fields)])
        return action

    def _with_holders(self) -> list[tuple[Scope, str]]:
        scopes = self._backend.scopes.all()
        return [(scope, follow_merges(scope.id, scopes)) for scope in scopes.values()]


def visible_from(scope_id: str, *, unreviewed: bool = False) -> tuple[str, ...]:
    """Return what is seen from a scope: itself, `global` and, if wanted, its unreviewed notes."""
    return (*dict.fromkeys((scope_id, GLOBAL)), *([unreviewed_in(scope_id)] if unreviewed else ()))


def with_merged(backend: VectorBackend, scope_ids: tuple[str, ...]) -> tuple[str, ...]:
    """Return these scopes and those merged into them, since a record names the scope that it was made in."""
    scopes = backend.scopes.all()
    merged = (id_ for id_ in scopes if follow_merges(id_, scopes) in scope_ids)
    return tuple(dict.fromkeys((*scope_ids, *merged)))


def _member_keys(place: Place) -> set[str]:
    return {f"member:{digest(key)}" for key in (place.remote, place.anchor) if key}


def _named(name: str, scopes: Mapping[str, Scope]) -> Scope | None:
    if name == GLOBAL:
        return GLOBAL_SCOPE
    by_name = sorted((s for s in scopes.values() if s.name == name), key=lambda s: s.merged_into is not None)
    by_old_name = [scope for scope in scopes.values() if NAME + name in scope.keys or scope.id == name]
    return next((scopes.get(follow_merges(scope.id, scopes)) for scope in (*by_name, *by_old_name)), None)
