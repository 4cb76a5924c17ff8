from collections.abc import Iterator
from datetime import datetime

from vmem.learning.learner import Learner
from vmem.model.action import counted
from vmem.model.health import Check


def learning_checks(learner: Learner) -> Iterator[Check]:
    status = learner.status()
    detail = f"{counted(status.queued, 'session')} queued. {_last_success(status.last_success)}"
    if status.failing:
        yield Check("Capture", "yellow", detail, f"{status.error} `vmem maintain` tries again.")
    else:
        yield Check("Capture", "green", detail)


def _last_success(moment: datetime | None) -> str:
    return f"The last success was at {moment.astimezone():%Y-%m-%d %H:%M}." if moment else "No success yet."
