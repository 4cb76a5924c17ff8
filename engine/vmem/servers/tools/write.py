"""The tools with which an agent changes memory."""

# ruff: noqa: RUF012
from contextlib import suppress
from typing import Annotated, Literal

from msgspec import UNSET, Meta, UnsetType

from vmem.errors import InvalidInputError, StoreBusyError, StoreUnreachableError, VmemError
from vmem.model.memory import LISTS, Draft, Kind, Memory
from vmem.model.query import Selection
from vmem.model.scope import GLOBAL
from vmem.servers.calls import Arguments, Call, Ids, Operation, Reply
from vmem.servers.replies import NOTE
from vmem.text.display import one_line
from vmem.text.secrets import redact

_NEAREST = 3
_NEAREST_SECONDS = 1
_PROPOSED = (
    "That is the user's own rule, so your change only waits in their Inbox. The rule stands until they "
    "approve it. Tell them so."
)


class Save(Arguments, frozen=True):
    content: Annotated[
        str, Meta(description="One self-contained fact with its reason, in the user's language")
    ]
    scope: Annotated[
        Literal["project", "global"] | UnsetType,
        Meta(description="global only for personal preferences that hold everywhere"),
    ] = UNSET
    kind: Kind | UnsetType = UNSET
    topic: Annotated[str, Meta(description="A path such as billing/refunds")] = ""
    files: Annotated[list[str], Meta(description="Paths or globs, e.g. api/*.py")] = []
    commands: Annotated[list[str], Meta(description="Command prefixes, e.g. git push")] = []
    errors: Annotated[list[str], Meta(description="Exact pieces of error output")] = []
    cues: Annotated[list[str], Meta(description="2-3 tasks where it applies, e.g. adding an endpoint")] = []
    replaces: Annotated[list[str], Meta(description="Ids of the notes that it outdates", max_length=50)] = []


class Change(Arguments, frozen=True):
    id: str
    old: Annotated[str | UnsetType, Meta(description="Exact text to replace")] = UNSET
    new: str | UnsetType = UNSET
    everywhere: Annotated[bool, Meta(description="Replace every occurrence")] = False
    topic: Annotated[str | UnsetType, Meta(description="Move it to this topic")] = UNSET


class Forget(Arguments, frozen=True):
    ids: Ids


def _save(call: Call, given: Save) -> Reply:
    engine, scope = call.engine, GLOBAL if given.scope == "global" else None
    draft = Draft(
        given.content,
        kind=given.kind or None,
        topic=given.topic or None,
        **{name: getattr(given, name) for name in LISTS},
    )
    if given.replaces:
        with suppress(StoreBusyError, StoreUnreachableError):  # The new note must not be lost too.
            return _replace(call, given, draft)
    [saved] = engine.saver.save([draft], scope)
    extras = {"conflicts": saved.conflicts, "redacted": saved.redacted, "queued": saved.queued}
    reply = {"id": saved.memory.short_id, "scope": saved.memory.scope, "created": saved.created}
    reply |= {name: value for name, value in extras.items() if value}
    if given.replaces:
        return reply | {"advice": "The store is busy, so nothing was replaced. Forget the old notes later."}
    if saved.created and not saved.queued and (nearest := _nearest(call, saved.memory)):
        advice = "If it outdates one of these, save it again with that id in replaces."
        return reply | {"note": NOTE, "nearest": nearest, "advice": advice}
    return reply


def _replace(call: Call, given: Save, draft: Draft) -> Reply:
    scope = {"global": GLOBAL, "project": call.engine.scopes.find().name}.get(given.scope or "")
    done = call.engine.replacer.replace(given.replaces, draft, scope)
    if done.memory is None:
        return {"created": False, "proposed": _PROPOSED}
    replaced = [memory.short_id for memory in done.forgotten]
    return {"id": done.memory.short_id, "scope": done.memory.scope, "replaced": replaced} | _redaction(
        given.content
    )


def _redaction(text: str) -> Reply:
    return {"redacted": True} if redact(text) != text else {}


def _nearest(call: Call, saved: Memory) -> list[Reply]:
    try:
        selection = Selection(call.engine.scopes.visible())
        hits = call.engine.searcher.rank(saved.text, selection, timeout=_NEAREST_SECONDS).hits
    except VmemError:  # The note is saved, and the reply must say so.
        return []
    near = [hit.memory for hit in hits if hit.memory.id != saved.id and (hit.strength or hit.why.words)]
    return [{"id": memory.short_id, "text": one_line(memory.content, 200)} for memory in near[:_NEAREST]]


def _edit(call: Call, given: Change) -> Reply:
    editor, memory = call.engine.editor, call.engine.catalog.get(given.id)
    if memory.forgotten:
        raise InvalidInputError(f"{memory.short_id} is forgotten. Only the user can restore it.")
    replacing = bool(given.old or given.new)
    if replacing and given.old and given.new is not UNSET:
        changed = editor.replace(memory.id, given.old, given.new, everywhere=given.everywhere)
        proposed = changed.proposed
        if given.topic:
            changed = editor.move([changed.memories[0].id], topic=given.topic)
    elif not replacing and given.topic is not UNSET:
        changed, proposed = editor.move([memory.id], topic=given.topic), ()
    else:
        raise InvalidInputError("Give both old and new to change the text, or topic to move the memory.")
    after = changed.memories[0]
    reply = {"id": after.short_id, "changed": after.version != memory.version, "topic": after.topic}
    return reply | ({"proposed": _PROPOSED} if proposed else {}) | _redaction(given.new or "")


def _forget(call: Call, given: Forget) -> Reply:
    memories = call.engine.editor.forget(given.ids).memories
    reply: Reply = {"forgotten": [memory.short_id for memory in memories if memory.forgotten]}
    kept = [memory.short_id for memory in memories if not memory.forgotten]
    return reply | ({"kept": kept, "proposed": _PROPOSED} if kept else {})


SAVE = Operation(
    "memory_save",
    Save,
    _save,
    "Save something for future sessions. Use it at once when the user says remember, always, never or "
    "from now on (记住, 以后都, 别再), corrects you or settles a decision, and when you find a hard-won "
    "fix. Not for progress notes, secrets, or what the code already says. Give the files, commands or "
    "errors at which it should come back; give none for a rule that always holds.",
    effect="adds",
)
EDIT = Operation(
    "memory_edit",
    Change,
    _edit,
    "Correct a memory that is wrong or outdated (改成, 更正) instead of saving a second one: replace old "
    "with new, or move it to another topic.",
)
FORGET = Operation(
    "memory_forget",
    Forget,
    _forget,
    "Forget memories when the user asks (forget that, 忘掉, 删掉这条记忆). The user can undo it.",
)
