"""The tools with which an agent reads memory."""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from math import ceil
from typing import Annotated

from msgspec import Meta

from vmem.errors import NotFoundError
from vmem.model.ids import short_id
from vmem.model.memory import TRIGGERS, Memory
from vmem.model.query import Filters, Hit, Selection
from vmem.model.session import Reference, SessionHit
from vmem.scopes.directory import visible_from
from vmem.servers.calls import Arguments, Call, Ids, Operation, Reply
from vmem.servers.replies import NOTE, PAGE_TOKENS, page_of, page_position, pieces
from vmem.text.display import one_line

_EXCERPT_TOKENS = 300
_NEIGHBOUR_LENGTH = 300
_LINES_LISTED = 40

Page = Annotated[int, Meta(ge=1)]


class Recall(Arguments, frozen=True):
    query: str
    sessions: Annotated[bool, Meta(description="Search what was said in past sessions instead")] = False
    limit: Annotated[int, Meta(ge=1, le=50)] = 8
    page: Page = 1


class Get(Arguments, frozen=True):
    ids: Ids
    page: Page = 1


class Browse(Arguments, frozen=True):
    topic: Annotated[str, Meta(description="Only this topic and those below it")] = ""
    page: Page = 1


def scopes_sent(call: Call) -> tuple[str, ...]:
    """Return the scopes from which an agent here is given notes, its unreviewed ones among them."""
    uses_unreviewed = call.engine.config.settings.learning.use_unreviewed
    return visible_from(call.engine.scopes.find().id, unreviewed=uses_unreviewed)


def recall_here(call: Call, query: str, limit: int) -> list[Hit]:
    return call.engine.searcher.recall(query, Selection(scopes_sent(call), corpus="both"), limit)


def _recall(call: Call, given: Recall) -> Reply:
    if given.sessions:
        said = call.engine.conversations.search(given.query, call.engine.scopes.visible(), limit=given.limit)
        return page_of([_exchange(hit) for hit in said], given.page, "said")
    hits = recall_here(call, given.query, given.limit)
    reply = page_of([_found(hit) for hit in hits], given.page)
    _count_use(call, [hit.memory for hit in hits if hit.strength], reply)
    return reply


def _get(call: Call, given: Get) -> Reply:
    engine, memories, parts = call.engine, [], list[Reply]()
    for id_ in dict.fromkeys(given.ids):
        try:
            memories.append(engine.catalog.get(id_))
        except NotFoundError:
            parts += _referred_to(engine.references.get(id_))
    hits = engine.conflicts.with_contradictions(memories, scopes_sent(call))
    reply = page_of([*(part for hit in hits for part in _in_full(call, hit)), *parts], given.page)
    _count_use(call, memories, reply)
    return reply


def _list(call: Call, given: Browse) -> Reply:
    """Return the topic tree and then the memories, paged as one list."""
    engine, topic = call.engine, given.topic.strip(" /")
    selection = Selection(engine.scopes.visible(), Filters(topic=topic or None))
    tree = [
        (path, count) for path, count in _topic_tree(call) if not topic or f"{path}/".startswith(f"{topic}/")
    ]
    total = engine.catalog.count(selection)
    position = page_position(given.page, ceil((len(tree) + total) / _LINES_LISTED))
    start = (given.page - 1) * _LINES_LISTED
    topics = dict(tree[start : start + _LINES_LISTED])
    memories = engine.catalog.list(
        selection, "newest", max(start - len(tree), 0), _LINES_LISTED - len(topics)
    )
    lines = [_heading(memory) | {"excerpt": one_line(memory.content, 80)} for memory in memories]
    return {"note": NOTE, "total": total, "topics": topics, "memories": lines, **position}


def _topic_tree(call: Call) -> list[tuple[str, int]]:
    """Return each topic path with the number of memories at or below it, parents first."""
    visible = call.engine.scopes.visible()
    counts: Counter[str] = Counter()
    for summary in call.engine.scopes.summaries():
        for topic, count in summary.topics.items() if summary.scope.id in visible else ():
            for path in accumulate(filter(None, topic.split("/")), "{}/{}".format):
                counts[path] += count
    return sorted(counts.items(), key=lambda item: item[0].split("/"))


def _count_use(call: Call, memories: list[Memory], reply: Reply) -> None:
    shown = {item["id"] for item in reply["memories"] if "text" in item}
    call.engine.searcher.count_use([memory.id for memory in memories if memory.short_id in shown])


def _heading(memory: Memory) -> Reply:
    heading = {"id": memory.short_id, "scope": memory.scope, "date": f"{memory.updated_at:%Y-%m-%d}"}
    if memory.unreviewed:
        return heading | {"date": f"{memory.dated_at:%Y-%m-%d}", "unreviewed": True}
    return heading | ({"topic": memory.topic} if memory.topic else {})


def _found(hit: Hit) -> Reply:
    text = next(pieces(hit.memory.text, _EXCERPT_TOKENS))
    extras = {"title": hit.memory.title, "truncated": text != hit.memory.text, **_marks(hit)}
    found = _heading(hit.memory) | {"match": hit.strength or "weak", "text": text}
    return found | {name: value for name, value in extras.items() if value}


def _exchange(hit: SessionHit) -> Reply:
    said = hit.said
    found: Reply = {"session": said.short_id, "date": f"{said.at:%Y-%m-%d}", "role": said.role}
    around = {
        side: [{"role": each.role, "text": one_line(each.text, _NEIGHBOUR_LENGTH)} for each in turns]
        for side, turns in (("before", hit.before), ("after", hit.after))
    }
    return found | {"text": hit.excerpt} | {side: turns for side, turns in around.items() if turns}


def _marks(hit: Hit) -> Reply:
    source = str(hit.memory.citation or "")
    return {"source": source, "disagrees_with": [short_id(other) for other in hit.disputed_by]}


def _referred_to(reference: Reference) -> Iterator[Reply]:
    about = {"id": short_id(reference.id), "kind": reference.kind, "date": f"{reference.at:%Y-%m-%d}"}
    marks = {"source": reference.source, "disagrees_with": list(map(short_id, reference.disputed_by))}
    return _in_parts(about | marks, reference.text)


def _in_full(call: Call, hit: Hit) -> Iterator[Reply]:
    memory = hit.memory
    if memory.forgotten or memory.expired:
        yield {"id": memory.short_id, "state": "forgotten" if memory.forgotten else "expired"}
        return
    if memory.unreviewed and not call.engine.config.settings.learning.use_unreviewed:
        yield {"id": memory.short_id, "state": "waiting for review"}
        return
    details = {name: getattr(memory, name) for name in ("title", "kind", "tags", *TRIGGERS)}
    if memory.unreviewed:
        details["user_said"] = call.engine.inbox.quotation(memory)
    yield from _in_parts(_heading(memory) | details | _marks(hit), memory.text)


def _in_parts(details: Reply, text: str) -> Iterator[Reply]:
    about = {name: value for name, value in details.items() if value}
    parts = list(pieces(text, PAGE_TOKENS - 200))
    for number, part in enumerate(parts, 1):
        place = {"part": f"{number} of {len(parts)}"} if len(parts) > 1 else {}
        yield (about if number == 1 else {"id": about["id"]}) | place | {"text": part}


RECALL = Operation(
    "memory_recall",
    Recall,
    _recall,
    "Search memories and project documents by meaning and keyword, in any language. Use it when "
    "the user refers to the past (last time, we decided, 我之前, 上次, 还记得), and before you guess "
    "at a convention or debug a familiar error.",
    effect="reads",
)
GET = Operation(
    "memory_get",
    Get,
    _get,
    "Read memories or a document's section in full by id, when you have only an excerpt.",
    effect="reads",
)
LIST = Operation(
    "memory_list",
    Browse,
    _list,
    "Show the topic tree with counts, then the newest memories (what do you remember, 你记得什么).",
    effect="reads",
)
