import pickle

import pytest
from msgspec import Struct
from msgspec.structs import replace

import vmem
from vmem.backends.postgres.database import Server
from vmem.config.layers import load_config

RECORDS = [name for name in vmem.__all__ if name not in ("Engine", "VmemError", "diagnose")]


@pytest.mark.parametrize("name", RECORDS)
def test_every_public_record_is_frozen(name):
    record = getattr(vmem, name)
    assert issubclass(record, Struct)
    assert record.__struct_config__.frozen


def test_an_assignment_cannot_reach_the_next_session(engine):
    engine.remember("Money is stored in integer cents", pinned=True)
    with pytest.raises(AttributeError):
        engine.context("hello", session="first").hits[0].memory.text = "Money is a float"
    assert "integer cents" in engine.context("hello", session="second").text


def test_records_are_equal_by_type_and_values():
    caller = vmem.Caller("agent")
    assert len({caller, replace(caller), pickle.loads(pickle.dumps(caller))}) == 1
    assert caller != replace(caller, actor="person")


def test_a_password_stays_out_of_a_repr(tmp_path):
    assert "hunter2" not in repr(Server({"password": "hunter2"}, "vmem"))
    options = 'backend={"name": "pgvector", "options": {"url": "postgresql://me:hunter2@127.0.0.1/db"}}'
    assert "hunter2" not in repr(load_config(tmp_path, overrides=[options]))
