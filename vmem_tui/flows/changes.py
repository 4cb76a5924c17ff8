"""Changes to memories that need no editor, and undoing them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from vmem.errors import VmemError
from vmem.model.bundle import SHARED_FILE
from vmem.model.memory import Changed, Edit, Memory, Purged
from vmem.model.revision import Actor, Undone
from vmem.model.scope import ScopeSummary
from vmem.text.display import visible
from vmem_tui import keys
from vmem_tui.dialogs.dialog import confirm
from vmem_tui.dialogs.history import Decision, History
from vmem_tui.dialogs.menu import Choice, Menu
from vmem_tui.language import phrase, summary, things, tr, translated
from vmem_tui.widgets.reader import BLANK, Block, quoted
from vmem_tui.widgets.text import flattened, muted, plain
from vmem_tui.workbench import Workbench

_NAMED_IN_A_QUESTION = 5


def change(workbench: Workbench, work: Callable[[], Changed], unchanged: str = "") -> None:
    workbench.act(work, partial(describe_change, workbench, unchanged=unchanged))


def describe_change(workbench: Workbench, changed: Changed, unchanged: str = "") -> str:
    if changed.action is None:
        return unchanged or tr("Nothing changed.")
    if len(changed.memories) != 1:
        return workbench.undoable(summary(changed.action))
    text = flattened(changed.memories[0].text, 24).plain
    return workbench.undoable(f"{translated(changed.action.verb)} “{text}”")


def undo(workbench: Workbench, action_id: str | None = None, *, by: Actor = "person") -> None:
    def describe(undone: Undone) -> str:
        by_agent = undone.action.actor == "agent"
        whose = phrase("Undone: an agent {did}.") if by_agent else phrase("Undone: {did}.")
        kept = tr("{count} changed again since, and stayed.", count=f"{len(undone.kept):,}")
        return " ".join([tr(whose, did=summary(undone.action)), *([kept] if undone.kept else [])])

    workbench.act(
        lambda: workbench.engine.actions.undo(action_id, by=by),
        describe,
        go_to=lambda undone: next(reversed(undone.record_ids), None),
    )


def purge(workbench: Workbench, ids: Sequence[str], go_ahead: Callable[[], None]) -> None:
    def ask(named: list[Memory]) -> None:
        texts = [plain("· ") + flattened(memory.text, 90) for memory in named]
        if len(ids) > len(named):
            texts.append(muted(tr("and {count} more", count=f"{len(ids) - len(named):,}")))
        warning = tr("The text and all its history are erased. This cannot be undone.")
        erase = partial(workbench.engine.eraser.purge, ids)
        confirm_purge(workbench, len(ids), "memory", warning, erase, texts, go_ahead)

    workbench.fetch(lambda: workbench.engine.catalog.get_many(ids[:_NAMED_IN_A_QUESTION]), ask)


def confirm_purge(
    workbench: Workbench,
    count: int,
    noun: str,
    warning: str,
    erase: Callable[[], Purged],
    named: Sequence[Block] = (),
    go_ahead: Callable[[], None] = lambda: None,
) -> None:
    def agreed() -> None:
        go_ahead()
        workbench.act(erase, partial(describe_purge, noun=noun))

    blocks = [plain(warning, "$warning"), *([BLANK, *named] if named else [])]
    confirm(workbench, tr("Purge {things}?", things=things(count, noun)), blocks, tr("purge"), agreed)


def describe_purge(purged: Purged, noun: str = "memory") -> str:
    places = "; ".join(map(translated, purged.out_of_reach))
    damaged = tr("Backups too damaged to clean were deleted: {names}.", names=", ".join(purged.discarded))
    outcome = tr("Purged {things}. Out of reach: {places}.", things=things(purged.count, noun), places=places)
    return f"{outcome} {damaged}" if purged.discarded else outcome


def move(workbench: Workbench, ids: Sequence[str], go_ahead: Callable[[], None], typed: str = "") -> None:
    engine = workbench.engine

    def to(name: str, *, scope: str | None = None, topic: str | None = None) -> None:
        def failed(error: VmemError) -> None:
            workbench.report(error)
            move(workbench, ids, go_ahead, name)

        def describe(moved: Changed) -> str:
            if moved.action is None:
                return tr("Already there.")
            what = things(moved.action.count, "memory")
            return workbench.undoable(tr("Moved {things} to {place}", things=what, place=name))

        go_ahead()
        workbench.act(lambda: engine.editor.move(ids, scope=scope, topic=topic), describe, failed=failed)

    def new_places(name: str) -> list[Choice]:
        return [
            Choice(name, partial(to, name, topic=name), tr("as a new topic")),
            Choice(name, partial(to, name, scope=name), tr("as a new scope")),
        ]

    def offer(found: tuple[Memory, list[ScopeSummary]]) -> None:
        memory, summaries = found
        scopes = [s.scope.name for s in summaries]
        topics = sorted(t for s in summaries if s.scope.id == memory.scope_id for t in s.topics if t)
        choices = [
            *(Choice(name, partial(to, name, scope=name), tr("scope")) for name in scopes),
            *(Choice(topic, partial(to, topic, topic=topic), tr("topic")) for topic in topics),
            Choice(tr("No topic"), partial(to, tr("no topic"), topic="")),
        ]
        title = tr("Move {things} to", things=things(len(ids), "memory"))
        Menu(
            workbench, title, choices, prompt=tr("A scope or a topic"), typed=typed, from_typed=new_places
        ).open()

    workbench.fetch(lambda: (engine.catalog.get(ids[0]), engine.scopes.summaries()), offer)


def copy(workbench: Workbench, read: Callable[[], str], what: str) -> None:
    def to_system_clipboard() -> str:
        import pyperclip

        # It may be pasted into a terminal.
        text = visible(read())
        with suppress(pyperclip.PyperclipException, OSError):  # Headless; the terminal's own way follows.
            pyperclip.copy(text)
        return text

    def through_terminal(text: str) -> None:
        workbench.app.copy_to_clipboard(text)
        workbench.toast(tr("Copied {things}.", things=what))

    workbench.calls.read(copy, to_system_clipboard, through_terminal)


def show_history(workbench: Workbench, memory_id: str) -> None:
    def decided(decision: Decision | None) -> None:
        match decision:
            case "revert", version:
                change(workbench, lambda: workbench.engine.editor.revert(memory_id, version.revision.id))
            case "undo", version:
                undo(workbench, version.revision.action)

    read = partial(workbench.engine.catalog.history, memory_id)
    workbench.fetch(read, lambda history: workbench.app.push_screen(History(workbench, history), decided))


def approve_as_rule(workbench: Workbench, ids: Sequence[str], under_way: Callable[[], None]) -> None:
    """Approve the memories. For a single one whose guard is not confirmed, ask about that first."""
    engine = workbench.engine

    def unconfirmed_guard() -> Memory | None:
        memory = engine.catalog.get(ids[0])
        is_guard = len(ids) == 1 and memory.guard
        return memory if is_guard and not engine.triggers.describe(memory).guarding else None

    def approve() -> Changed:
        """Approve the unreviewed notes among them or, if there are none, the memories."""
        waiting = [memory.id for memory in engine.catalog.get_many(ids) if memory.unreviewed]
        return engine.inbox.approve(waiting) if waiting else engine.editor.approve(ids)

    def go_on(guard: Memory | None) -> None:
        if guard:
            _confirm_guard(workbench, guard)
        else:
            under_way()
            change(workbench, approve, unchanged=tr("It is your rule already."))

    workbench.fetch(unconfirmed_guard, go_on)


def toggle_shared(workbench: Workbench, ids: Sequence[str]) -> None:
    """Write the memories into the repository's shared file or, if they are all there, take them out."""
    engine = workbench.engine

    def work() -> str:
        if all(memory.source == SHARED_FILE for memory in engine.catalog.get_many(ids)):
            outcome = phrase("Took {things} out of {file}  ·  {key} shares again")
            done = engine.sharing.unshare(ids)
        else:
            outcome = phrase("Wrote {things} into {file}, for you to commit  ·  {key} takes it back")
            done = engine.sharing.share(ids, from_any_scope=True)
        what = things(done.count, "memory")
        return tr(outcome, things=what, file=SHARED_FILE, key=workbench.key(keys.SHARE))

    def ask(others: list[Memory]) -> None:
        share = partial(workbench.act, work, str)
        if others:
            title = tr("These are not this project's notes. Write them into its {file}?", file=SHARED_FILE)
            notes = [quoted(plain(f"[{memory.scope}] {memory.content}")) for memory in others]
            confirm(workbench, title, notes, tr("confirm"), share)
        else:
            share()

    workbench.fetch(partial(engine.sharing.from_other_scopes, ids), ask)


def _confirm_guard(workbench: Workbench, memory: Memory) -> None:
    edit = partial(workbench.engine.editor.edit, memory.id, Edit(guard=True), base=memory.version)
    blocks: list[Block] = [
        plain(tr("It will refuse these commands once a session:")),
        plain("\n".join(memory.commands), "$accent"),
        BLANK,
        plain(tr("The agent is given this as the reason:")),
        quoted(plain(memory.content)),
    ]
    enforce = partial(workbench.act, edit, tr("The guard is in force."))
    confirm(workbench, tr("Confirm this guard?"), blocks, tr("confirm"), enforce)
