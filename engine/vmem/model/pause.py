from datetime import datetime
from typing import Literal, get_args

from vmem.model.immutable import immutable

Activity = Literal["injection", "capture"]
ACTIVITIES: tuple[Activity, ...] = get_args(Activity)


@immutable
class Pause:
    activity: Activity
    level: Literal["everywhere", "scope", "session"]
    target: str = ""
    """The scope's id or the session's."""
    label: str = ""
    """The scope's name or the session's id."""
    until: datetime | None = None

    @property
    def where(self) -> str:
        return "everywhere" if self.level == "everywhere" else f"in {self.level} {self.label}"

    @property
    def sentence(self) -> str:
        return f"{self.activity.capitalize()}{str(self).removeprefix(self.activity)}."

    def __str__(self) -> str:
        ending = f"{self.until.astimezone():%Y-%m-%d %H:%M}" if self.until else "resumed"
        return f"{self.activity} is paused {self.where} until {ending}"
