"""The doctor's checks of capture and of the past sessions."""

from collections.abc import Iterator

from vmem.errors import Message
from vmem.learning.learner import Learner
from vmem.model.health import Check
from vmem.sessions.archive import Archive


def learning_checks(learner: Learner, archive: Archive) -> Iterator[Check]:
    status = learner.status()
    template = "Sessions queued: {count}."
    template += " Waiting for the chat model: {for_model}." if status.for_model else ""
    template += " The last success was at {time}." if status.last_success else " No success yet."
    time = f"{status.last_success.astimezone():%Y-%m-%d %H:%M}" if status.last_success else ""
    detail = Message(template, count=status.queued, for_model=status.for_model, time=time)
    if status.failing:
        yield Check(
            "Capture", "yellow", detail, Message("{error} `vmem maintain` tries again.", error=status.error)
        )
    else:
        yield Check("Capture", "green", detail)
    archive.erased_among(())  # Raises if the file is damaged.
