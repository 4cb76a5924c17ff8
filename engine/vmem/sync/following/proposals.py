"""Works out what the main branch has done to a checkout's followed files since vmem last looked."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from vmem.errors import InvalidInputError, Message
from vmem.journal.journal import Change, Journal
from vmem.model.bundle import SHARED_FILE, RuleFile
from vmem.model.candidate import CANDIDATE, Effect, Proposal, proposal_fields
from vmem.model.conflict import FORGOTTEN
from vmem.model.document import named_id
from vmem.model.ids import digest
from vmem.model.memory import LISTS, MEMORY
from vmem.model.plan import FollowedCheckout
from vmem.model.record import ABOUT, Entry
from vmem.model.revision import SOURCE, members
from vmem.ports.storage import VectorBackend
from vmem.scopes.git import GitError, git, git_bytes
from vmem.scopes.places import identify
from vmem.sync.following.follower import (
    FOLLOWED,
    FileChange,
    Follower,
    link_of,
    note_digest,
    value_in,
    versions_seen,
)
from vmem.sync.importers.markdown import MAX_MARKDOWN_BYTES, NEGATIVE
from vmem.sync.importers.rule_files import (
    content_of,
    find_rule_files,
    is_rule_file,
    read_rule_file,
    rule_file_from,
)
from vmem.text.cleaning import decode
from vmem.text.markdown import rendered

_MOST_VERSIONS = 30
_MOST_PROPOSED = 200
_FROM_THE_PATH = ("source", "files", "topic", "triggers_by")
"""The fields that a note takes from where its file is."""

_Groups = dict[str, list[FileChange]]
"""By key, the changes that one candidate proposes: one for each record of a note."""


class FileHistory:
    """Reads rule files as git's commits have them."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._read: dict[tuple[str, str], RuleFile] = {}

    def commits(self, span: str, names: Collection[str]) -> list[str]:
        """Return the latest commits in a span that changed these files."""
        options = ("--literal-pathspecs", "rev-list", f"--max-count={_MOST_VERSIONS}", span)
        return git(self._root, *options, "--", *self._paths(names)).split()

    def blobs(self, commit: str, names: Collection[str]) -> dict[str, str]:
        """Return the id and size of each of these files that the commit has. Links lead where they do now."""
        options = ("--literal-pathspecs", "ls-tree", "--long", "-z", commit)
        listed = git_bytes(self._root, *options, "--", *self._paths(names)).decode(errors="replace")
        entries = (entry.partition("\t") for entry in listed.split("\0") if entry.startswith("100"))
        blobs = {path: details.split(maxsplit=2)[2] for details, _, path in entries}
        found = {name: blobs.get(name) or blobs.get(content_of(self._root, name)) for name in names}
        return {name: blob for name, blob in found.items() if blob}

    def files(self, commit: str, names: Collection[str]) -> tuple[list[RuleFile], list[str]]:
        """Return the files, with no notes if they are absent, and why each of the others cannot be read."""
        blobs, files, troubles = self.blobs(commit, names), [], []
        for name in sorted(names):
            try:
                files.append(self._file(name, blobs[name]) if name in blobs else RuleFile(name, ()))
            except (InvalidInputError, GitError) as error:
                troubles.append(str(error))
        return files, troubles

    def _file(self, name: str, blob: str) -> RuleFile:
        if (name, blob) not in self._read:
            blob_id, size = blob.split()
            if not size.isdigit() or int(size) > MAX_MARKDOWN_BYTES:
                raise InvalidInputError("{file} is too large, or git does not have it here.", file=name)
            text = decode(git_bytes(self._root, "cat-file", "blob", blob_id), name)
            self._read[name, blob] = rule_file_from(name, text)
        return self._read[name, blob]

    def _paths(self, names: Collection[str]) -> set[str]:
        return {*names, *(content_of(self._root, name) for name in names)} - {""}


def without_unmerged(root: Path, changes: Sequence[FileChange]) -> list[FileChange]:
    """Leave out the changes that would undo a shared note, or its edit, which this branch has yet to get."""
    history = FileHistory(root)

    @cache
    def committed() -> set[str]:
        files = (history.files(each, [SHARED_FILE])[0] for each in history.commits("HEAD", [SHARED_FILE]))
        return {note_digest(note) for version in files for file in version for note in file.notes}

    def is_unmerged(change: FileChange) -> bool:
        link, held = change.link, change.held
        if not (link.id and change.record and held and not held.gone and identify(str(root)).is_repository):
            return False
        if link.gone:
            return not git(root, "log", "-1", "--format=%h", f"-S{link.id}", "--", SHARED_FILE)
        return link.note in versions_seen(change.record) and held.note not in committed()

    return [change for change in changes if not is_unmerged(change)]


class MainBranch:
    """Compares the notes with the main branch, and with its earlier versions, since only what is new counts.

    The notes may be ahead of the branch, or differ from it on purpose.
    """

    def __init__(
        self, backend: VectorBackend, journal: Journal, checkout: FollowedCheckout, base: str, main: str
    ) -> None:
        """`base` is the commit of the last look. With none, only the shared file has anything new."""
        self._backend = backend
        self._journal = journal
        self._checkout = checkout
        self._base, self._main = base, main
        self._history = FileHistory(Path(checkout.root))
        self.troubles: list[str] = []
        self.keys: set[str] = set()
        """The keys of the changes that any version of the files would make."""

    def moves(self, names: Collection[str]) -> tuple[list[Change], set[str]]:
        """Return what lets notes follow a renamed file, and the files that notes have gone to."""
        if not self._base or not (before := self._blobs(self._base, names)):
            return [], set()
        if before == self._blobs(self._main, names):
            return [], set()
        root = Path(self._checkout.root)
        changed = git(root, "diff", "--name-only", "--no-renames", "--relative", "-z", self._base, self._main)
        others = {*filter(is_rule_file, changed.split("\0")), *find_rule_files(root, quickly=True)} - {*names}
        rewritten = self._blobs(self._main, others).items() - self._blobs(self._base, others).items()
        others = {name for name, _ in rewritten}
        files = self._history.files(self._main, {*names, *others})[0]
        emptied = {file.name for file in files if file.name in before and not file.notes}
        comparison = self._follower().compare(files)
        moves = [move for change in comparison.changes for move in _move(change, emptied)]
        return moves, set(comparison.matched.values())

    def candidates(
        self, names: Collection[str], waiting: Sequence[Entry], known: Collection[str]
    ) -> list[Change]:
        """Return the candidates to add and to withdraw. `known` has the keys that earlier looks found."""
        follower = self._follower()
        files, self.troubles = self._history.files(self._main, names)
        groups = _grouped(follower.compare(files).changes)
        news = self._news(follower, files, groups)
        # Another machine's clone may be ahead of this one, so a candidate that is not known here stays.
        readable, known = {file.name for file in files}, {*known, *self.keys}
        ours = [e for e in waiting if _key_of(e) in known and e.fields.get("origin") in readable]
        ahead = {id_ for entry in waiting if entry not in ours for id_ in members(entry.fields, ABOUT)}
        pending = {(rendered(e.fields["text"]), e.fields.get("effect")) for e in ours}
        proposals = (_proposal(key, group, self._checkout.scope_id) for key, group in groups.items())
        wanted = [p for p in proposals if p.key in news or (rendered(p.text), p.effect) in pending]
        changes, kept = list[Change](), set[str]()
        for proposal in self._within_limit(wanted):
            if ids := [entry.id for entry in ours if _proposes(entry, proposal)]:
                kept.add(min(ids))
            elif not ahead.isdisjoint(proposal.targets):
                kept |= {e.id for e in ours if set(members(e.fields, ABOUT)) & set(proposal.targets)}
            elif candidate_id := self._candidate_id(proposal.key):
                changes.append(Change(candidate_id, CANDIDATE, proposal_fields(proposal)))
        return changes + [Change(e.id, CANDIDATE, {"status": "withdrawn"}) for e in ours if e.id not in kept]

    def _news(self, follower: Follower, files: Sequence[RuleFile], groups: _Groups) -> set[str]:
        """Return the keys of the changes that come from what happened on the branch."""
        self.keys |= groups.keys()
        if self._base == self._main:
            return set()
        versions = list(self._earlier(files))
        present = {file.name for version in (*versions, files) for file in version if file.notes}
        in_step: set[str] = set()
        at_base: _Groups = {}
        for version in reversed(versions):
            changes = [change for change in follower.compare(version).changes if change.shown]
            read = {file.name for file in version if not file.skipped}
            records = {r.id for each in follower.held if each.link.file in read for r in each.records}
            in_step |= records - {change.record.id for change in changes if change.record}
            self.keys |= (at_base := _grouped(changes)).keys()
        old_files = {file.name for version in versions[:1] for file in version if file.notes}
        old_words = {_words(group[0]) for group in at_base.values()}

        def is_news(key: str, change: FileChange) -> bool:
            held = change.held
            if held and not held.gone and held.file not in present:
                return False
            if change.record and change.record.id in in_step:
                return True
            if key in at_base or (change.link.file not in old_files and _words(change) in old_words):
                return False
            is_live = change.record and held and not (held.gone or change.link.gone)
            return not (change.record and is_live and change.link.note in versions_seen(change.record))

        return {key for key, group in groups.items() if is_news(key, group[0])}

    def _earlier(self, files: Sequence[RuleFile]) -> Iterator[list[RuleFile]]:
        """Yield the files as they were at the last look, and then at each change since."""
        names = [file.name for file in files]
        if not self._base:
            yield [replace(file, notes=()) if file.name == SHARED_FILE else file for file in files]
            return
        for commit in (self._base, *self._history.commits(f"{self._base}..{self._main}", names)):
            with suppress(GitError):  # git drops a commit some time after a reset.
                yield self._history.files(commit, names)[0]

    def _within_limit(self, proposals: Sequence[Proposal]) -> Iterator[Proposal]:
        by_file = defaultdict(list)
        for proposal in proposals:
            by_file[proposal.origin].append(proposal)
        for file, own in by_file.items():
            if len(own) <= _MOST_PROPOSED:
                yield from own
            else:
                template = (
                    "{file} has {count} changes, too many for the Inbox. "
                    "Review them with `vmem import {file}`."
                )
                self.troubles.append(Message(template, file=file, count=len(own)))

    def _candidate_id(self, key: str) -> str:
        """Return the id that each of the person's machines gives this change, or "" if they rejected it."""
        team = self._backend.team
        id_ = named_id(CANDIDATE, self._checkout.scope_id, key, team.person if team else "")
        while record := self._journal.records([id_]).get(id_):
            if record.fields.get("status") == "rejected":
                return ""
            id_ = digest(id_)
        return id_

    def _blobs(self, commit: str, names: Collection[str]) -> dict[str, str]:
        with suppress(GitError):
            return self._history.blobs(commit, names) if names else {}
        return {}

    def _follower(self) -> Follower:
        return Follower(self._backend, self._journal, self._checkout)


def restored_negations(follower: Follower, root: Path) -> Iterator[Change]:
    """Yield the changes that give notes which vmem 0.1 imported the "Do not" that stands above them."""
    files = []
    for name in find_rule_files(root, quickly=True):
        with suppress(InvalidInputError):
            files.append(read_rule_file(root, name))
    for change in follower.compare(files).changes:
        if (record := change.record) and not link_of(record):
            lead_in = change.fields.get("text", "").removesuffix(record.fields["text"])
            if NEGATIVE.search(lead_in):
                # A source key marks the words as imported, so that they do not become the person's rule.
                marks = {f"{SOURCE}:{key}": True for key in members(record.fields, SOURCE)}
                words = {name: change.fields[name] for name in change.fields.keys() & {"text", "title"}}
                yield Change(record.id, MEMORY, words | marks)


def _move(change: FileChange, emptied: Collection[str]) -> Iterator[Change]:
    """Yield the part of a change that only follows its note out of a file that is gone, or is now a stub."""
    held = change.held
    if change.record and held and held.file in emptied and not (held.gone or change.link.gone):
        said = {name: value for name, value in held.said.items() if name not in _FROM_THE_PATH}
        said |= {name: value for name, value in change.link.said.items() if name in _FROM_THE_PATH}
        link = change.link if said == change.link.said else replace(held, file=change.link.file, said=said)
        fields = {name: value for name, value in change.fields.items() if name in _FROM_THE_PATH}
        yield Change(change.record.id, MEMORY, fields | link.fields())


def _grouped(changes: Sequence[FileChange]) -> _Groups:
    """Group the changes under keys that are the same on every machine, however the file is formatted."""
    groups: _Groups = defaultdict(list)
    for change in (change for change in changes if change.shown):
        link, held = change.link, change.held
        values = sorted(f"{name}={value}" for name, value in link.said.items() if name != "text")
        before = (held.file, held.words, held.said.get("title", "")) if held else ()
        parts = (link.file, link.id, link.gone, _words(change), *values, *before, *sorted(change.shown))
        groups["file:" + digest(*parts)].append(change)
    return groups


def _words(change: FileChange) -> str:
    before = change.record.fields if change.record else {}
    return rendered({**before, **change.fields, **change.conflicting}["text"])


def _proposes(candidate: Entry, proposal: Proposal) -> bool:
    # Those of vmem 0.2 have other keys.
    has_link = (candidate.fields.get("sets") or {}).get(FOLLOWED) == proposal.sets[FOLLOWED]
    has_targets = set(members(candidate.fields, ABOUT)) == set(proposal.targets)
    return has_targets and (has_link or _key_of(candidate) == proposal.key)


def _key_of(candidate: Entry) -> str:
    return next(iter(members(candidate.fields, SOURCE)), "")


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
    elif change.link.gone:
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
        Message(template, file=change.link.file),
        targets=tuple(each.record.id for each in group if each.record),
        origin=change.link.file,
        key=key,
        sets=sets,
        **lists,
    )
