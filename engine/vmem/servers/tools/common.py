"""What the tools share."""

from typing import Annotated

from msgspec import Meta

from vmem.errors import NotAllowedError
from vmem.model.query import Hit, Selection
from vmem.model.session import Activity
from vmem.scopes.directory import visible_from
from vmem.servers.calls import Call

Ids = Annotated[list[str], Meta(min_length=1, max_length=50)]


def scopes_sent(call: Call) -> tuple[str, ...]:
    """Return the scopes from which an agent here is given notes, its unreviewed ones among them."""
    uses_unreviewed = call.engine.config.settings.learning.use_unreviewed
    return visible_from(call.engine.scopes.find().id, unreviewed=uses_unreviewed)


def recall_here(call: Call, query: str, limit: int) -> list[Hit]:
    return call.engine.searcher.recall(query, Selection(scopes_sent(call), corpus="both"), limit)


def obey_pause(call: Call, activity: Activity) -> None:
    """Refuse during a pause. Agents call tools unasked, so one that left them working would pause little."""
    engine = call.engine
    for pause in engine.pauses.in_force(engine.scopes.find().id, call.session):
        if pause.activity == activity:
            raise NotAllowedError(
                f"The user has paused memory, so nothing was read or changed. {pause.sentence} "
                "Carry on without it."
            )
