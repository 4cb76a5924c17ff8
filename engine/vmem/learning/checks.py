from collections.abc import Iterator
from datetime import datetime

from vmem.chat.budget import BudgetedChat
from vmem.config.settings import Settings
from vmem.learning.learner import Learner
from vmem.model.action import counted
from vmem.model.health import Check


def learning_checks(settings: Settings, learner: Learner, chat: BudgetedChat) -> Iterator[Check]:
    status = learner.status()
    detail = f"{counted(status.queued, 'session')} queued. {_last_success(status.last_success)}"
    if status.failing:
        yield Check("Capture", "yellow", detail, f"{status.error} `vmem maintain` tries again.")
    else:
        yield Check("Capture", "green", detail)
    if settings.chat.name != "none" or chat.usage().calls_today:
        usage = chat.usage()
        calls = counted(usage.calls_today, "call")
        spent = f"{usage.tokens_today:,} of {usage.daily_tokens:,} tokens today, in {calls}."
        yield Check("Chat", "green", f"{spent} {_last_success(usage.last_success)}")


def _last_success(moment: datetime | None) -> str:
    return f"The last success was at {moment.astimezone():%Y-%m-%d %H:%M}." if moment else "No success yet."
