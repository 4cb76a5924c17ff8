"""Asks whether vmem may use an agent's model."""

from collections.abc import Callable
from functools import partial

from vmem.chat.consent import LENDERS, Offer
from vmem_tui.dialogs.menu import Choice, Menu
from vmem_tui.dialogs.question import Question
from vmem_tui.language import tr
from vmem_tui.language.engine_words import translated
from vmem_tui.widgets.reader import BLANK
from vmem_tui.widgets.text import plain
from vmem_tui.workbench import Workbench


def choose_lender(workbench: Workbench) -> None:
    if workbench.demo:
        workbench.toast(tr("The demo does not touch your own agents."), "warning")
        return
    engine = workbench.engine

    def read() -> tuple[list[Offer], list[Offer]]:
        return engine.chat_models.offers(), [engine.consents.offer(host) for host in LENDERS]

    def choose(found: tuple[list[Offer], list[Offer]]) -> None:
        waiting, every = found
        if len(waiting) == 1:
            ask_to_lend(workbench, waiting[0])
            return
        answers = {True: tr("lent"), False: tr("not lent"), None: tr("not asked yet")}
        choices = [
            Choice(LENDERS[each.host], partial(ask_to_lend, workbench, each), answers[each.answer])
            for each in sorted(every, key=lambda each: each not in waiting)
        ]
        Menu(workbench, tr("Whose model?"), choices).open()

    workbench.calls.read(choose_lender, read, choose, hold_keys=True)


def ask_to_lend(workbench: Workbench, offer: Offer, then: Callable[[], None] = lambda: None) -> None:
    """Record a yes or a no. Escape leaves the question open."""

    def answered(yes: bool | None) -> None:
        if yes is None:
            then()
            return
        name = LENDERS[offer.host]
        lent = tr("vmem will use {host}'s model. Health shows what it spends.", host=name)
        outcome = lent if yes else tr("vmem will not use {host}'s model.", host=name)
        workbench.act(
            lambda: workbench.engine.consents.record(offer.host, yes), lambda _: outcome, finished=then
        )

    question, sends, costs = map(translated, (offer.question, offer.sends, offer.costs))
    blocks = [plain(question, "bold"), BLANK, plain(sends), BLANK, plain(costs)]
    workbench.app.push_screen(
        Question(workbench, tr("Lend a model"), blocks, tr("lend it"), refusal=tr("do not")), answered
    )
