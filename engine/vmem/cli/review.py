"""The commands for what waits for a decision: candidates, conflicts and tidying."""

from collections.abc import Iterator
from typing import Annotated

from cyclopts import App, Parameter

from vmem.cli.options import COMMON, Common, Ids, Text, read_text
from vmem.cli.output import confirm, warn
from vmem.cli.search import memory_line
from vmem.errors import InvalidInputError
from vmem.model.candidate import Candidate, Source
from vmem.model.conflict import Choice, Conflict
from vmem.model.health import Finding, Reason
from vmem.model.memory import TRIGGERS
from vmem.model.revision import counted
from vmem.presentation.documents import candidate_document, finding_document
from vmem.presentation.words import local_time, origin_name
from vmem.text.display import one_line
from vmem.text.secrets import unclosed_notice

inbox = App(
    name="inbox", help="Review what vmem proposes from your sessions.\n\nExample: `vmem inbox approve 3f9a`"
)
conflicts = App(
    name="conflicts",
    help="Review memories that disagree, or probably say the same."
    "\n\nExample: `vmem conflicts resolve 7c21 --keep left`",
)

_EFFECTS = {"add": "add", "replace": "merge", "update": "update", "forget": "forget"}
_WARNINGS = {"tool": "tool output, not your words", "web": "a fetched page, not your words"}


@inbox.command(name="list")
def list_inbox(
    *, all_scopes: bool = False, source: Source | None = None, archived: bool = False, common: Common = COMMON
) -> None:
    """List the candidates with their evidence, best first.

    Args:
        all_scopes: From every scope.
        source: Only from this step.
        archived: The archive instead: minor ones, and those that were left for 30 days.
    """
    with common.engine() as engine:
        scope_ids = common.scope_ids(engine, all_scopes)
        found = engine.inbox.list(scope_ids, source=source, archived=archived)
    lines = [line for candidate in found for line in _candidate_lines(candidate)]
    common.report(list(map(candidate_document, found)), lines or ["Nothing waits here."])


@inbox.command
def approve(
    ids: Ids,
    /,
    *,
    text: Text | None = None,
    to: str | None = None,
    into: str | None = None,
    common: Common = COMMON,
) -> None:
    """Make candidates your rules. One that proposes to forget a memory is carried out.

    Example: `vmem inbox approve 3f9a --text "Use pnpm, never npm" --to global`

    Args:
        ids: Ids, or their first few characters.
        text: Save this wording instead.
        to: Save it in this scope instead.
        into: Merge it into the memory with this id.
    """
    wording = _wording(text)
    with common.engine() as engine:
        if into is None:
            common.report_change(engine.inbox.approve(ids, text=wording, scope=to))
        else:
            common.report_change(engine.inbox.merge_into(ids, into, wording))


@inbox.command
def reject(ids: Ids, /, *, common: Common = COMMON) -> None:
    """Turn the candidates down. They are not proposed again."""
    with common.engine() as engine:
        common.report_change(engine.inbox.reject(ids))


@inbox.command(name="purge")
def purge_candidates(ids: Ids, /, *, yes: bool = False, common: Common = COMMON) -> None:
    """Erase candidates and their evidence for good."""
    with common.engine() as engine:
        found = {engine.inbox.get(candidate_id).id for candidate_id in ids}
        confirm(f"Erase {counted(len(found), 'candidate')}? This cannot be undone.", already_agreed=yes)
        common.report_purge(engine.eraser.purge_records(found, "candidate"), "candidate")


@conflicts.command(name="list")
def list_conflicts(*, all_scopes: bool = False, common: Common = COMMON) -> None:
    """List the open conflicts, with both sides.

    Args:
        all_scopes: From every scope.
    """
    with common.engine() as engine:
        found = engine.conflicts.list(common.scope_ids(engine, all_scopes))
    common.report(
        found, [line for conflict in found for line in conflict_lines(conflict)] or ["No conflicts here."]
    )


@conflicts.command
def resolve(
    ids: Ids, /, *, keep: Choice | None = None, text: Text | None = None, common: Common = COMMON
) -> None:
    """Resolve conflicts. A side that is not kept can be brought back.

    Example: `vmem conflicts resolve 7c21 --keep left`

    Args:
        ids: Ids, or their first few characters.
        keep: The side to keep, as `vmem conflicts list` shows them.
        text: One merged text to take the place of both.
    """
    with common.engine() as engine:
        common.report_action(engine.conflicts.resolve(ids, keep, text=_wording(text)))


@inbox.default
def _inbox(*, common: Common = COMMON) -> None:
    list_inbox(common=common)


@conflicts.default
def _conflicts(*, common: Common = COMMON) -> None:
    list_conflicts(common=common)


def conflict_lines(conflict: Conflict) -> Iterator[str]:
    yield f"{conflict.short_id}  {conflict.kind}: {conflict.reason}"
    for name, side in zip(("left", "right"), conflict.sides, strict=True):
        facts = filter(None, (local_time(side.at), side.scope, origin_name(side.origin), side.note))
        yield f"  {name:<6}{one_line(side.text, 400)}  ({', '.join(facts)})"
    if conflict.advice:
        yield f"  The chat model says: {conflict.advice}"


def _wording(text: str | None) -> str | None:
    wording = None if text is None else read_text(text)
    if wording and (notice := unclosed_notice(wording, "The text")):
        warn(notice)
    return wording


def _candidate_lines(candidate: Candidate) -> Iterator[str]:
    # In full: this is the text that a person approves.
    text = candidate.text.replace("\n", f"\n{'':10}")
    yield f"{candidate.short_id}  {_EFFECTS[candidate.effect]} [{candidate.scope}] {text}"
    if title := candidate.sets.get("title"):
        yield f"{'':10}title: {title}"
    if candidate.reason:
        yield f"{'':10}{candidate.reason}"
    if candidate.sets.get("guard"):
        yield f"{'':10}a guard"
    for name in TRIGGERS:
        if triggers := getattr(candidate, name):
            yield f"{'':10}{name}: {', '.join(triggers)}"
    for quote in candidate.evidence:
        yield f"{'':10}> {_WARNINGS.get(quote.role, quote.role)}: {one_line(quote.text)}"


_FIXES = {
    "forget": "forget it",
    "drop_files": "drop those files",
    "follow_files": "use the new path",
    "unpin": "unpin it",
    "": "edit it",
}


def tidy(
    ids: Annotated[tuple[str, ...], Parameter(name="ID")] = (),
    /,
    *,
    reason: tuple[Reason, ...] = (),
    fix: bool = False,
    common: Common = COMMON,
) -> None:
    """List the memories that deserve a look, each with its fix.

    Example: `vmem tidy --reason no_file --fix`

    Args:
        ids: Only these memories.
        reason: Only this kind of finding. Repeat it for several.
        fix: Apply the fixes, as one action that can be undone.
    """
    with common.engine() as engine:
        named = common.full_ids(engine, ids)
        findings = [
            finding
            for finding in engine.tidy.list(common.scope)
            if (not named or finding.memory.id in named) and (not reason or finding.reason in reason)
        ]
        if fix:
            if named and not any(finding.fix for finding in findings):
                raise InvalidInputError("There is no fix for that. `vmem tidy` lists what there is.")
            common.report_change(engine.tidy.fix(findings), "There is nothing to fix.")
            return
    documents = [finding_document(finding) for finding in findings]
    fixing = " ".join(["vmem tidy --fix", *ids, *(f"--reason {each}" for each in reason)])
    common.report(
        documents, _lines(findings, common.in_scope(fixing)) if findings else ["Nothing needs a look."]
    )


def _lines(findings: list[Finding], fixing: str) -> Iterator[str]:
    for finding in findings:
        yield memory_line(finding.memory)
        yield f"{'':10}{finding.why} Fix: {_FIXES[finding.fix]}."
    if any(finding.fix for finding in findings):
        yield f"{fixing} applies the fixes, to all of these or to the ids that you name."
