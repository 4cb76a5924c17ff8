"""Puts what changes in followed files on the main branch into the Inbox."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from vmem.errors import InvalidInputError, Message
from vmem.journal.journal import Change, Journal
from vmem.model.bundle import SHARED_FILE, RuleFile
from vmem.model.candidate import CANDIDATE, UNANSWERED, Effect, Proposal, proposal_fields
from vmem.model.conflict import FORGOTTEN
from vmem.model.health import Check
from vmem.model.ids import digest, new_id
from vmem.model.memory import LISTS
from vmem.model.plan import Checkout
from vmem.model.record import EntryQuery
from vmem.model.revision import SOURCE, members
from vmem.model.scope import GLOBAL
from vmem.ports.storage import VectorBackend
from vmem.scopes.directory import Scopes, with_merged
from vmem.scopes.git import GitError, git_bytes
from vmem.scopes.history import GitCheckout
from vmem.scopes.places import identify
from vmem.sync.following.follower import FileChange, Follower
from vmem.sync.following.link import FOLLOWING, link_of, note_digest, value_in, versions_seen
from vmem.sync.importers.markdown import MAX_MARKDOWN_BYTES
from vmem.sync.importers.rule_files import find_rule_files, read_rule_file, rule_file_from
from vmem.text.cleaning import decode

_AREA = "followed-files"
_SECONDS_BETWEEN = 60
_MOST_VERSIONS = 30
_MOST_PROPOSED = 200


class _Watch(msgspec.Struct):
    checkout: Checkout
    commits: dict[str, str] = {}
    """For each file, the commit of the main branch up to which its changes have been proposed."""
    troubles: list[str] = []


class FollowedFiles:
    def __init__(self, backend: VectorBackend, journal: Journal, scopes: Scopes) -> None:
        self._backend = backend
        self._journal = journal
        self._scopes = scopes
        self._not_before = 0.0

    def on_offer(self) -> list[str]:
        """Return this project's rule files that hold notes and that no memory follows yet."""
        checkout = own_checkout(self._scopes)
        if (root := Path(checkout.root)) == Path.home().resolve():
            return []
        known = {each.link.file for each in Follower(self._backend, self._journal, checkout).held}
        return [
            name
            for name in find_rule_files(root, quickly=True)
            if name not in known and _has_notes(root, name)
        ]

    def propose(self, *, force: bool = True) -> list[str]:
        """Look at each followed repository's main branch. Return why any file could not be read."""
        if not force and time.monotonic() < self._not_before:
            return []
        self._not_before = time.monotonic() + _SECONDS_BETWEEN
        own = own_checkout(self._scopes)
        checkouts = {key: watch.checkout for key, watch in self._watches().items()} | {_key(own): own}
        present = [each for key, each in checkouts.items() if Path(each.root).is_dir() and key == _key(each)]
        return [trouble for checkout in present for trouble in self._look(checkout)]

    def reviewed(self, checkout: Checkout, names: Collection[str]) -> None:
        """Start to watch files that were just imported or written, and withdraw what that has answered."""
        if identify(checkout.root).is_repository:
            self._look(checkout, names)

    def checks(self) -> Iterator[Check]:
        for trouble in (trouble for watch in self._watches().values() for trouble in watch.troubles):
            yield Check("Rule files", "yellow", trouble, Message("Its notes stay as they are until then."))
        if offered := self.on_offer():
            detail = Message("`vmem import .` offers the notes in {files}.", files=", ".join(offered[:5]))
            yield Check("Rule files", "green", detail)

    def _look(self, checkout: Checkout, reviewed: Collection[str] = ()) -> list[str]:
        root, follower = Path(checkout.root), Follower(self._backend, self._journal, checkout)
        offered = {SHARED_FILE} if checkout.cited and (root / SHARED_FILE).is_file() else set()
        if not (names := {each.link.file for each in follower.held} | offered):
            return []
        main = GitCheckout(root).main_commit
        before = self._watches().get(_key(checkout), _Watch(checkout))
        # The shared file is offered from its first note on. Others are watched from when they are imported.
        commits = {n: before.commits.get(n, "" if n in offered - set(reviewed) else main) for n in names}
        watch, changes = _Watch(checkout, commits), list[Change]()
        for base in set(commits.values()) if main else ():
            same = [name for name in sorted(names) if commits[name] == base]
            touched = base != main and _versions(root, base, main, same) != []
            for name in same:
                try:
                    if touched or name in reviewed:
                        changes += self._proposals(follower, checkout, name, base, main)
                    watch.commits = watch.commits | {name: main}
                except (InvalidInputError, GitError) as error:
                    watch.troubles.append(f"On the main branch of {root}: {error}")
        if changes or watch != before:
            with self._backend.transaction():
                if checkout.scope_id not in self._backend.scopes.all():
                    if not changes or checkout.scope_id != self._scopes.find().id:
                        return watch.troubles
                    self._scopes.find_or_create()
                self._journal.write(None, changes)
                self._backend.local.put(_AREA, _key(checkout), watch, about=[checkout.scope_id])
        return watch.troubles

    def _proposals(
        self, follower: Follower, checkout: Checkout, name: str, base: str, main: str
    ) -> list[Change]:
        root = Path(checkout.root)
        waiting = self._waiting(checkout, name)
        versions = [] if base == main else _versions(root, base, main, [name])
        if versions == [] and not waiting:
            return []
        comparison = follower.compare([_file_at(root, main, name)])
        # The notes may be ahead of the main branch, or differ on purpose. Only what happened there counts.
        at_base = _notes_at(root, base, name) if base else set()
        earlier = at_base.union(*(_notes_at(root, commit, name) for commit in versions or ()))
        groups: dict[str, list[FileChange]] = defaultdict(list)
        for change in filter(_shows, comparison.changes):
            held = link_of(change.record) if change.record else None
            key = "file:" + digest(name, change.note, held.note if held else "", *sorted(change.fields))
            is_news = change.note and change.note not in at_base
            if change.record and held and not held.gone:
                is_news = held.note in earlier or (
                    is_news and change.note not in versions_seen(change.record)
                )
            if key in waiting or (versions != [] and is_news):
                groups[key].append(change)
        if len(groups) > _MOST_PROPOSED:
            template = "{file} has {count} changes, too many for the Inbox. Review them with `vmem import`."
            raise InvalidInputError(template, file=name, count=len(groups))
        return [
            *(
                Change(id_, CANDIDATE, {"status": "withdrawn"})
                for key, id_ in waiting.items()
                if key not in groups
            ),
            *(
                Change(new_id(), CANDIDATE, proposal_fields(_proposal(key, group, checkout.scope_id)))
                for key, group in groups.items()
                if key not in waiting
            ),
        ]

    def _waiting(self, checkout: Checkout, name: str) -> dict[str, str]:
        """Return the ids of this file's unanswered candidates, by their keys."""
        scope_ids = with_merged(self._backend, (checkout.scope_id,))
        return {
            key: entry.id
            for status in UNANSWERED
            for entry in self._backend.entries.select(EntryQuery(CANDIDATE, status, scope_ids))
            if (entry.fields.get("source"), entry.fields.get("origin")) == ("file", name)
            for key in members(entry.fields, SOURCE)
        }

    def _watches(self) -> dict[str, _Watch]:
        return msgspec.convert(self._backend.local.all(_AREA), dict[str, _Watch])


def own_checkout(scopes: Scopes) -> Checkout:
    scope_id = scopes.find().id
    return Checkout(str(scopes.project_root()), scope_id, cited=scope_id != GLOBAL)


def _key(checkout: Checkout) -> str:
    return digest(checkout.scope_id, identify(checkout.root).anchor)


def _shows(change: FileChange) -> bool:
    """Check whether a person would see a difference."""
    names = {name.partition(":")[0] if name.startswith("tag:") else name for name in change.fields}
    return bool(names & {*FOLLOWING, "tag", FORGOTTEN} or change.conflicting.keys() & {"text", "title"})


def _proposal(key: str, group: Sequence[FileChange], scope_id: str) -> Proposal:
    change = group[0]
    words = {name: value for name, value in change.conflicting.items() if name in ("text", "title")}
    sets = {**change.fields, **words}
    shown = {**(change.record.fields if change.record else {}), **sets}
    effect: Effect = "update"
    if change.record is None:
        effect, template = "add", "It is new in {file} on the main branch."
    elif sets.get(FORGOTTEN):
        effect, template = "forget", "It was removed from {file} on the main branch."
    elif not change.note:
        template = "It was removed from {file} on the main branch. Your own wording stays."
    elif words:
        template = "It changed in {file} on the main branch. Approving it replaces your own edit."
    else:
        template = "It changed in {file} on the main branch."
    lists: dict[str, Any] = {name: tuple(value_in(shown, name)) for name in LISTS}
    return Proposal(
        shown["text"],
        scope_id,
        "file",
        effect,
        value_in(shown, "kind"),
        value_in(shown, "importance"),
        Message(template, file=change.file),
        targets=tuple(each.record.id for each in group if each.record),
        origin=change.file,
        key=key,
        sets=sets,
        **lists,
    )


def _versions(root: Path, base: str, main: str, names: Sequence[str]) -> list[str] | None:
    """Return the latest commits since `base` that changed these files, or None if git cannot tell."""
    span = f"{base}..{main}" if base else main
    with suppress(GitError):
        options = ("--literal-pathspecs", "rev-list", f"--max-count={_MOST_VERSIONS}", span)
        return git_bytes(root, *options, "--", *names).decode().split()
    return None


def _file_at(root: Path, commit: str, name: str) -> RuleFile:
    listed = git_bytes(root, "--literal-pathspecs", "ls-tree", "--long", commit, "--", name).split()
    if not listed or not listed[0].startswith(b"100"):
        return RuleFile(name, ())
    if not listed[3].isdigit() or int(listed[3]) > MAX_MARKDOWN_BYTES:
        raise InvalidInputError("{file} is too large, or git does not have it here.", file=name)
    return rule_file_from(name, decode(git_bytes(root, "cat-file", "blob", listed[2].decode()), name))


def _notes_at(root: Path, commit: str, name: str) -> set[str]:
    with suppress(InvalidInputError, GitError):
        return set(map(note_digest, _file_at(root, commit, name).notes))
    return set()


def _has_notes(root: Path, name: str) -> bool:
    with suppress(InvalidInputError):
        return bool(read_rule_file(root, name).notes)
    return True
