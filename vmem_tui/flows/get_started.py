"""The first run: connects agents, borrows a model, and brings in rule files and past sessions."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from vmem.chat.consent import ConsentOffer, lenders
from vmem.hosts import registry
from vmem.hosts.registry import Agent
from vmem.model.session import Captured
from vmem_tui import keys
from vmem_tui.dialogs.dialog import Question, confirm
from vmem_tui.dialogs.menu import Choice, Menu
from vmem_tui.language import tr, translated, trn
from vmem_tui.runtime.calls import Cancelled, RunningJob
from vmem_tui.widgets.reader import BLANK, Block
from vmem_tui.widgets.text import muted, plain
from vmem_tui.workbench import Workbench


def backfill(workbench: Workbench) -> None:
    if workbench.demo:
        workbench.warn(tr("The demo does not read your own sessions."))
        return

    def work(job: RunningJob) -> Captured:
        captured = workbench.engine.learner.backfill(None, job.report, job.should_stop)
        if job.should_stop():
            raise Cancelled
        return captured

    workbench.run_job(
        tr("Looking for past sessions"), work, lambda found: " ".join(_outcome(workbench, found))
    )


def _outcome(workbench: Workbench, captured: Captured) -> Iterator[str]:
    if not (captured.sessions or captured.skipped or captured.paused):
        yield tr("No unread session of this project was found.")
        return
    yield trn("Read {count} session.", "Read {count} sessions.", captured.sessions)
    if captured.candidates:
        yield trn(
            "{count} candidate waits in the Inbox ({key}).",
            "{count} candidates wait in the Inbox ({key}).",
            len(captured.candidates),
            key=workbench.key(keys.INBOX_TAB),
        )
    elif not captured.waiting:
        yield tr("Nothing new was worth proposing.")
    if captured.waiting:
        yield tr("Sessions that wait for the model to read them: {count}.", count=captured.waiting)
    if paused := captured.paused:
        yield trn("Capture is paused for {count} session.", "Capture is paused for {count} sessions.", paused)
    if captured.skipped:
        yield trn(
            "{count} part could not be read: {first}",
            "{count} parts could not be read. The first: {first}",
            len(captured.skipped),
            first=translated(captured.skipped[0]),
        )


def choose_lender(workbench: Workbench) -> None:
    if workbench.demo:
        workbench.warn(tr("The demo does not touch your own agents."))
        return
    engine = workbench.engine

    def read() -> tuple[list[ConsentOffer], list[ConsentOffer]]:
        return engine.chat_models.offers(), [engine.consents.offer(host) for host in lenders()]

    def choose(found: tuple[list[ConsentOffer], list[ConsentOffer]]) -> None:
        waiting, every = found
        if len(waiting) == 1:
            ask_to_lend(workbench, waiting[0])
            return
        answers = {True: tr("lent"), False: tr("not lent"), None: tr("not asked yet")}
        choices = [
            Choice(each.title, partial(ask_to_lend, workbench, each), answers[each.answer])
            for each in sorted(every, key=lambda each: each not in waiting)
        ]
        Menu(workbench, tr("Whose model?"), choices).open()

    workbench.fetch(read, choose)


def ask_to_lend(workbench: Workbench, offer: ConsentOffer, then: Callable[[], None] = lambda: None) -> None:
    """Record a yes or a no. Escape leaves the question open."""

    def answered(yes: bool | None) -> None:
        if yes is None:
            then()
            return
        name = offer.title
        lent = tr("vmem will use {host}'s model. Health shows what it spends.", host=name)
        outcome = lent if yes else tr("vmem will not use {host}'s model.", host=name)
        workbench.act(lambda: workbench.engine.consents.record(offer.host, yes), outcome, finished=then)

    question, terms, sends, costs = map(translated, (offer.question, offer.terms, offer.sends, offer.costs))
    blocks = [plain(question, "bold"), BLANK, plain(terms), BLANK, plain(sends), BLANK, plain(costs)]
    workbench.app.push_screen(
        Question(workbench, tr("Lend a model"), blocks, tr("lend it"), refusal=tr("do not")), answered
    )


@dataclass
class Checklist:
    """Opens again after each step, on the first that is neither done nor passed over."""

    workbench: Workbench
    _tried: set[str] = field(default_factory=set)

    def open(self) -> None:
        if self.workbench.demo:
            self.workbench.warn(tr("The demo does not touch your own agents."))
        else:
            self.workbench.fetch(lambda: list(self._steps()), self._show)

    def _show(self, steps: list[Choice]) -> None:
        first = next((step for step in steps if not step.ticked and step.id not in self._tried), steps[-1])
        Menu(self.workbench, tr("Get started"), steps, start_on=first, ticks=True).open()

    def _steps(self) -> Iterator[Choice]:
        engine, found = self.workbench.engine, [agent for agent in registry.agents() if agent.found]
        for agent in found:
            change = partial(self._disconnect if agent.installed else self._connect, agent)
            note = agent.problem or ("" if agent.gets_notes else tr("tools only"))
            yield self._step(tr("Connect {host}", host=agent.title), change, note, agent.installed)
        if not found:
            advice = tr("Install a coding agent first. `vmem install --help` lists those that vmem knows.")
            yield self._step(tr("Connect an agent"), partial(self._explain, advice), tr("none was found"))
        for agent in found:
            if agent.installed and agent.lends_model:
                offer = engine.consents.offer(agent.name)
                ask = partial(ask_to_lend, self.workbench, offer, self.open)
                label, declined = tr("Lend {host}'s model", host=agent.title), offer.answer is False
                self._tried |= {label} if declined else set()
                yield self._step(label, ask, tr("not lent") if declined else "", bool(offer.answer))
        if files := engine.followed_files.on_offer():
            label = trn("Import {count} rule file", "Import {count} rule files", len(files))
            yield self._step(label, self._review_rule_files, ", ".join(files[:5]))
        yield self._step(tr("Read this project's past sessions"), partial(backfill, self.workbench))

    def _step(self, label: str, run: Callable[[], object], note: str = "", done: bool = False) -> Choice:
        def start() -> None:
            self._tried.add(label)
            run()

        return Choice(label, start, note, done)

    def _connect(self, agent: Agent) -> None:
        def describe(connected: Agent) -> str:
            return f"{tr('Connected {host}.', host=agent.title)} {translated(connected.next_step)}"

        blocks: list[Block] = [plain(tr("vmem adds itself to these, and keeps what else they hold:")), BLANK]
        blocks += [muted(_from_home(path)) for path in agent.paths]
        install = partial(
            self.workbench.act, partial(registry.install, agent.name), describe, finished=self.open
        )
        confirm(
            self.workbench, tr("Connect {host}", host=agent.title), blocks, tr("connect"), install, self.open
        )

    def _disconnect(self, agent: Agent) -> None:
        def work() -> str:
            registry.uninstall(agent.name)
            self.workbench.engine.consents.forget(agent.name)
            return tr("Disconnected {host}.", host=agent.title)

        question = tr("{host} is connected. Take vmem out of it? Your memories stay.", host=agent.title)
        uninstall = partial(self.workbench.act, work, str, finished=self.open)
        confirm(self.workbench, agent.title, [plain(question)], tr("disconnect"), uninstall, self.open)

    def _explain(self, advice: str) -> None:
        self.workbench.warn(advice)
        self.open()

    def _review_rule_files(self) -> None:
        self.workbench.review(str(self.workbench.engine.scopes.project_root()), then=self.open)


def _from_home(path: Path) -> str:
    return str(Path("~", path.relative_to(Path.home())) if path.is_relative_to(Path.home()) else path)
