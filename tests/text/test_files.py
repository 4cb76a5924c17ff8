import os
import sys

import pytest

from vmem.config.paths import find_program
from vmem.files import replacing, rewrite, write_private
from vmem.presentation.external_editor import edit_externally

posix_only = pytest.mark.skipif(os.name == "nt", reason="it uses links, modes and shell scripts")


def program(path, body="exit 0"):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    write_private(path := tmp_path / "state" / "a", b"old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as draft:
        draft.write_bytes(b"half")
        raise KeyboardInterrupt
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], b"old")
    assert os.name == "nt" or path.stat().st_mode & 0o777 == 0o600


@posix_only
def test_a_users_file_keeps_its_link_and_its_mode(tmp_path):
    (link := tmp_path / "link").symlink_to(target := program(tmp_path / "target"))
    rewrite(link, b"new")
    assert (link.is_symlink(), target.read_bytes(), target.stat().st_mode & 0o777) == (True, b"new", 0o755)


@posix_only
def test_a_program_is_never_taken_from_the_current_folder(tmp_path, monkeypatch):
    program(tmp_path / "project" / "git")
    monkeypatch.setenv("PATH", os.pathsep.join([".", "", str(tmp_path / "bin")]))
    assert find_program("git") is None
    assert str(program(tmp_path / "bin" / "git")) == find_program("git")


@posix_only
def test_an_editor_with_arguments_is_found_as_a_cmd_file_on_windows(tmp_path, monkeypatch):
    program(tmp_path / "bin" / "code.cmd", 'echo "$1" > "$2"')
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("EDITOR", "code --wait")
    with monkeypatch.context() as windows:
        windows.setattr(sys, "platform", "win32")
        edited = edit_externally("text")
    assert edited == "--wait\n"
