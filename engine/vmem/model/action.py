from datetime import datetime

from vmem.model.immutable import immutable


@immutable
class Action:
    """One thing that someone did on this machine, however many records it changed. Undo takes it whole."""

    id: str
    at: datetime
    actor: str
    author: str
    origin: str
    verb: str
    """Past tense: `forgot`, `pinned`."""
    noun: str
    count: int
    undoable: bool = True

    @property
    def summary(self) -> str:
        return f"{self.verb} {counted(self.count, self.noun)}"


@immutable
class Undone:
    action: Action
    record_ids: tuple[str, ...]
    kept: tuple[str, ...]
    """Records left as they are, in whole or in part, because they changed again since."""


def counted(count: int, noun: str) -> str:
    plural = f"{noun[:-1]}ies" if noun.endswith("y") else f"{noun}s"
    return f"{count:,} {noun if count == 1 else plural}"
