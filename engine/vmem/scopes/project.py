"""Which scope a folder belongs to, and the names and ids of new scopes."""

import socket
from collections.abc import Mapping
from contextlib import suppress
from itertools import chain, count
from pathlib import Path, PurePath

from vmem.errors import InvalidInputError, StoreError
from vmem.journal.journal import Change, Journal
from vmem.model.ids import digest
from vmem.model.revision import set_fields
from vmem.model.scope import GLOBAL, IDENTITY_KEY, SCOPE, Scope, follow_merges
from vmem.ports.storage import VectorBackend
from vmem.scopes.places import REMOTE, Place, identify, same_remote
from vmem.text.cleaning import clean
from vmem.text.secrets import redact

NAME = "name:"
MAX_NAME_LENGTH = 600


def checked_name(name: str) -> str:
    if len(name) > MAX_NAME_LENGTH:
        raise InvalidInputError("A scope's name can be at most {most} characters.", most=MAX_NAME_LENGTH)
    if not (tidy := _tidy(name)):
        raise InvalidInputError("A scope's name cannot be empty.")
    return GLOBAL if tidy.lower() == GLOBAL else tidy


def free_name(path: PurePath, scopes: Mapping[str, Scope]) -> str:
    """Return the folder's name, made longer if another scope answers to it."""
    taken = {scope.name for scope in scopes.values()}
    taken |= {
        key.removeprefix(NAME) for scope in scopes.values() for key in scope.keys if key.startswith(NAME)
    }
    base = _tidy(path.name) or "root"
    with_parent = _tidy(f"{path.parent.name}/{base}")
    candidates = chain((base, with_parent), (f"{with_parent}-{number}" for number in count(2)))
    return next(name for name in candidates if name not in taken and name.lower() != GLOBAL)


def id_from(seed: str) -> str:
    return digest("scope", seed)


def free_id(backend: VectorBackend, seed: str) -> str:
    """Return the same id on every machine for the same seed, passing over any that a record has."""
    scope_id = id_from(seed)
    while backend.revisions.of_records([scope_id]):
        scope_id = id_from(scope_id)
    return scope_id


def _tidy(name: str) -> str:
    return " ".join(redact(clean(name)).split())


PLACES = "places"
"""The area of local state that maps anchors and paths to scopes. Paths never leave the machine."""
ROOT = "root:"


class ProjectScope:
    def __init__(self, backend: VectorBackend, journal: Journal, folder: str) -> None:
        self._backend = backend
        self._journal = journal
        self._folder = folder

    def place(self) -> Place:
        return identify(self._folder)

    def find(self, place: Place | None = None) -> Scope:
        """Return the folder's scope, or the one that the first save will create."""
        place, scopes = place or self.place(), self._backend.scopes.all()
        scope_id = self._known_id(place, scopes)
        if scope_id is None:
            return self._proposed(place, scopes)
        if self._has_news(place):
            # Only a head start for the next rename or change of remote, so a read never waits for it.
            _ = place.root_commit
            with suppress(StoreError), self._backend.transaction(wait=0):
                self._learn(place, scope_id)
        return scopes[follow_merges(scope_id, scopes)]

    def find_or_create(self) -> Scope:
        scope = self.find()
        if scope.id in self._backend.scopes.all():
            return scope
        place = self.place()
        _ = place.root_commit  # Slow, so it is fetched before the write lock is taken.
        with self._backend.transaction():
            scopes = self._backend.scopes.all()
            if (scope_id := self._known_id(place, scopes)) is None:
                scope = self._proposed(place, scopes)
                self._journal.write(None, [Change(scope_id := scope.id, SCOPE, {"name": scope.name})])
            self._learn(place, scope_id)
            scopes = self._backend.scopes.all()
        return scopes[follow_merges(scope_id, scopes)]

    def _known_id(self, place: Place, scopes: Mapping[str, Scope]) -> str | None:
        def noted(key: str | None) -> dict[str, str]:
            entry = self._backend.local.get(PLACES, key) if key else None
            return entry if entry and follow_merges(entry["scope"], scopes) in scopes else {}

        if entry := noted(place.anchor) or noted(place.remote):
            return entry["scope"]
        if clones := [scope.id for scope in scopes.values() if has_remote(scope, place.remote)]:
            return clones[0]
        # Made for this very folder by another store, such as the one that this was imported from.
        for seed in (place.anchor, place.folder_key):
            if made := scopes.get(id_from(f"{socket.gethostname()}:{seed}")):
                roots = {key.removeprefix(ROOT) for key in made.keys if key.startswith(ROOT)}
                if roots == set(filter(None, [place.root_commit if place.is_repository else None])):
                    return made.id
        if not place.is_repository:
            return None
        # A checkout that was restored or rebuilt where it stood has new inodes and nothing else new.
        entry = noted(_path_key(place))
        same_source = entry.get("remote") == place.remote or same_remote(entry.get("remote"), place.remote)
        if entry.get("root") and same_source and entry["root"] == place.root_commit:
            return entry["scope"]
        # A plain folder keeps its memories when it becomes a repository.
        return noted(place.folder_key).get("scope")

    def _proposed(self, place: Place, scopes: Mapping[str, Scope]) -> Scope:
        # Clones on two machines derive one id from the remote, and so meet when they sync.
        portable = place.remote and place.remote.startswith(REMOTE)
        seed = place.remote if place.remote and portable else f"{socket.gethostname()}:{place.anchor}"
        return Scope(free_id(self._backend, seed), free_name(place.path, scopes))

    def _has_news(self, place: Place) -> bool:
        entry = self._backend.local.get(PLACES, place.anchor) or {}
        if (entry.get("path"), entry.get("remote")) != (place.folder_key, place.remote):
            return True
        return not entry["root"] and place.root_commit is not None

    def _learn(self, place: Place, scope_id: str) -> None:
        local, scopes = self._backend.local, self._backend.scopes.all()
        earlier = local.get(PLACES, place.anchor) or {}
        same_scope = earlier.get("scope") == scope_id
        root = (same_scope and earlier.get("root")) or place.root_commit
        entry = {"scope": scope_id, "path": place.folder_key, "remote": place.remote, "root": root}
        local.put(PLACES, place.anchor, entry, about=())
        if not place.is_repository:
            return
        local.put(PLACES, _path_key(place), entry, about=())
        if local.get(PLACES, place.folder_key) and local.get(PLACES, place.folder_key)["scope"] == scope_id:
            local.remove(PLACES, place.folder_key)

        gained = [f"{ROOT}{root}"] if root else []
        if place.remote and not place.remote.startswith(REMOTE):
            if not local.get(PLACES, place.remote):
                local.put(PLACES, place.remote, {"scope": scope_id}, about=())
        elif place.remote and not any(has_remote(scope, place.remote) for scope in scopes.values()):
            gained.append(place.remote)
        # The old remote may be a template's, and its next clone is another project.
        keys = scopes[scope_id].keys if scope_id in scopes else ()
        moved = place.remote and not same_remote(earlier.get("remote"), place.remote)
        lost = [key for key in keys if moved and same_remote(key, earlier.get("remote"))]
        if fields := set_fields(IDENTITY_KEY, set(gained) - set(keys), lost):
            self._journal.write(None, [Change(scope_id, SCOPE, fields)])


def known_checkouts(backend: VectorBackend) -> dict[str, PurePath]:
    """Return, for each scope that has one, a checkout that is on this machine now."""
    scopes, found = backend.scopes.all(), {}
    for anchor, entry in backend.local.all(PLACES).items():
        folder = entry.get("path", "").partition(":")[2]
        if entry.get("root") and Path(folder).is_dir() and (place := identify(folder)).anchor == anchor:
            found[follow_merges(entry["scope"], scopes)] = place.root
    return found


def has_remote(scope: Scope, remote: str | None) -> bool:
    return any(same_remote(key, remote) for key in scope.keys)


def _path_key(place: Place) -> str:
    return f"checkout-at:{place.folder_key}"
