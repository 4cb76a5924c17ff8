"""The commands that read sessions, search them and take snapshots."""

from collections.abc import Iterator
from pathlib import Path

import msgspec
from cyclopts import App

from vmem.cli.options import COMMON, Common, Id, Text, Word, read_words
from vmem.cli.output import confirm, showing_progress, warn
from vmem.model.ids import short_id
from vmem.model.revision import counted
from vmem.model.session import Captured, Recap, SessionHit, summary_id
from vmem.model.transcript import Outline
from vmem.presentation.documents import recap_document
from vmem.presentation.words import captured_sentence, local_time, origin_name
from vmem.text.display import one_line
from vmem.text.secrets import unclosed_notice

sessions = App(
    name="sessions",
    help="List, search, read or erase captured sessions.\n\nExample: `vmem sessions search refunds`",
)
snapshot = App(
    name="snapshot",
    help="Save where a session stands, or resume from that."
    "\n\nExample: `vmem snapshot save --goal 'Add refunds'`",
)


def capture(path: Path, /, *, session: str | None = None, common: Common = COMMON) -> None:
    """Read a transcript now, and propose what is worth keeping.

    Example: `vmem capture session.jsonl`

    Args:
        path: An agent's transcript, or an opencode store or export.
        session: Only this session of a store.
    """
    with common.engine() as engine:
        _report(common, engine.learner.capture(path, common.scope, session=session))


def summarize(path: Path | None = None, /, *, session: str | None = None, common: Common = COMMON) -> None:
    """Go through a session again from its start, with the chat model if one is set.

    Example: `vmem summarize --session ses_8f2a`

    Args:
        path: The transcript. The default is this project's latest session.
        session: Its id, as `vmem sessions list` prints it. With a path, only this session of a store.
    """
    with common.engine() as engine:
        if path is None:
            latest = engine.learner.latest_session(common.scope, session)
            path, session = latest.path, latest.session_id
        _report(common, engine.learner.summarize(path, common.scope, session=session))


def backfill(*, again: bool = False, common: Common = COMMON) -> None:
    """Read this project's past sessions, in every agent. It can be stopped and run again.

    Example: `vmem backfill && vmem inbox`

    Args:
        again: Have the chat model read those that only the rules have read. Its candidates replace theirs.
    """
    with common.engine() as engine, showing_progress() as on_progress:
        captured = engine.learner.backfill(common.scope, on_progress, again=again)
        offer = reread_offer(0 if again else len(engine.learner.worth_rereading(common.scope)))
    _report(common, captured, *offer)


def timeline(memory_id: Id, /, *, around: int = 5, common: Common = COMMON) -> None:
    """Show what came before and after a memory.

    Example: `vmem timeline 4bdf699c --around 3`

    Args:
        memory_id: Its id, or the first few characters.
        around: How many items on each side. The default is 5.
    """
    with common.engine() as engine:
        moments = engine.timeline.around(common.full_ids(engine, [memory_id])[0], max(around, 0))
    lines = [
        f"{'>' if m.focus else ' '} {local_time(m.at)}  {short_id(m.id)}  {m.kind:<8}  {one_line(m.text)}"
        for m in moments
    ]
    common.report(moments, lines)


@sessions.command(name="list")
def list_sessions(*, all_scopes: bool = False, common: Common = COMMON) -> None:
    """List them, newest first. `vmem show ID` gives one in full."""
    with common.engine() as engine:
        _report_recaps(common, engine.recaps.summaries(common.scope_ids(engine, all_scopes)))


@sessions.command(name="search")
def search_sessions(
    query: Text,
    /,
    *more: Word,
    all_scopes: bool = False,
    limit: int = 10,
    around: int = 1,
    common: Common = COMMON,
) -> None:
    """Search their summaries, and what was said in them, by keyword.

    Args:
        query: The words to look for.
        all_scopes: In every scope.
        limit: The most messages to show. The default is 10.
        around: How many turns to show on each side of one. The default is 1.
    """
    query = read_words(query, more)
    with common.engine() as engine:
        scope_ids = common.scope_ids(engine, all_scopes)
        recaps = engine.recaps.search(query, scope_ids)
        hits = engine.conversations.search(query, scope_ids, max(limit, 0), each_side=around)
    lines = [*_recap_lines(recaps), *(line for hit in hits for line in _hit_lines(hit))]
    common.report([*map(recap_document, recaps), *map(_hit_document, hits)], lines or ["None found here."])


@sessions.command(name="show")
def show_session(session: str, /, *, common: Common = COMMON) -> None:
    """Print what was said in one."""
    with common.engine() as engine:
        [session] = engine.conversations.resolve([session])
        messages = engine.conversations.read(session, 100_000)
    lines = [f"{local_time(said.at)}  {said.role}\n{said.text}\n" for said in messages]
    gone = f"Its text is no longer kept. `vmem show {short_id(summary_id(session))}` gives its summary."
    common.report(messages, lines or [gone])


@sessions.command(name="purge")
def purge_sessions(ids: list[str], /, *, yes: bool = False, common: Common = COMMON) -> None:
    """Erase their text, summaries, snapshots and unapproved candidates. They are not captured again."""
    with common.engine() as engine:
        found = engine.conversations.resolve(ids)
        confirm(f"Erase {counted(len(found), 'session')}? This cannot be undone.", already_agreed=yes)
        common.report_purge(engine.conversations.purge(found), "session")


@snapshot.command(name="save")
def save_snapshot(
    name: str = "",
    /,
    *,
    session: str | None = None,
    goal: str = "",
    decision: tuple[str, ...] = (),
    step: tuple[str, ...] = (),
    file: tuple[str, ...] = (),
    common: Common = COMMON,
) -> None:
    """Save the goal, decisions, open steps and files of this project's latest session.

    Example: `vmem snapshot save refunds --step "handle partial refunds"`

    Args:
        name: A name to know it by.
        session: Of this session instead.
        goal: Takes the place of the goal that was found.
        decision: Adds a decision. Repeat it for several.
        step: Takes the place of the open steps. Repeat it for several.
        file: Adds a file. Repeat it for several.
    """
    with common.engine() as engine:
        engine.learner.drain(lambda: False, ask=False)
        saved = engine.recaps.save_snapshot(
            common.scope, session=session, name=name, given=Outline(goal, decision, step, file)
        )
    for text in (name, goal, *decision, *step):
        if notice := unclosed_notice(text, "The text"):
            warn(notice)
    common.report(recap_document(saved), [f"Saved snapshot {saved.short_id}.", "", saved.text])


@snapshot.command(name="list")
def list_snapshots(*, all_scopes: bool = False, common: Common = COMMON) -> None:
    """List them, newest first."""
    with common.engine() as engine:
        _report_recaps(common, engine.recaps.snapshots(common.scope_ids(engine, all_scopes)))


@snapshot.command(name="resume")
def resume_snapshot(snapshot_id: Id | None = None, /, *, common: Common = COMMON) -> None:
    """Print a snapshot to hand to an agent: the one named, or this project's latest."""
    with common.engine() as engine:
        found = engine.recaps.get_snapshot(snapshot_id, common.scope)
    common.report(recap_document(found), [f"Snapshot of {local_time(found.at)}", found.text])


@snapshot.command(name="forget")
def forget_snapshot(snapshot_id: Id, /, *, common: Common = COMMON) -> None:
    """Stop pointing new sessions to a snapshot."""
    with common.engine() as engine:
        gone = engine.recaps.forget_snapshot(snapshot_id)
    common.report(recap_document(gone), [f"Forgot snapshot {gone.short_id}. `vmem undo` takes it back."])


@snapshot.command(name="purge")
def purge_snapshot(snapshot_id: Id, /, *, yes: bool = False, common: Common = COMMON) -> None:
    """Erase a snapshot for good."""
    with common.engine() as engine:
        found = engine.recaps.get_snapshot(snapshot_id)
        confirm(
            f'Erase the snapshot "{one_line(found.headline, 60)}"? This cannot be undone.', already_agreed=yes
        )
        common.report_purge(engine.eraser.purge_records([found.id], "snapshot"), "snapshot")


@sessions.default
def _sessions(*, common: Common = COMMON) -> None:
    list_sessions(common=common)


@snapshot.default
def _snapshot(*, common: Common = COMMON) -> None:
    save_snapshot(common=common)


def reread_offer(sessions: int) -> list[str]:
    offer = "`vmem backfill --again` has the chat model read them, in place of the rules."
    return [f"Read before a model was lent: {counted(sessions, 'session')}. {offer}"] if sessions else []


def _report(common: Common, captured: Captured, *more: str) -> None:
    for reason in captured.skipped:
        warn(f"Skipped: {reason}")
    lines = [captured_sentence(captured)]
    if captured.waiting:
        lines.append(f"Queued for the chat model: {counted(captured.waiting, 'session')}.")
    if captured.candidates:
        lines.append(f"Review them with {common.in_scope('vmem inbox list')}, or in vmem-tui.")
    common.report(captured, [*lines, *more])


def _report_recaps(common: Common, recaps: list[Recap]) -> None:
    common.report(list(map(recap_document, recaps)), list(_recap_lines(recaps)) or ["None found here."])


def _recap_lines(recaps: list[Recap]) -> Iterator[str]:
    for recap in recaps:
        steps = f"  ({counted(count, 'open step')})" if (count := len(recap.outline.open_steps)) else ""
        yield f"{recap.short_id}  {local_time(recap.at)}  {one_line(recap.headline)}{steps}"


def _hit_lines(hit: SessionHit) -> Iterator[str]:
    yield ""
    yield f"{hit.said.short_id}  {local_time(hit.said.at)}  {origin_name(hit.said.host)}"
    yield from (f"    {said.role}: {one_line(said.text)}" for said in hit.before)
    yield f"  > {hit.said.role}: {one_line(hit.excerpt, 500)}"
    yield from (f"    {said.role}: {one_line(said.text)}" for said in hit.after)


def _hit_document(hit: SessionHit) -> dict[str, object]:
    document = msgspec.to_builtins(hit)
    return {"id": summary_id(hit.said.session), "kind": "said", **document.pop("said"), **document}
