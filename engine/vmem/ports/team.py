"""The port of a backend whose `administration` admits people to a shared store."""

from collections.abc import Collection, Mapping, Sequence
from typing import Protocol

from msgspec import Struct

from vmem.errors import Message
from vmem.model.revision import Fields


class Roster(Struct, frozen=True):
    is_set_up: bool
    role: str
    """The role that is asking."""
    members: tuple[str, ...]
    """Before the set-up, the roles that may use the store, apart from superusers."""
    unrestricted: tuple[str, ...]
    """The members who can read everyone's rows."""
    unassigned_authors: tuple[str, ...]
    """The authors from before roles were recorded, whose private rows belong to no role yet."""

    @property
    def warnings(self) -> list[Message]:
        """Return what an administrator has yet to do."""
        if not self.is_set_up:
            template = (
                "Several roles can use this store ({roles}), and may read each other's private rows. "
                "An administrator ends that with `vmem team setup`."
            )
            return [Message(template, roles=", ".join(self.members))] if len(self.members) > 1 else []
        template = (
            'The private rows of the author "{author}" are hidden until an administrator names their role: '
            "`vmem team add ROLE --author {author}`."
        )
        return [Message(template, author=author) for author in self.unassigned_authors]


class Administration(Protocol):
    def roster(self) -> Roster: ...

    def set_up(self) -> None:
        """Take the tables out of the members' hands, and admit those who used them. It can be repeated."""

    def add(self, role: str, authors: Sequence[str] = ()) -> None:
        """Admit a role, and give it the unassigned rows of these authors and of its namesake."""

    def remove(self, role: str) -> None:
        """Shut a role out. Its rows stay, in case it is admitted again."""


class Team(Protocol):
    """For a store that several people use. Each sees what is shared, and what is their own."""

    def claim(self, private: Mapping[str, bool]) -> None:
        """Make each of these records this person's alone, or everyone's."""

    def unclaimed(self, record_ids: Collection[str]) -> set[str]: ...

    @property
    def person(self) -> str:
        """A lasting name for this person: their role and author."""

    def hidden(self, record_ids: Collection[str]) -> set[str]:
        """Return those of these records that are someone else's alone."""

    def withhold(self, public: Mapping[str, Fields]) -> None:
        """Show others only these fields of these revisions of shared records."""

    def erase_copies(
        self,
        ids: Collection[str],
        scope_ids: Collection[str],
        texts: Collection[str],
        topics: Collection[str],
    ) -> None:
        """Erase what others hold of the shared records and passages being purged, without revealing it."""
