from collections.abc import Iterator
from typing import Annotated

from cyclopts import Parameter

from vmem.cli.edit import report_change
from vmem.cli.options import COMMON, Common
from vmem.cli.search import memory_line
from vmem.errors import InvalidInputError
from vmem.model.health import Finding, Reason
from vmem.presentation.documents import memory_document

_FIXES = {"forget": "forget it", "drop_files": "drop those files", "unpin": "unpin it", "": "edit it"}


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
            report_change(common, engine.tidy.fix(findings), "There is nothing to fix.")
            return
    documents = [
        {
            **memory_document(f.memory),
            "reason": f.reason,
            "why": str(f.why),
            "fix": f.fix,
            "patterns": f.patterns,
        }
        for f in findings
    ]
    common.report(documents, _lines(findings) if findings else ["Nothing needs a look."])


def _lines(findings: list[Finding]) -> Iterator[str]:
    for finding in findings:
        yield memory_line(finding.memory)
        yield f"{'':10}{finding.why} Fix: {_FIXES[finding.fix]}."
    if any(finding.fix for finding in findings):
        yield "`vmem tidy --fix` applies the fixes, to all of these or to the ids that you name."
