"""The first run: a checklist that connects agents, borrows a model, and brings in what already exists."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from vmem.hosts import registry
from vmem.hosts.registry import Agent
from vmem_tui.dialogs.menu import Choice, Menu
from vmem_tui.dialogs.question import confirm
from vmem_tui.flows.backfill import backfill
from vmem_tui.flows.lending import ask_to_lend
from vmem_tui.language import tr, trn
from vmem_tui.language.engine_words import translated
from vmem_tui.widgets.reader import BLANK, Block
from vmem_tui.widgets.text import muted, plain
from vmem_tui.workbench import Workbench


@dataclass
class Checklist:
    """Opens again after each step, on the first that is neither done nor passed over."""

    workbench: Workbench
    _tried: set[str] = field(default_factory=set)

    def open(self) -> None:
        if self.workbench.demo:
            self.workbench.toast(tr("The demo does not touch your own agents."), "warning")
        else:
            self.workbench.calls.read(Checklist, lambda: list(self._steps()), self._show, hold_keys=True)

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

        question = [
            plain(tr("{host} is connected. Take vmem out of it? Your memories stay.", host=agent.title))
        ]
        uninstall = partial(self.workbench.act, work, str, finished=self.open)
        confirm(self.workbench, agent.title, question, tr("disconnect"), uninstall, self.open)

    def _explain(self, advice: str) -> None:
        self.workbench.toast(advice, "warning")
        self.open()

    def _review_rule_files(self) -> None:
        self.workbench.review(str(self.workbench.engine.scopes.project_root()), then=self.open)


def _from_home(path: Path) -> str:
    return str(Path("~", path.relative_to(Path.home())) if path.is_relative_to(Path.home()) else path)
