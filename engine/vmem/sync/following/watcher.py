"""Watches each checkout's followed files, and puts what changes on its main branch into the Inbox."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from vmem.errors import InvalidInputError, Message, StoreError
from vmem.files import MEGABYTE, head
from vmem.journal.journal import Change, Journal
from vmem.model.bundle import SHARED_FILE
from vmem.model.candidate import CANDIDATE, UNANSWERED
from vmem.model.health import Check
from vmem.model.ids import digest
from vmem.model.memory import MEMORY
from vmem.model.plan import FollowedCheckout
from vmem.model.query import Filters, Selection
from vmem.model.record import Entry, EntryQuery
from vmem.model.revision import SOURCE, members
from vmem.model.scope import GLOBAL
from vmem.ports.storage import VectorBackend
from vmem.scopes.directory import Scopes, with_merged
from vmem.scopes.places import identify

if TYPE_CHECKING:
    from vmem.sync.following.follower import Follower

_AREA = "followed-files"
_HOOK_WAIT_SECONDS = 0.05


class _Watch(msgspec.Struct, frozen=True):
    checkout: FollowedCheckout
    commit: str = ""
    """The commit of the main branch up to which changes have been proposed."""
    keys: frozenset[str] | None = None
    """Those of the changes that this machine has met there. None until this version has looked."""
    shared: str = ""
    """The digest of the shared file when a session last started."""
    troubles: tuple[str, ...] = ()
    commits: dict[str, str] = {}
    """vmem 0.2 kept a commit for each file."""


class FollowedFiles(msgspec.Struct, frozen=True):
    """A session's start passes through here, so what reads Markdown and git is imported late."""

    _backend: VectorBackend
    _journal: Journal
    _scopes: Scopes

    def on_offer(self) -> list[str]:
        """Return this project's rule files that hold notes and that no memory follows yet."""
        from vmem.sync.importers.rule_files import find_rule_files, read_rule_file

        def has_notes(name: str) -> bool:
            with suppress(InvalidInputError):
                return bool(read_rule_file(root, name).notes)
            return True

        checkout = own_checkout(self._scopes)
        if (root := Path(checkout.root)) == Path.home().resolve():
            return []
        known = {each.link.file for each in self._follower(checkout).held}
        return [name for name in find_rule_files(root, quickly=True) if name not in known and has_notes(name)]

    def at_session_start(self, *, remind: bool) -> int:
        """Watch this checkout. Return how many shared notes wait, if they are new or if `remind`."""
        checkout = own_checkout(self._scopes)
        content = head(Path(checkout.root, SHARED_FILE), MEGABYTE)
        if not content and checkout.scope_id not in self._backend.scopes.all():
            return 0
        watch, shared = self._watch(checkout), digest(content.decode("latin-1"))
        if is_new := watch.shared != shared or not Path(watch.checkout.root).is_dir():
            with suppress(StoreError):  # Maintenance or the next session tries again.
                self._look(replace(watch, checkout=checkout, shared=shared), wait=_HOOK_WAIT_SECONDS)
        if not (content and (is_new or remind)):
            return 0
        if any(SHARED_FILE in trouble for trouble in self._watch(checkout).troubles):
            return content.count(b"<!-- vmem ")  # There may be too many for the Inbox.
        waiting = (entry.fields for entry in self._waiting(checkout, ("waiting",)))
        return sum((fields.get("origin"), fields.get("effect")) == (SHARED_FILE, "add") for fields in waiting)

    def before_first_block(self) -> None:
        """Mend, once, the notes that vmem 0.1 imported without the "Do not" that stood above them."""
        if self._watch(checkout := own_checkout(self._scopes)).keys is None:
            with suppress(StoreError):
                self._restore_negations(checkout, _HOOK_WAIT_SECONDS)

    def propose(self) -> list[str]:
        """Look at each followed repository's main branch. Return why any file could not be read."""
        own = own_checkout(self._scopes)
        watches = self._watches() | {_key(own): replace(self._watch(own), checkout=own)}
        present = [
            w for key, w in watches.items() if Path(w.checkout.root).is_dir() and key == _key(w.checkout)
        ]
        return [trouble for watch in present for trouble in self._look(watch)]

    def reviewed(self, checkout: FollowedCheckout, names: Collection[str]) -> None:
        """Start to watch files that were just imported or written, and withdraw what that has answered."""
        self._look(replace(self._watch(checkout), checkout=checkout), names)

    def checks(self) -> Iterator[Check]:
        for trouble in (trouble for watch in self._watches().values() for trouble in watch.troubles):
            yield Check("Rule files", "yellow", trouble, Message("Its notes stay as they are until then."))
        if offered := self.on_offer():
            detail = Message("`vmem import .` offers the notes in {files}.", files=", ".join(offered[:5]))
            yield Check("Rule files", "green", detail)

    def _look(
        self, watch: _Watch, reviewed: Collection[str] = (), wait: float | None = None
    ) -> tuple[str, ...]:
        checkout, changes = watch.checkout, list[Change]()
        if watch.keys is None:
            self._restore_negations(checkout, wait)
        if identify(checkout.root).is_repository:
            watch, changes = self._compared(watch, reviewed, wait)
        watch = replace(watch, keys=watch.keys or frozenset(), commits={})
        has_scope = checkout.scope_id in self._backend.scopes.all()
        can_write = has_scope or (changes and checkout.scope_id == self._scopes.find().id)
        if can_write and (changes or watch != self._watch(checkout)):
            with self._backend.transaction(wait):
                if not has_scope:
                    self._scopes.find_or_create()
                self._journal.write(None, changes)
                self._backend.local.put(_AREA, _key(checkout), watch, about=[checkout.scope_id])
        return watch.troubles

    def _compared(
        self, watch: _Watch, reviewed: Collection[str], wait: float | None
    ) -> tuple[_Watch, list[Change]]:
        """Follow renamed files. Return the watch as it is after this look, and the candidates' changes."""
        from vmem.scopes.git import GitError
        from vmem.scopes.history import GitCheckout
        from vmem.sync.following.proposals import MainBranch

        checkout, root = watch.checkout, Path(watch.checkout.root)
        waiting = self._waiting(checkout, UNANSWERED)
        asked = {key for entry in waiting for key in members(entry.fields, SOURCE)}
        names = {each.link.file for each in self._follower(checkout).held}
        names |= {entry.fields["origin"] for entry in waiting}
        names |= {SHARED_FILE} if checkout.cited and (names or (root / SHARED_FILE).is_file()) else set()
        if not (names and (main := GitCheckout(root).main_commit)):
            return watch, []
        base = watch.commit or next(iter(watch.commits.values()), main if SHARED_FILE in reviewed else "")
        if base == main and not waiting:
            return replace(watch, commit=main, troubles=()), []
        known = asked if watch.commits else set(watch.keys or ())
        branch = MainBranch(self._backend, self._journal, checkout, base, main)
        try:
            moves, new_files = branch.moves(names)
            if moves:
                with self._backend.transaction(wait):
                    self._journal.write(None, moves)
            changes = branch.candidates(names | new_files, waiting, known)
        except GitError as error:
            changes, branch.troubles = [], [str(error)]
        troubles = tuple(f"On the main branch of {root}: {trouble}" for trouble in branch.troubles)
        keys = frozenset(branch.keys | (known if base == main else known & asked))
        return replace(watch, commit=base if troubles else main, keys=keys, troubles=troubles), changes

    def _restore_negations(self, checkout: FollowedCheckout, wait: float | None) -> None:
        imported = Selection((checkout.scope_id,), Filters(origin="Markdown"))
        if self._backend.memories.count(imported):
            from vmem.sync.following.proposals import restored_negations

            if changes := list(restored_negations(self._follower(checkout), Path(checkout.root))):
                system = self._journal.as_system()
                with self._backend.transaction(wait):
                    system.write(system.new_action("edited", MEMORY, len(changes)), changes)

    def _waiting(self, checkout: FollowedCheckout, statuses: Collection[str]) -> list[Entry]:
        scope_ids = with_merged(self._backend, (checkout.scope_id,))
        found = (
            self._backend.entries.select(EntryQuery(CANDIDATE, status, scope_ids)) for status in statuses
        )
        return [entry for entries in found for entry in entries if entry.fields.get("source") == "file"]

    def _follower(self, checkout: FollowedCheckout) -> "Follower":
        from vmem.sync.following.follower import Follower

        return Follower(self._backend, self._journal, checkout)

    def _watch(self, checkout: FollowedCheckout) -> _Watch:
        stored = self._backend.local.get(_AREA, _key(checkout))
        return msgspec.convert(stored, _Watch) if stored else _Watch(checkout)

    def _watches(self) -> dict[str, _Watch]:
        return msgspec.convert(self._backend.local.all(_AREA), dict[str, _Watch])


def own_checkout(scopes: Scopes) -> FollowedCheckout:
    scope_id = scopes.find().id
    return FollowedCheckout(str(scopes.project_root()), scope_id, cited=scope_id != GLOBAL)


def _key(checkout: FollowedCheckout) -> str:
    return digest(checkout.scope_id, identify(checkout.root).anchor)
