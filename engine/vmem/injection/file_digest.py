"""Describes a checkout in few tokens: its folders, and the files that some notes may be about."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from vmem.model.memory import Memory
from vmem.model.trigger import source_folder
from vmem.text.terms import count_tokens, query_terms

_KINDS_SHOWN = 2


class FileDigest:
    def __init__(self, files: Sequence[str]) -> None:
        self._files = files
        self._terms = {
            path: query_terms(path.rpartition("/")[2].rpartition(".")[0] or path).keys() for path in files
        }
        holders = Counter(term for terms in self._terms.values() for term in terms)
        self._rarity = {term: math.log(len(files) / count) for term, count in holders.items()}

    def for_notes(self, notes: Sequence[Memory], tokens: int) -> str:
        if count_tokens(everything := _by_folder(self._files)) <= tokens:
            return f"All files, by folder:\n{everything}"
        folders = self._folders(tokens // 2)
        related = _by_folder(self._related(notes, tokens - count_tokens(folders)))
        return f"Folders, with their numbers of files:\n{folders}\n\nSome files, by folder:\n{related}"

    def _folders(self, tokens: int) -> str:
        kinds: dict[str, Counter[str]] = defaultdict(Counter)
        for path in self._files:
            *parents, name = path.split("/")
            for depth in range(1, len(parents) + 1):
                kinds["/".join(parents[:depth])][name[name.rfind(".") :] if "." in name else "no suffix"] += 1

        def line(folder: str) -> str:
            commonest = " ".join(kind for kind, _ in kinds[folder].most_common(_KINDS_SHOWN))
            return f"{folder}/ {kinds[folder].total()} ({commonest})"

        # Deep folders need more files to earn a line.
        worth = {folder: kinds[folder].total() / 2 ** folder.count("/") for folder in kinds}
        lines = map(line, sorted(kinds, key=lambda folder: ("/" in folder, -worth[folder], folder)))
        return "\n".join(sorted(_within(lines, tokens)))

    def _related(self, notes: Sequence[Memory], tokens: int) -> list[str]:
        """Choose the top-level files, then those whose names have most in common with one of the notes."""
        said = [(query_terms(note.content[:4000]).keys(), source_folder(note.source)) for note in notes]

        def closeness(path: str) -> float:
            terms = self._terms[path]
            whole = sum(self._rarity[term] for term in terms) or 1
            shares = (
                (shared := sum(self._rarity[term] for term in terms & words)) * shared / whole
                + 3 * bool(folder) * path.startswith(f"{folder}/")
                for words, folder in said
            )
            return math.inf if "/" not in path else max(shares) / (1 + path.count("/") / 4)

        chosen, folders = [], set()
        for path in sorted(self._files, key=lambda path: (-closeness(path), path)):
            folder, _, name = path.rpartition("/")
            if (tokens := tokens - count_tokens(f"{name} " if folder in folders else f"{path}: ")) < 0:
                break
            chosen.append(path)
            folders.add(folder)
        return sorted(chosen)


def _by_folder(paths: Iterable[str]) -> str:
    names = defaultdict(list)
    for path in paths:
        folder, _, name = path.rpartition("/")
        names[folder].append(name)
    return "\n".join(f"{folder or '.'}/: {' '.join(names[folder])}" for folder in sorted(names))


def _within(lines: Iterable[str], tokens: int) -> Iterable[str]:
    for line in lines:
        if (tokens := tokens - count_tokens(line)) < 0:
            return
        yield line
