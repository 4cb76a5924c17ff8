"""Commands that take a path. It is the rest of the line, so it needs no quotes, and no shell sees it."""

import os
import re
from pathlib import Path

from vmem.model.clock import now
from vmem.model.plan import Review
from vmem.model.revision import counted
from vmem.presentation.plans import imported_lines, plan_lines, staged_lines
from vmem.servers.calls import Call, Reply
from vmem.servers.slash.replies import say, usage
from vmem.text.display import one_line

_SHOWN = 8
_FLAG = re.compile(r"(?:^|\s+)(--yes|--as-rules)(?=\s|$)")


def export(call: Call, text: str) -> Reply:
    # Not into the project by default, where it could be committed.
    path = _path(call, text) if text else Path.home() / f"vmem-{now().astimezone():%Y%m%d-%H%M%S}.memdb"
    done = call.engine.exchange.export(path)
    return say(f"Exported {counted(done.memories, 'memory')}, from all scopes, to {done.path}.")


def import_(call: Call, text: str) -> Reply:
    if not (given := _FLAG.sub("", text).strip()):
        raise usage("memory-import")
    exchange, flags = call.engine.exchange, _FLAG.findall(text)
    plan = exchange.plan(path := _path(call, given))
    if "--yes" not in flags:
        advice = [f"Nothing was changed. Add --yes to import it, or review it with: vmem-tui {path}"]
        if plan.incoming.files and not flags:
            advice.append("With --yes --as-rules they are your own rules, and not reference material.")
        return say(*plan_lines(plan, _SHOWN), *(advice if plan.items else []))
    purges = frozenset(item.id for item in plan.of("purged"))
    done = exchange.apply(plan, Review(left_out=purges, as_rules="--as-rules" in flags))
    left = (
        [f"Its {counted(len(purges), 'purge')} cannot be undone. Confirm with `vmem import PATH`."]
        if purges
        else []
    )
    return say(*imported_lines(done), *left)


def kb(call: Call, text: str) -> Reply:
    library, scope_ids = call.engine.library, call.engine.scopes.visible()
    match text.split(maxsplit=1):
        case [] | ["status" | "状态"]:
            documents = library.list(scope_ids)
            staged = sum(document.state != "published" for document in documents)
            return say(f"{len(documents) - staged:,} published, {staged:,} staged.")
        case ["add" | "添加", *path]:
            added = library.add([_path(call, each) for each in path])
            return say(
                *staged_lines(added, _SHOWN), *(["/memory-kb commit publishes them."] * bool(added.documents))
            )
        case ["commit" | "发布"]:
            action = library.commit()
            return say(f"{action.summary.capitalize()}." if action else "Nothing is staged.")
        case ["discard" | "放弃"]:
            return say(f"Discarded {counted(library.discard(), 'staged document')}.")
        case ["search" | "搜索", query]:
            passages = [hit.memory for hit in library.search(query, limit=5)]
            lines = [f"{p.short_id}  {p.citation}  {one_line(p.text, 70)}" for p in passages]
            return say(*(lines or ["No document matches that."]))
        case ["prime" | "载入", name]:
            call.engine.collections.prime(name)
            return say(f'"{name}" goes with your next prompt.')
    raise usage("memory-kb")


def _path(call: Call, text: str) -> Path:
    unquoted = text[1:-1] if len(text) > 2 and text[0] == text[-1] in "\"'" else text
    return Path(call.folder, os.path.expanduser(unquoted))  # noqa: PTH111 - Path's own raises on ~nobody
