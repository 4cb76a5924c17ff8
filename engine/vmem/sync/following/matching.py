"""Pairs the notes of rule files with the memories that they gave before."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, field

from vmem.model.bundle import Note
from vmem.model.revision import Record
from vmem.sync.following.link import FOLLOWED, Link
from vmem.sync.rewording import rewordings


@dataclass(slots=True, eq=False)
class Held:
    """A note as the store holds it. Two machines may each have made a record of it."""

    link: Link
    records: list[Record] = field(default_factory=list)

    @property
    def text(self) -> str:
        """Return the text that the file last gave, which the person may have edited since."""
        fields = [revision.fields for revision in self.records[0].revisions if "text" in revision.fields]
        return next((own["text"] for own in reversed(fields) if FOLLOWED in own), fields[0]["text"]) or ""


@dataclass(slots=True, eq=False)
class Read:
    """A note as its file has it now."""

    note: Note
    link: Link
    held: Held | None = None


def match(reads: Sequence[Read], held: Sequence[Held], whole: Collection[str]) -> list[Held]:
    """Give each note what holds it, and return what is left over. `whole` names the files read in full."""
    free = dict.fromkeys(sorted(held, key=lambda each: bool(each.link.gone)))

    def pair(read: Read, each: Held) -> None:
        read.held = each
        del free[each]

    def pair_by(key: Callable[[Link], Hashable], among: Callable[[Link], object]) -> None:
        waiting: dict[Hashable, deque[Held]] = defaultdict(deque)
        for each in (each for each in free if among(each.link)):
            waiting[key(each.link)].append(each)
        for read in (read for read in reads if not read.held):
            if found := waiting.get(key(read.link)):
                pair(read, found.popleft())

    pair_by(lambda link: (link.file, link.id), lambda link: link.id)
    pair_by(lambda link: (link.file, link.note), lambda _: True)
    pair_by(lambda link: (link.file, link.words), lambda link: link.gone or link.file in whole)
    pair_by(lambda link: link.words, lambda link: link.gone or link.file in whole)
    for file in whole:
        old = [each for each in free if each.link.file == file and not (each.link.gone or each.link.id)]
        new = [read for read in reads if read.link.file == file and not (read.held or read.link.id)]
        for place, other in rewordings([each.text for each in old], [read.note.text for read in new]).items():
            pair(new[place], old[other])
    return list(free)
