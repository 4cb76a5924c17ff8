"""The port of a backend whose `administration` admits people to a shared store."""

from collections.abc import Sequence
from typing import Protocol

from vmem.model.team import Roster


class Administration(Protocol):
    def roster(self) -> Roster: ...

    def set_up(self) -> None:
        """Take the tables out of the members' hands, and admit those who used them. It can be repeated."""

    def add(self, role: str, authors: Sequence[str] = ()) -> None:
        """Admit a role, and give it the unassigned rows of these authors and of its namesake."""

    def remove(self, role: str) -> None:
        """Shut a role out. Its rows stay, in case it is admitted again."""
