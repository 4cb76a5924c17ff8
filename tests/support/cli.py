import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from unittest.mock import patch

from vmem.cli.app import run


@dataclass
class Outcome:
    status: int
    out: str
    err: str


def vmem(*arguments, stdin=b""):
    """Run a command in this process."""
    out, err = io.StringIO(), io.StringIO()
    with (
        redirect_stdout(out),
        redirect_stderr(err),
        patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin))),
    ):
        status = run([str(argument) for argument in arguments])
    return Outcome(status, out.getvalue(), err.getvalue())


def vmem_json(*arguments, stdin=b""):
    outcome = vmem(*arguments, "--json", stdin=stdin)
    assert outcome.status == 0, outcome.err
    return json.loads(outcome.out)


def refusal(*arguments, stdin=b""):
    """The one message of a command that fails."""
    outcome = vmem(*arguments, stdin=stdin)
    assert (outcome.status, outcome.out) == (1, "")
    assert f"\n{outcome.err}".count("\nvmem: ") == 1
    assert "Unexpected" not in outcome.err.partition(":")[2][:12]
    return outcome.err
