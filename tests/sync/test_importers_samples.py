"""The samples are invented, and written from each tool's documented format."""

import json
import random
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

from vmem.errors import VmemError
from vmem.model.clock import as_of
from vmem.sync.importers.recognition import read_notes

SAMPLES = Path(__file__).parent / "samples"
SLUG = "claude-code/projects/-home-dev-shop-api"
WAYS_IN = {
    "local-memory": ["local-memory", "local-memory/memory.db"],
    "oG-Memory": [
        "ogmemory",
        "ogmemory/shop-api",
        "ogmemory/shop-api/.ogmemory",
        "ogmemory/shop-api/.ogmemory/memory",
    ],
    "claude-mem": ["claude-mem", "claude-mem/claude-mem.db"],
    "opencode-mem": [
        "opencode-mem",
        "opencode-mem/data",
        "opencode-mem/data/metadata.db",
        "opencode-mem/data/projects",
        "opencode-mem-legacy",
        "opencode-mem-export",
        "opencode-mem-export/memories.json",
    ],
    "engram": ["engram", "engram/engram.db", "engram/engram-export.json"],
    "MCP memory server": ["mcp-memory", "mcp-memory/memory.jsonl"],
    "mem0": ["mem0", "mem0/get_all.json", "mem0-platform", "mem0-platform/page1.json"],
    "Claude Code": ["claude-code", "claude-code/projects", SLUG, f"{SLUG}/memory"],
    "basic-memory": ["basic-memory", "basic-memory/main"],
}
ROUNDS = 40
FOLDERS = sorted(folder.name for folder in SAMPLES.iterdir() if folder.is_dir())


@pytest.fixture(autouse=True)
def after_the_expired_rows():
    with as_of(datetime(2026, 9, 1, tzinfo=UTC)):
        yield


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def sources(path):
    return sorted(note.source for note in read_notes(path).notes)


@pytest.mark.parametrize(("tool", "way"), [(tool, way) for tool, ways in WAYS_IN.items() for way in ways])
def test_a_sample_gives_its_expected_notes(tool, way):
    expected = json.loads((SAMPLES / way.split("/")[0] / "expected.json").read_bytes())
    read = read_notes(SAMPLES / way)
    assert (read.tool, read.skipped, len(read.notes)) == (tool, (), len(expected))
    assert {
        note.text: (note.title, note.project, note.created_at, list(note.tags)) for note in read.notes
    } == {
        row["text"]: (
            row["title"],
            row["project"],
            row["created"] and datetime.fromisoformat(row["created"]).astimezone(UTC),
            row["tags"],
        )
        for row in expected
    }


@pytest.mark.parametrize("name", FOLDERS)
def test_sources_are_distinct_wordless_and_the_same_in_a_copy_that_stays_untouched(name, tmp_path):
    copy = shutil.copytree(SAMPLES / name, tmp_path / "elsewhere")
    before = contents(copy)
    found = sources(copy)
    assert found == sources(SAMPLES / name)
    assert len(set(found)) == len(found)
    assert all(len(bytes.fromhex(source.partition(":")[2])) == 16 for source in found)
    assert contents(copy) == before


def test_a_store_and_its_export_name_their_rows_alike():
    assert sources(SAMPLES / "engram/engram.db") == sources(SAMPLES / "engram/engram-export.json")
    assert sources(SAMPLES / "opencode-mem") == sources(SAMPLES / "opencode-mem-export")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["ogmemory", "claude-code", "basic-memory", "mcp-memory", "mem0-platform"])
def test_files_saved_on_windows_read_the_same(name, encoding, tmp_path):
    copy = shutil.copytree(SAMPLES / name, tmp_path / name)
    for path, data in contents(copy).items():
        path.write_bytes(data.decode().replace("\n", "\r\n").encode(encoding))
    assert read_notes(copy) == read_notes(SAMPLES / name)


@pytest.mark.parametrize("name", FOLDERS)
def test_mutated_bytes_give_notes_or_a_clear_error(name, tmp_path):
    copy = shutil.copytree(SAMPLES / name, tmp_path / name)
    (copy / "expected.json").unlink()
    chance = random.Random(name)
    originals = sorted(contents(copy).items())
    read = 0
    for _ in range(ROUNDS):
        path, data = chance.choice(originals)
        mutated = bytearray(data)
        for _ in range(chance.randint(1, 6)):
            mutated[chance.randrange(len(data))] = chance.randrange(chance.choice([128, 128, 256]))
        path.write_bytes(mutated[: chance.choice([None, None, None, chance.randrange(len(data))])])
        try:
            read += all(note.text for note in read_notes(copy).notes)
        except VmemError as error:
            assert name in str(error)
        path.write_bytes(data)
    assert read
