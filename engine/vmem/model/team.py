"""Who uses a shared store."""

from vmem.errors import Message
from vmem.model.immutable import immutable


@immutable
class Roster:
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
