"""Gives an agent its notes at each moment of a session, and accounts for them."""

from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from vmem.config.layers import Config
from vmem.curation.guards import confirmed_commands
from vmem.errors import StoreBusyError
from vmem.injection.actions import MAX_PATHS, Actions
from vmem.injection.checkout import checkout_at
from vmem.injection.composer import Composer
from vmem.injection.history import followed
from vmem.injection.host_files import loaded_by
from vmem.injection.matcher import Matcher
from vmem.injection.planner import Found, Planner, Verdicts
from vmem.injection.prompts import RESERVE_SECONDS, PromptSearch
from vmem.injection.queue import NextPrompt, primed
from vmem.injection.ranking import triggered_hit
from vmem.model.clock import Deadline, now
from vmem.model.ids import new_id
from vmem.model.injection import AgentAction, Block, Moment, Receipt
from vmem.model.query import Hit
from vmem.model.session import Recap
from vmem.ports.injection import Injector
from vmem.ports.storage import VectorBackend
from vmem.retrieval.decay import Decay
from vmem.retrieval.gate import RelevanceGate
from vmem.retrieval.searcher import Searcher, safe_query
from vmem.retrieval.small_talk import is_courtesy
from vmem.scopes.directory import Scopes, visible_from
from vmem.sessions.ledger import Ledger
from vmem.sessions.pauses import Pauses
from vmem.sessions.recaps import Recaps
from vmem.sessions.sent import Conversation, conversation_key
from vmem.text.cleaning import clean, storable
from vmem.text.terms import count_tokens

_MAX_LINES_HELD_BACK = 30
_COMMAND_SHOWN = 20_000
_NO_DECAY = Decay("none", 1)

Compose = Callable[[Conversation, bool], tuple[Block, Conversation]]
"""Makes a block from what the agent has, and from whether the write lock is held."""


class _Request(Struct, frozen=True):
    receipt: Receipt
    key: str | None
    planner: Planner
    start_budget: int
    limit: int
    """The most that the host takes in one answer."""
    paused: frozenset[str]
    deadline: Deadline


class Context(Struct, frozen=True):
    """No call downloads anything or waits for the write lock.

    `session` is the root session, and `agent` a subagent's id. Within `timeout` seconds, a slow model gives
    way to keywords. `max_tokens` is the host's own cap.
    """

    backend: VectorBackend
    config: Config
    scopes: Scopes
    searcher: Callable[[], Searcher]
    injector: Injector
    pauses: Pauses
    ledger: Ledger
    recaps: Recaps
    author: str
    origin: str

    def start(
        self,
        scope: str | None = None,
        session: str | None = None,
        *,
        agent: str | None = None,
        timeout: float | None = None,
        max_tokens: int | None = None,
        preview: bool = False,
    ) -> Block:
        """Give the first block, unless this agent has it."""
        request = self._request("start", scope, session, agent, timeout, max_tokens)

        def compose(had: Conversation, _locked: bool) -> tuple[Block, Conversation]:
            first = self._first_block(request, had)
            block = self._block(replace(request.receipt, budget=request.start_budget), first, None)
            return replace(block, first=not had.started), replace(had, sent=first.sent, started=True)

        return compose(Conversation(), False)[0] if preview else self._send(request, compose)

    def deliver(
        self,
        prompt: str,
        scope: str | None = None,
        session: str | None = None,
        *,
        agent: str | None = None,
        timeout: float | None = None,
        max_tokens: int | None = None,
        by_meaning: bool = True,
    ) -> Block:
        """Give the notes for a prompt, after the first block if this agent lacks it."""
        request = self._request("prompt", scope, session, agent, timeout, max_tokens, safe_query(prompt))
        return self._send(
            request, None if "injection" in request.paused else self._for_prompt(request, by_meaning)
        )

    def preview(self, prompt: str, scope: str | None = None, *, timeout: float | None = None) -> Block:
        """Return what a new session would get, pauses aside. It leaves no receipt and counts as no use."""
        allowed = None if timeout is None else timeout + RESERVE_SECONDS
        request = self._request("prompt", scope, None, None, allowed, None, safe_query(prompt))
        return self._for_prompt(request)(Conversation(), False)[0]

    def for_action(
        self,
        action: AgentAction,
        scope: str | None = None,
        session: str | None = None,
        *,
        agent: str | None = None,
        timeout: float | None = None,
        max_tokens: int | None = None,
        preview: bool = False,
    ) -> Block:
        """Give the notes that a read, an edit or a command triggers. It needs no model.

        Agents act all the time, so a call that sends nothing writes nothing, not even a receipt.
        """
        request = self._request(action.moment, scope, session, agent, timeout, max_tokens)
        files = action.files[:MAX_PATHS]
        action = replace(
            action,
            files=tuple(dict.fromkeys(request.planner.checkout.relative(files))),
            command=clean(action.command),
            output=storable(action.output),
        )
        verdicts = self._actions(request).at_action(action, self.ledger.conversation(request.key))
        if all(reason for _, reason in verdicts) and not preview:
            return Block("", (), replace(request.receipt, paused="injection" in request.paused))
        request = _describing(request, action)
        compose = self._for_verdicts(request, verdicts)
        return compose(Conversation(), False)[0] if preview else self._send(request, compose)

    def guard(
        self,
        command: str,
        scope: str | None = None,
        session: str | None = None,
        *,
        agent: str | None = None,
        timeout: float | None = None,
        max_tokens: int | None = None,
    ) -> Block:
        """Return the reason to refuse a command, once for each guard. An empty block lets it run."""
        request, command = self._request("guard", scope, session, agent, timeout, max_tokens), clean(command)
        guards = [
            triggered_hit(match, trigger)
            for match in Matcher(self.backend, request.planner.scope_ids).at_command(command)
            for trigger in match.triggers
            if trigger.pattern in confirmed_commands(self.backend, match.memory)
        ]
        # Without a session, nothing could let the retry pass.
        refused = self.ledger.conversation(request.key).refused if guards else ()
        if request.key is None or all(hit.memory.id in refused for hit in guards):
            return Block("", (), request.receipt)
        request = _describing(request, AgentAction(command=command))

        def compose(had: Conversation, _locked: bool) -> tuple[Block, Conversation]:
            due = {hit.memory.id: hit for hit in guards if hit.memory.id not in had.refused}
            lacking = {id_: sent for id_, sent in had.sent.items() if id_ not in due}
            composer = request.planner.action(
                request.receipt.budget, lacking, [(hit, None) for hit in due.values()]
            )
            after = replace(had, sent={**had.sent, **composer.sent}, refused=(*had.refused, *due))
            return self._block(request.receipt, None, composer), after

        return self._send(request, compose)

    def prime(self, name: str, hits: Sequence[Hit], scope: str | None, session: str | None) -> Block:
        """Give a session as much of a collection as fits, at once."""
        request = self._request(
            "collection", scope, session, None, None, None, safe_query(f"Collection: {name}")
        )
        return self._send(request, self._for_verdicts(request, [(primed(hit, name), None) for hit in hits]))

    def prime_next(self, name: str, hits: Sequence[Hit], scope: str | None) -> None:
        """Give a collection with the scope's next prompt, in whichever session that is."""
        NextPrompt(self.backend, self.recaps).prime(self.scopes.find(scope).id, name, hits)

    def resume_next(self, snapshot: Recap, scope: str | None) -> None:
        """Give the whole snapshot with the scope's next prompt."""
        NextPrompt(self.backend, self.recaps).resume(self.scopes.find(scope).id, snapshot)

    def reset(self, session: str, *, agent: str | None = None, timeout: float | None = None) -> None:
        """Note that a compaction took the agent's notes, so that they are sent again."""
        self._rewrite(session, agent, lambda had: Conversation(refused=had.refused, task=had.task))

    def follow(self, session: str, blocks: Sequence[str], *, agent: str | None = None) -> None:
        """Count as sent just what these blocks hold: those that an undo, a rewind or a fork has left."""
        self._rewrite(session, agent, lambda had: followed(self.backend, had, blocks))

    def _rewrite(
        self, session: str, agent: str | None, change: Callable[[Conversation], Conversation]
    ) -> None:
        key = conversation_key(clean(session), agent and clean(agent))
        if change(had := self.ledger.conversation(key)) != had:
            with self.ledger.writing() as locked:
                self.ledger.record(locked, key, change(self.ledger.conversation(key)), None)

    def _request(
        self,
        moment: Moment,
        scope: str | None,
        session: str | None,
        agent: str | None,
        timeout: float | None,
        max_tokens: int | None,
        prompt: str = "",
    ) -> _Request:
        deadline, settings = Deadline.after(timeout), self.config.settings
        found, root = self.scopes.find(scope), self.scopes.project_root()
        session, agent = (clean(given or "") or None for given in (session, agent))
        budget, start = settings.injection.budget_tokens, settings.injection.start_tokens
        start = 2 * budget if start is None else start
        limit = max_tokens or start + budget
        receipt = Receipt(
            new_id(), now(), found.id, found.name, session, self.origin, prompt, 0, min(budget, limit)
        )
        return _Request(
            replace(receipt, moment=moment, agent=agent),
            conversation_key(session, agent) if session else None,
            Planner(
                self.backend,
                self.injector,
                visible_from(found.id),
                self.author,
                checkout_at(root),
                settings.knowledge.budget_share,
                loaded_by(self.origin, root),
            ),
            min(start, limit) if getattr(self.injector, "sends_first_block", True) else 0,
            limit,
            frozenset(pause.activity for pause in self.pauses.in_force(found.id, session)),
            deadline,
        )

    def _actions(self, request: _Request) -> Actions:
        matcher, shift = (
            Matcher(self.backend, request.planner.scope_ids),
            RelevanceGate(self.config.settings.injection.gate).shift,
        )
        return Actions(matcher, request.planner.checkout, self.config.folder, shift, request.planner.host_has)

    def _first_block(self, request: _Request, had: Conversation, reserved: int = 0) -> Composer:
        budget = 0 if had.started else min(request.start_budget, request.limit - reserved)
        return request.planner.first_block(budget, had.sent, rules_only=bool(request.receipt.agent))

    def _for_prompt(self, request: _Request, by_meaning: bool = True) -> Compose:
        receipt, had = request.receipt, self.ledger.conversation(request.key)
        prompt, main = receipt.prompt, None if receipt.agent else receipt.session
        search = PromptSearch(self.searcher, self.recaps)
        run = search.run if by_meaning else search.by_keywords
        if not by_meaning and request.start_budget and not had.started:
            request.planner.lineup()  # The rules come first, so the search may use all the time that is left.
        searched = run(prompt, request.planner.scope_ids, main, had, request.deadline)
        orient = not (had.oriented or is_courtesy(prompt))
        recaps = self.recaps.pointers(receipt.scope_id, main) if main and orient else ()

        def compose(had: Conversation, locked: bool) -> tuple[Block, Conversation]:
            first = self._first_block(request, had, reserved=min(receipt.budget, request.limit // 3))
            after = replace(had, sent=first.sent, started=True, prompted=True, task=searched.task)
            found = Found(searched.hits, self._actions(request).at_prompt(prompt, after), recaps)
            if main and locked:
                waiting = NextPrompt(self.backend, self.recaps)
                found = replace(
                    found,
                    primed=waiting.take_primed(receipt.scope_id),
                    resumed=waiting.take_resumed(receipt.scope_id),
                )
            budget = min(receipt.budget, request.limit - first.spent)
            rest = request.planner.prompt(budget, first.sent, found)
            shown = replace(receipt, keyword_only=searched.keyword_only, budget=budget + first.spent)
            block = replace(self._block(shown, first, rest), first=bool(receipt.session) and not had.prompted)
            return block, replace(after, sent=rest.sent, oriented=had.oriented or orient)

        return compose

    def _for_verdicts(self, request: _Request, verdicts: Verdicts) -> Compose:
        def compose(had: Conversation, _locked: bool) -> tuple[Block, Conversation]:
            composer = request.planner.action(request.receipt.budget, had.sent, verdicts)
            return self._block(request.receipt, None, composer), replace(had, sent=composer.sent)

        return compose

    def _send(self, request: _Request, compose: Compose | None) -> Block:
        """Compose a block from the latest state, and record it. Only a prompt always leaves a receipt."""
        is_prompt = request.receipt.moment == "prompt"
        block = Block("", (), replace(request.receipt, paused=True))
        if "injection" in request.paused and not is_prompt:
            return block
        may_start = compose and request.start_budget and request.receipt.moment in ("start", "prompt")
        if may_start and not self.ledger.conversation(request.key).started:
            request.planner.lineup()  # It can take a while, so it is worked out before the lock is taken.
        with self.ledger.writing() as locked:
            after = had = self.ledger.conversation(request.key)
            if compose:
                block, after = compose(had, locked)
            if request.deadline.passed():
                # Rolled back, so that no receipt claims what the host has stopped waiting for.
                raise StoreBusyError("vmem missed its deadline, so the agent went on without notes.")
            # Someone who paused vmem does not expect it to keep their prompts.
            receipt = replace(block.receipt, prompt="", action=None) if request.paused else block.receipt
            if block.text or is_prompt or (request.key and after != had):
                self.ledger.record(locked, request.key, after, receipt if block.text or is_prompt else None)
        return block

    def _block(self, receipt: Receipt, first: Composer | None, rest: Composer | None) -> Block:
        retrieval = self.config.settings.retrieval
        opening, opening_lines = first.finish(_NO_DECAY) if first else ((), ())
        hits, lines = rest.finish(Decay(retrieval.decay, retrieval.half_life_days)) if rest else ((), ())
        every = [*(replace(line, first=True) for line in opening_lines), *lines]
        sent = {line.memory_id: line for line in every if line.tier}
        held = list(
            {line.memory_id: line for line in (*lines, *opening_lines) if line.memory_id not in sent}.values()
        )
        listed = (*sent.values(), *held[:_MAX_LINES_HELD_BACK])
        receipt = replace(receipt, lines=listed, unlisted=len(held[_MAX_LINES_HELD_BACK:]))
        return Block(text := receipt.text, (*opening, *hits), replace(receipt, tokens=count_tokens(text)))


def _describing(request: _Request, action: AgentAction) -> _Request:
    """Put the action in the receipt, redacted, and without its output."""
    command = safe_query(action.command[:_COMMAND_SHOWN])
    files = tuple(map(safe_query, action.files))
    shown = replace(action, files=files, command=command, output="")
    return replace(
        request, receipt=replace(request.receipt, action=shown, prompt=command or ", ".join(files))
    )
