"""The policy: what a caller may read and change. A person may do anything, so it is all about agents.

An agent is handed a `GuardedEngine`, which refuses whatever the tables here do not list, and keeps arguments
and results within its own project and `global`. What turns on a record's content, the services ask `Policy`.
It keeps an agent from mistakes. It cannot stop one that opens the database, or says that it is a person.
"""

import inspect
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from functools import cache, partial
from typing import Any, Self

from msgspec.structs import replace

from vmem.errors import NotAllowedError, NotFoundError, StoreUnreachableError
from vmem.model.memory import LISTS, TAG, Memory
from vmem.model.revision import Caller, Fields
from vmem.model.scope import GLOBAL, ScopeSummary, unreviewed_in

# Each table maps a service to its members. "" is the engine itself.
READS = {
    "": "recall",
    "catalog": "count history ids list origins sources usage",
    "collections": "get list members prime search",
    "conflicts": "list with_contradictions",
    "conversations": "around latest read resolve search",
    "inbox": "get list quotation",
    "injection": "preview",
    "library": "expand list search",
    "recaps": "get_snapshot search snapshots summaries summary_of",
    "receipts": "list",
    "references": "find get",
    "searcher": "as_you_type rank recall",
    "tidy": "list",
    "timeline": "around",
    "triggers": "first_block",
}
"""Refused while injection is paused."""
CHANGES = {
    "": "remember remember_many",
    "collections": "delete save",
    "editor": "edit edit_many forget move rename_topic replace revert",
    "recaps": "forget_snapshot save_snapshot",
    "replacer": "replace",
    "saver": "save",
}
"""Refused while capture is paused."""
ALWAYS = {
    "": "caller close config context context_for sequence stats view worth",
    "actions": "recent",
    "calibrator": "calibrate",
    "catalog": "existing get get_many",
    "chat": "usage",
    "chat_models": "attach checks offers",
    "conflicts": "count get",
    "consents": "answer granted offer",
    "doctor": "checks",
    "embeddings": "calibration check has_answered install is_installed model reembed",
    "folder_sync": "request",
    "followed_files": "at_session_start before_first_block on_offer",
    "inbox": "count daily_reminder",
    "injection": "at deliver follow for_action guard reset start take_upgrade_notice",
    "learner": "backfill capture latest_session status summarize worth_rereading",
    "pauses": "all in_force",
    "problems": "all clear report",
    "scopes": "find get pending_join project_root related_to summaries visible",
    "searcher": "count_use",
    "triggers": "count describe files",
}
"""These obey pauses in their own way, or tell too little for a pause to matter."""
UPKEEP = {"learner": "drain", "maintenance": "rebuild run"}
"""These work on every project, so vmem does them in its own name."""

_DEEDS = {
    "actions": "undo",
    "conflicts": "resolve a conflict",
    "consents": "let vmem use an agent's model",
    "conversations": "purge",
    "editor": "pin, approve, restore or mark a memory",
    "eraser": "purge",
    "exchange": "export, import or compare",
    "folder_sync": "sync",
    "inbox": "review candidates",
    "library": "add, publish or remove documents",
    "pauses": "pause or resume memory",
    "scopes": "join, rename or merge scopes",
    "sharing": "share notes",
    "tidy": "tidy up",
}
_SETTINGS_OF_THE_PERSON = ("author", "chat", "learning", "profile", "scope", "sync")
_PROPOSABLE = {"text", "kind", "forgotten", *LISTS}
_HARMLESS = {"topic", "metadata", "triggers_by"}


def must_be_person(caller: Caller, deed: str) -> None:
    if caller.actor == "agent":
        raise _refusal(deed)


def check_overrides(caller: Caller, overrides: Iterable[str]) -> None:
    """Refuse the settings by which an agent would be someone else, or choose where words go."""
    for override in overrides:
        if override.partition("=")[0].partition(".")[0].strip() in _SETTINGS_OF_THE_PERSON:
            must_be_person(caller, "change a setting")


class Policy:
    """The rules for one caller in one project."""

    def __init__(self, caller: Caller, own_scopes: Callable[[], tuple[str, ...]]) -> None:
        """`own_scopes` returns the project's scope, `global`, and those merged into them."""
        self._caller = caller
        self._own_scopes = own_scopes
        self.restricts = caller.actor == "agent"

    def readable(self, scope_ids: Collection[str] | None = None) -> tuple[str, ...] | None:
        """Return those of these scopes that the caller may read. None stands for every scope."""
        if not self.restricts:
            return None if scope_ids is None else tuple(scope_ids)
        own = self._own_scopes()
        if scope_ids is None:
            return own
        return tuple(id_ for id_ in scope_ids if id_ in own or id_ in map(unreviewed_in, own))

    def may_read(self, scope_id: str) -> bool:
        return bool(self.readable([scope_id]))

    def check_scope(self, scope_id: str) -> None:
        if not self.may_read(scope_id):
            raise NotAllowedError('An agent may use only its own scope and "global".')

    def check_fields(self, fields: Fields) -> None:
        """Refuse the fields that only a person may set on any memory."""
        for name, deed in (("pinned", "pin a memory"), ("guard", "set or lift a guard")):
            if name in fields:
                must_be_person(self._caller, deed)

    def protects(self, memory: Memory) -> bool:
        """Check whether the caller can only propose to change a memory."""
        reaches_every_project = memory.scope_id == GLOBAL and memory.written_by != "agent"
        return self.restricts and (memory.protected or reaches_every_project)

    def must_propose(self, memory: Memory, fields: Fields) -> bool:
        """Check whether a change must wait in the Inbox. One that a candidate cannot hold is refused."""
        self.check_fields(fields)
        if memory.forgotten:
            must_be_person(self._caller, "restore or change a forgotten memory")
        if fields.get("scope") == GLOBAL and memory.written_by != "agent":
            must_be_person(self._caller, "move someone else's note to global")
        weighty = {name for name in fields if name not in _HARMLESS and not name.startswith(f"{TAG}:")}
        if not (weighty and self.protects(memory)):
            return False
        if weighty == {"forgotten"} and _is_plain_fact(memory):
            return False  # "Forget that" must work from inside the agent, and can be undone.
        if refused := weighty - _PROPOSABLE:
            template = "{id} is the user's own rule, so only they can change its {field}."
            raise NotAllowedError(template, id=memory.short_id, field=min(refused))
        return True


class GuardedEngine:
    """Stands for an agent's engine, or one of its services, and lets through what the tables list."""

    def __init__(self, engine: Any, service: str = "") -> None:
        self._engine = engine
        self._service = service

    def __getattr__(self, name: str) -> Any:
        engine, service = self._engine, self._service
        value = getattr(getattr(engine, service) if service else engine, name)
        if name.startswith("_"):
            return value
        table = next(
            (t for t in (ALWAYS, READS, CHANGES, UPKEEP) if name in t.get(service, "").split()), None
        )
        if inspect.ismethod(value):
            return partial(self._call, table, value)
        if table is None and service:
            raise self._refusal()
        return value if table else GuardedEngine(engine, name)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self._engine.close()

    def _call(self, table: Mapping[str, str] | None, method: Any, /, *args: Any, **kwargs: Any) -> Any:
        engine, name = self._engine, method.__name__
        if table is None:
            raise self._refusal()
        if table is UPKEEP:
            system = engine.view(Caller("system", engine.caller.origin))
            return getattr(getattr(system, self._service), name)(*args, **kwargs)
        if table is READS or kwargs.get("preview"):
            self._obey_pause("injection")
        elif table is CHANGES:
            with suppress(StoreUnreachableError):  # A save then waits in the outbox.
                self._obey_pause("capture")
        call = _signature(method.__func__).bind(method.__self__, *args, **kwargs)
        call.apply_defaults()
        self._narrow(call.arguments, reads=table is READS)
        return self._shown(method.__func__(*call.args, **call.kwargs))

    def _obey_pause(self, activity: str) -> None:
        """Refuse during a pause. Agents call unasked, so a pause that left them working would do little."""
        engine = self._engine
        for pause in engine.pauses.in_force(engine.scopes.find().id, engine.caller.session):
            if pause.activity == activity:
                template = (
                    "The user has paused memory, so nothing was read or changed. {pause} Carry on without it."
                )
                raise NotAllowedError(template, pause=pause.sentence)

    def _narrow(self, arguments: dict[str, Any], *, reads: bool) -> None:
        policy: Policy = self._engine.scopes.policy
        if "scope_ids" in arguments:
            arguments["scope_ids"] = policy.readable(arguments["scope_ids"])
        if selection := arguments.get("selection"):
            arguments["selection"] = replace(selection, scope_ids=policy.readable(selection.scope_ids))
        if self._service == "searcher" and "memory_ids" in arguments:  # The catalog looks up all other ids.
            arguments["memory_ids"] = list(
                self._shown(self._engine.catalog.existing(arguments["memory_ids"]))
            )
        named = reads and "memory_id" in arguments and self._engine.catalog.get(arguments["memory_id"])
        if (named and named.forgotten) or (selection and selection.state == "forgotten"):
            raise _refusal("read what is forgotten")
        if "caller" in arguments and arguments["caller"].actor != "agent":
            raise _refusal("act as a person")

    def _shown(self, result: Any) -> Any:
        """Return a result without other projects' items, and without the words of what is forgotten."""
        own = cache(self._engine.scopes.policy.readable)

        def is_readable(item: Any) -> bool:
            scope_id = item.scope.id if isinstance(item, ScopeSummary) else getattr(item, "scope_id", None)
            return not scope_id or scope_id in own()

        if isinstance(result, list):
            return [_without_forgotten_words(item) for item in result if is_readable(item)]
        if isinstance(result, dict):
            return {key: _without_forgotten_words(item) for key, item in result.items() if is_readable(item)}
        if not is_readable(result):
            raise NotFoundError("Nothing in this project has that id.")
        return _without_forgotten_words(result)

    def _refusal(self) -> NotAllowedError:
        return _refusal(_DEEDS.get(self._service, "do that"))


def _is_plain_fact(memory: Memory) -> bool:
    """Check that a project's note is a fact that nobody pinned or gave a trigger."""
    is_aimed = memory.pinned or memory.guard or memory.has_triggers
    return memory.kind == "fact" and memory.scope_id != GLOBAL and not is_aimed


def _without_forgotten_words(item: Any) -> Any:
    return replace(item, text="", title="", cues=()) if isinstance(item, Memory) and item.forgotten else item


def _refusal(deed: str) -> NotAllowedError:
    return NotAllowedError("Only a person can {deed}. Ask the user to do it in vmem-tui.", deed=deed)


@cache
def _signature(function: Any) -> inspect.Signature:
    return inspect.signature(function)
