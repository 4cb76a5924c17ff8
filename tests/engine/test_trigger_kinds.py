"""Every kind of trigger in the table reaches every format, signature and form."""

import inspect

import pytest

from tests.support.cli import vmem, vmem_json
from vmem import Draft, Edit, Engine
from vmem.model.trigger import TRIGGER_KINDS, Triggers
from vmem.servers.tools import Save
from vmem_tui.dialogs.form import Form
from vmem_tui.widgets.triggers import TRIGGER_WORDS

FIELDS = {kind.field for kind in TRIGGER_KINDS}


@pytest.mark.parametrize("taker", [Triggers, Draft, Edit, Save, Form, Engine.remember])
def test_each_signature_takes_every_kind(taker):
    assert inspect.signature(taker).parameters.keys() >= FIELDS == TRIGGER_WORDS.keys()


@pytest.mark.parametrize("export", ["all.json", "all.memdb", "pages"])
def test_every_kind_is_saved_edited_shown_and_exported(export, tmp_path):
    note = vmem_json("remember", "A note", *(f"--{kind.name}=one" for kind in TRIGGER_KINDS))
    vmem("edit", note["id"], *(f"--add-{kind.name}=two" for kind in TRIGGER_KINDS))
    shown = vmem("show", note["id"]).out
    assert all(kind.join(["one", "two"]) in shown for kind in TRIGGER_KINDS)
    vmem("export", str(tmp_path / export), *["--format=markdown"] * (export == "pages"))
    with Engine.open(tmp_path / "other") as other:
        other.exchange.apply(other.exchange.plan(tmp_path / export))
        assert other.catalog.get(note["id"]).trigger_lists == dict.fromkeys(FIELDS, ("one", "two"))
