from msgspec.structs import replace

from vmem.model.query import Filters, Selection
from vmem.text.cleaning import clean
from vmem.validation.fields import checked_kind, checked_tags, checked_topic


def checked_selection(selection: Selection) -> Selection:
    """Spell the filters the way that the fields are stored."""
    given = selection.filters
    if given == Filters():
        return selection
    filters = replace(
        given,
        topic=given.topic and checked_topic(given.topic),
        tags=checked_tags(given.tags),
        kinds=tuple(map(checked_kind, given.kinds)),
        origin=given.origin and clean(given.origin),
        source=given.source and clean(given.source).replace("\\", "/").removeprefix("./").rstrip("/"),
        containing=given.containing and clean(given.containing)[:1000],
    )
    return replace(selection, filters=filters)
