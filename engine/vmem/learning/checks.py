"""The doctor's checks of capture and of the past sessions."""

from collections.abc import Iterator

from vmem.errors import Message
from vmem.learning.learner import Learner
from vmem.model.health import Check
from vmem.sessions.archive import Archive


def learning_checks(learner: Learner, archive: Archive) -> Iterator[Check]:
    status = learner.status()
    time = f"{status.last_success.astimezone():%Y-%m-%d %H:%M}" if status.last_success else ""
    queued = Message("Sessions queued: {count}.", count=status.queued)
    if status.for_model:
        template = "Sessions queued: {count}. Waiting for the chat model: {for_model}."
        queued = Message(template, count=status.queued, for_model=status.for_model)
    last = Message("The last success was at {time}.", time=time) if time else Message("No success yet.")
    detail = Message("{queued} {last}", queued=queued, last=last)
    if status.failing:
        yield Check(
            "Capture", "yellow", detail, Message("{error} `vmem maintain` tries again.", error=status.error)
        )
    else:
        yield Check("Capture", "green", detail)
    archive.excluded()  # Raises if the file is damaged.
