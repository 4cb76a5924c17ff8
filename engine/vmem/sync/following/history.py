"""Reads rule files as git's commits have them."""

from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path

from vmem.errors import InvalidInputError
from vmem.model.bundle import SHARED_FILE, RuleFile
from vmem.scopes.git import GitError, git, git_bytes
from vmem.scopes.places import identify
from vmem.sync.following.follower import FileChange
from vmem.sync.following.link import link_of, note_digest, versions_seen
from vmem.sync.importers.markdown import MAX_MARKDOWN_BYTES
from vmem.sync.importers.rule_files import content_of, rule_file_from
from vmem.text.cleaning import decode

_MOST_VERSIONS = 30


class FileHistory:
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
        link, held = change.link, link_of(change.record) if change.record else None
        if not (link.id and change.record and held and not held.gone and identify(str(root)).is_repository):
            return False
        if link.gone:
            return not git(root, "log", "-1", "--format=%h", f"-S{link.id}", "--", SHARED_FILE)
        return link.note in versions_seen(change.record) and held.note not in committed()

    return [change for change in changes if not is_unmerged(change)]
