"""Gives an agent its notes at each moment of a session, and accounts for them.

Each turn goes the same way: find what bears on it, plan the block, and commit it with its receipt.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import timedelta
from functools import cached_property
from pathlib import Path, PurePath
from typing import TypedDict, Unpack

from msgspec import Struct
from msgspec.structs import replace

from vmem.config.adapters import load_adapter
from vmem.config.layers import Config
from vmem.curation.guards import confirmed_commands
from vmem.errors import StoreBusyError
from vmem.injection.checkout import checkout_at
from vmem.injection.host_files import HostFiles
from vmem.injection.matcher import MAX_PATHS, Matcher, without_colours
from vmem.injection.planner import Findings, PlannedBlock, Planner
from vmem.injection.prompts import RESERVE_SECONDS, NextPrompt, PromptSearch, primed
from vmem.injection.ranking import triggered_hit
from vmem.injection.render import conversation_from
from vmem.journal.reindex import NOTICE_OWED
from vmem.model.clock import Deadline, now
from vmem.model.ids import digest, new_id
from vmem.model.injection import AgentAction, Block, Moment, Receipt, Turn
from vmem.model.query import Hit
from vmem.model.session import Pointer, Recap
from vmem.ports.injection import Injector
from vmem.ports.storage import VectorBackend
from vmem.retrieval.gate import asks_to_go_on, is_courtesy
from vmem.retrieval.searcher import Searcher, safe_query
from vmem.scopes.directory import Scopes, visible_from
from vmem.sessions.hidden import MARK, hidden_in
from vmem.sessions.ledger import Ledger
from vmem.sessions.pauses import Pauses
from vmem.sessions.recaps import Recaps
from vmem.sessions.sent import Conversation, conversation_key
from vmem.sessions.trails import Trail
from vmem.text.cleaning import clean, storable
from vmem.text.secrets import redact

_COMMAND_SHOWN = 20_000
_MOST_POINTERS = 4
_LONGEST_ERROR = 300
_ERROR_WORD = re.compile(r"(?i)err(?:or|!)|exception|fatal|panic|denied|refused|not found|错误|失败")


class TurnOptions(TypedDict, total=False):
    agent: str | None
    """A subagent's id. The session is then that of the main agent."""
    timeout: float | None
    """Within this many seconds, a slow model gives way to keywords."""
    max_tokens: int | None
    """The host's own cap."""
    preview: bool
    """Record nothing, and ignore pauses."""
    host: str
    """Preview what this host would get."""


class Context(Struct, frozen=True):
    """The public face of delivery. No call downloads anything or waits for the write lock."""

    backend: VectorBackend
    config: Config
    scopes: Scopes
    searcher: Callable[[], Searcher]
    injector: Injector
    pauses: Pauses
    ledger: Ledger
    recaps: Recaps
    find_pointer: Callable[[str, str, str | None], Pointer | None]
    """Given a prompt, its scope and its session, returns the past session that it clearly matches."""
    author: str
    origin: str

    def at(self, turn: Turn) -> "Delivery":
        return Delivery(self, turn)

    def start(
        self, scope: str | None = None, session: str | None = None, **options: Unpack[TurnOptions]
    ) -> Block:
        """Give the first block, unless this agent has it."""
        return self.at(_turn(scope, session, options)).start()

    def deliver(
        self,
        prompt: str,
        scope: str | None = None,
        session: str | None = None,
        *,
        by_meaning: bool = True,
        **options: Unpack[TurnOptions],
    ) -> Block:
        """Give the notes for a prompt, after the first block if this agent lacks it."""
        return self.at(_turn(scope, session, options)).prompt(prompt, by_meaning=by_meaning)

    def preview(
        self, prompt: str, scope: str | None = None, *, timeout: float | None = None, host: str = ""
    ) -> Block:
        """Return what a new session would get, pauses aside. It leaves no receipt and counts as no use."""
        allowed = None if timeout is None else timeout + RESERVE_SECONDS
        return self.deliver(prompt, scope, timeout=allowed, preview=True, host=host)

    def for_action(
        self,
        action: AgentAction,
        scope: str | None = None,
        session: str | None = None,
        **options: Unpack[TurnOptions],
    ) -> Block:
        """Give the notes that a read, an edit or a command triggers. It needs no model."""
        return self.at(_turn(scope, session, options)).action(action)

    def guard(
        self,
        command: str,
        scope: str | None = None,
        session: str | None = None,
        **options: Unpack[TurnOptions],
    ) -> Block:
        """Return the reason to refuse a command, once for each guard. An empty block lets it run."""
        return self.at(_turn(scope, session, options)).guard(command)

    def reset(self, session: str, **options: Unpack[TurnOptions]) -> None:
        """Note that a compaction took the agent's notes, so that they are sent again and guards act again."""
        self.at(_turn(None, session, options)).reset()

    def follow(self, session: str, blocks: Sequence[str], **options: Unpack[TurnOptions]) -> None:
        """Count as sent just what these blocks hold: those that an undo, a rewind or a fork has left."""
        self.at(_turn(None, session, options)).follow(blocks)

    def recent_actions(self, session: str) -> list[Receipt]:
        """Return a session's last few actions, newest first, also those that were sent nothing."""
        return self.ledger.trails.actions(session)

    def prime(self, name: str, hits: Sequence[Hit], scope: str | None, session: str | None) -> Block:
        """Give a session as much of a collection as fits, at once."""
        return self.at(Turn(scope, session)).collection(name, hits)

    def prime_next(self, name: str, hits: Sequence[Hit], scope: str | None) -> None:
        """Give a collection with the scope's next prompt, in whichever session that is."""
        NextPrompt(self.backend, self.recaps).prime(self.scopes.find(scope).id, name, hits)

    def resume_next(self, snapshot: Recap, scope: str | None) -> None:
        """Give the whole snapshot with the scope's next prompt."""
        NextPrompt(self.backend, self.recaps).resume(self.scopes.find(scope).id, snapshot)

    def take_upgrade_notice(self, host: str) -> bool:
        """Return True if the person has yet to hear that agents are now given unreviewed notes.

        For a month, each host says it once: the first may be a script, or have no line to show it on.
        """
        owed = self.config.settings.learning.use_unreviewed and self.backend.local.get(*NOTICE_OWED)
        if owed and host not in (told := [] if owed is True else owed):
            with suppress(StoreBusyError), self.backend.transaction(wait=0.05):
                self.backend.local.put(*NOTICE_OWED, [*told, host], now() + timedelta(days=30), about=())
            return True
        return False


class Delivery:
    """One turn's way from what happened to the block that answers it."""

    def __init__(self, context: Context, turn: Turn) -> None:
        session, agent = (clean(given or "") or None for given in (turn.session, turn.agent))
        self._context = context
        began_in = turn.began_in or context.config.folder
        self._turn = turn = replace(turn, session=session, agent=agent, began_in=began_in)
        self._key = conversation_key(session, agent) if session else None
        self._scope, root = context.scopes.find_with_root(turn.scope)
        self._scope_ids = visible_from(
            self._scope.id, unreviewed=context.config.settings.learning.use_unreviewed
        )
        self._checkout = checkout_at(root)
        folder = str(Path(context.config.folder, clean(turn.folder)))
        self._matcher = Matcher(context.backend, self._scope_ids, self._checkout, folder)
        self._host_files = HostFiles(turn.host or context.origin, root, turn, lambda: self._trail)
        self._planner = Planner(
            context.backend,
            context.injector,
            context.config.settings,
            self._scope_ids,
            context.author,
            self._checkout,
            self._host_files.has,
            turn.max_tokens,
        )
        pauses = () if turn.preview else context.pauses.in_force(self._scope.id, session)
        self._paused = {pause.activity for pause in pauses}
        # Someone who paused vmem, or keeps no sessions, does not expect it to keep their prompts.
        self._keeps_words = not self._paused and context.config.settings.learning.keep_sessions_days > 0

    def start(self) -> Block:
        return self._send(self._receipt("start"), Findings())

    def prompt(self, text: str, *, by_meaning: bool = True) -> Block:
        context, turn, receipt = self._context, self._turn, self._receipt("prompt", text)
        if receipt.paused:
            return self._send(receipt, Findings())
        had, main = self._had, None if turn.agent else turn.session
        if not (by_meaning or had.started):
            self._planner.lineup()  # The rules come first, so the search may use all the time that is left.
        search = PromptSearch(context.searcher, context.recaps, self._scope_ids, main, had)
        found = (search.run if by_meaning else search.by_keywords)(receipt.prompt, turn.deadline)
        points = context.config.settings.learning.use_unreviewed and len(had.pointed) < _MOST_POINTERS
        found = replace(
            found,
            matches=self._matcher.at_prompt(receipt.prompt),
            recaps=self._left_off(receipt.prompt, main, had) if main else (),
            orients=not is_courtesy(receipt.prompt),
            pointer=context.find_pointer(receipt.prompt, self._scope.id, turn.session) if points else None,
        )
        return self._send(receipt, found)

    def action(self, action: AgentAction) -> Block:
        """Agents act all the time, so an action that is sent nothing writes nothing to the store."""
        action = replace(
            action,
            files=tuple(dict.fromkeys(self._checkout.relative(action.files[:MAX_PATHS]))),
            command=clean(action.command),
            output=storable(action.output),
        )
        named, receipt = self._matcher.named_files(action.command), self._receipt(action.moment)
        # The trail is a file, so a path that holds a secret stays out of it.
        met = [(path, how) for path, how in self._host_files.met_in(action, named) if redact(path) == path]
        trail = self._trail.after(self._checkout.root, met)
        if self._keeps_words and self._key:
            step = self._describing(receipt, action, _error_lines(action.output) if action.failed else "")
            trail = replace(trail, actions=(step, *trail.actions))
        self._leave(trail)
        matches = self._matcher.at_action(action, named, trail.within(self._checkout.root))
        return self._send(receipt, Findings(matches=matches), action)

    def guard(self, command: str) -> Block:
        command = clean(command)
        guards = [
            triggered_hit(match, trigger)
            for match in self._matcher.at_command(command)
            for trigger in match.triggers
            # Without a session, nothing could let the retry pass.
            if self._key and trigger.pattern in confirmed_commands(self._context.backend, match.memory)
        ]
        found = Findings(guards=guards, line=digest(command)[:6])  # Too short to give away a password.
        return self._send(self._receipt("guard"), found, AgentAction(command=command))

    def inner_repositories(self, action: AgentAction, *, has_run: bool) -> list[PurePath]:
        """Return the repositories below the project's folder that an action works in."""
        places = self._matcher.places(replace(action, command=clean(action.command)), has_run=has_run)
        return [] if "injection" in self._paused else self._checkout.inner_repositories(places)

    def collection(self, name: str, hits: Sequence[Hit]) -> Block:
        found = Findings(primed=[primed(hit, name) for hit in hits])
        return self._send(self._receipt("collection", f"Collection: {name}"), found)

    def reset(self) -> None:
        self._rewrite(lambda had: Conversation(task=had.task, words=had.words))
        self._leave(replace(self._trail, files={}))

    def follow(self, blocks: Sequence[str]) -> None:
        self._rewrite(lambda had: conversation_from(blocks, had, self._context.backend))

    def _left_off(self, prompt: str, session: str, had: Conversation) -> list[Recap]:
        """Return the latest snapshot at the first prompt, and the latest summary if it asks to go on."""
        goes_on = asks_to_go_on(prompt)
        if not goes_on and (had.oriented or is_courtesy(prompt)):
            return []
        return [
            r
            for r in self._context.recaps.pointers(self._scope.id, session)
            if goes_on or r.kind == "snapshot"
        ]

    def _safe(self, text: str) -> str:
        """Redact text for a receipt, also of what its session hid earlier and of what is purged."""
        if not text:
            return text
        backend = self._context.backend
        shown = hidden_in(backend, self._turn.session or "").strike(safe_query(text), MARK)
        return backend.purged.texts().strike(shown)  # A receipt may wait in a file, outside the store.

    def _describing(self, receipt: Receipt, action: AgentAction, output: str = "") -> Receipt:
        """Put the action in the receipt, redacted, and with only this much of its output."""
        command, files = self._safe(action.command[:_COMMAND_SHOWN]), tuple(map(self._safe, action.files))
        shown = replace(action, files=files, command=command, output=self._safe(output))
        return replace(receipt, action=shown, prompt=command or ", ".join(files))

    @cached_property
    def _trail(self) -> Trail:
        session = self._turn.session
        return self._context.ledger.trails.load(session, self._turn.agent) if session else Trail()

    @cached_property
    def _had(self) -> Conversation:
        """What the agent had been told as this turn began. The commit checks that it still holds."""
        return self._context.ledger.conversation(self._key)

    def _receipt(self, moment: Moment, prompt: str = "") -> Receipt:
        """Start a receipt, which the plan completes."""
        return Receipt(
            new_id(),
            now(),
            self._scope.id,
            self._scope.name,
            self._turn.session,
            self._context.origin,
            self._safe(prompt),
            tokens=0,
            budget=self._planner.budget,
            paused="injection" in self._paused,
            moment=moment,
            agent=self._turn.agent,
        )

    def _send(self, receipt: Receipt, found: Findings, action: AgentAction | None = None) -> Block:
        """Plan a block and commit it. Planning can be slow, so it is done before the lock is taken."""
        ledger, is_prompt = self._context.ledger, receipt.moment == "prompt"
        if action and not (found.matches or found.guards or self._turn.preview):
            return Block("", (), receipt)
        plan = self._planner.plan(receipt, had := self._had, found)
        if not (plan.block.text or is_prompt or self._turn.preview or (self._key and plan.after != had)):
            return plan.block
        if action:
            plan = replace(
                plan, block=replace(plan.block, receipt=self._describing(plan.block.receipt, action))
            )
            receipt = self._describing(receipt, action)
        if self._turn.preview:
            return plan.block
        with ledger.writing() as locked:
            latest, with_queued = ledger.conversation(self._key), self._with_queued(receipt, found, locked)
            if latest != had or with_queued is not found:  # Another hook, or the person, came in between.
                plan = self._planner.plan(receipt, latest, with_queued)
            self._commit(plan, latest, locked)
        return plan.block

    def _with_queued(self, receipt: Receipt, found: Findings, locked: bool) -> Findings:
        """Add what the person queued for the main agent's next prompt. Taking it needs the write lock."""
        if not (locked and receipt.moment == "prompt" and receipt.session) or receipt.agent or receipt.paused:
            return found
        queue = NextPrompt(self._context.backend, self._context.recaps)
        hits, snapshots = queue.take_primed(self._scope.id), queue.take_resumed(self._scope.id)
        return replace(found, primed=hits, resumed=snapshots) if hits or snapshots else found

    def _commit(self, plan: PlannedBlock, had: Conversation, locked: bool) -> None:
        if self._turn.deadline.passed():
            # Rolled back, so that no receipt claims what the host has stopped waiting for.
            raise StoreBusyError("vmem missed its deadline, so the agent went on without notes.")
        receipt, after = plan.block.receipt, plan.after
        if not self._keeps_words:
            receipt, after = replace(receipt, prompt="", action=None), replace(after, words=())
        kept = receipt if plan.block.text or receipt.moment == "prompt" else None
        if kept or after != had:
            self._context.ledger.record(locked, self._key, after, kept)

    def _leave(self, trail: Trail) -> None:
        if self._turn.session and not self._turn.preview and trail != self._trail:
            self._context.ledger.trails.save(self._turn.session, self._turn.agent, trail)
        self._trail = trail

    def _rewrite(self, change: Callable[[Conversation], Conversation]) -> None:
        ledger = self._context.ledger
        if self._key and change(had := ledger.conversation(self._key)) != had:
            with ledger.writing() as locked:
                ledger.record(locked, self._key, change(ledger.conversation(self._key)), None)


def _turn(scope: str | None, session: str | None, options: TurnOptions) -> Turn:
    if unknown := options.keys() - TurnOptions.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    if host := options.get("host", ""):
        load_adapter("host", host)  # It refuses an unknown name.
    deadline, preview = Deadline.after(options.get("timeout")), options.get("preview", False) or bool(host)
    return Turn(
        scope, session, options.get("agent"), deadline, options.get("max_tokens"), preview=preview, host=host
    )


def _error_lines(output: str) -> str:
    """Return the lines at the end of a failure's output that could serve as a trigger."""
    ending = map(str.strip, without_colours(output[-_COMMAND_SHOWN:]).splitlines())
    lines = [line for line in ending if 0 < len(line) <= _LONGEST_ERROR and "exit code" not in line.lower()]
    return "\n".join([line for line in lines if _ERROR_WORD.search(line)][-3:] or lines[-1:])
