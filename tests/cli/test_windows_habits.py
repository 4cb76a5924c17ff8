"""What Windows does differently. These pass anywhere, but tell most when they run there."""

import os
import threading
from pathlib import Path

import pytest

from tests.support.cli import refusal, vmem_json
from vmem.files import rewrite, write_private


@pytest.mark.parametrize("write", [write_private, rewrite])
def test_a_file_that_is_open_for_a_moment_is_replaced(write):
    (path := Path("state.json")).write_bytes(b"old")
    with path.open("rb") as reader:
        threading.Timer(0.05, reader.close).start()
        write(path, b"new")
    assert path.read_bytes() == b"new"
    assert list(Path().iterdir()) == [path]


def test_wildcards_that_the_shell_left_are_expanded():
    Path("docs [old]").mkdir()
    for name in ("a.md", "b.md", "c.txt"):
        Path("docs [old]", name).write_text(f"# Page\n\nThe text of {name}.\n")
    pages = f"docs [old]{os.sep}*.md"
    staged = vmem_json("kb", "add", pages)["documents"]
    assert sorted(each["source"] for each in staged) == ["docs [old]/a.md", "docs [old]/b.md"]
    vmem_json("import", pages, "--yes")
    assert len(vmem_json("list")) == 2
    assert "*.pdf" in refusal("kb", "add", "*.pdf")


@pytest.mark.parametrize("path", ["/elsewhere/a.py", "\\elsewhere\\a.py"])
def test_a_path_from_the_top_of_the_drive_is_no_trigger(path):
    assert "outside the project" in refusal("remember", "A note", "--file", path)


def test_a_file_brings_its_notes_in_any_letter_case(engine):
    Path("Api").mkdir(), Path("Api/Pay.py").touch()
    engine.remember("Whole cents only", files=["api/pay.PY"])
    assert engine.context_for([str(Path("Api/Pay.py").resolve())]).hits
    assert engine.context_for(["API\\PAY.py"]).hits
    assert engine.tidy.list() == []


@pytest.mark.skipif(os.name != "nt", reason="only Windows has drives")
def test_a_folder_as_git_bash_spells_it_is_followed(engine):
    Path("api").mkdir(), Path("api/pay.py").touch()
    engine.remember("Whole cents only", files=["api/pay.py"])
    drive, rest = Path("api").resolve().as_posix().split(":")
    assert engine.context_for(command=f"cd '/{drive.lower()}{rest}' && cat pay.py").hits
