"""Opens a text in the person's own editor."""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from vmem.config.paths import find_program
from vmem.errors import InvalidInputError
from vmem.text.cleaning import decode


def edit_externally(text: str) -> str | None:
    """Open the text in $VISUAL or $EDITOR and return what was saved, or None if the editor gave up."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if os.name == "nt" else "vi")
    # A folder of its own takes the editor's swap and backup files away too.
    with tempfile.TemporaryDirectory(prefix="vmem-") as folder:
        path = Path(folder) / "memory.md"
        path.write_bytes(f"{text}\n".encode())
        try:
            if subprocess.run([*_command(editor), str(path)], check=False).returncode:
                return None
            return decode(path.read_bytes(), "The edited file")
        except (OSError, ValueError) as error:
            template = "Cannot edit with {editor} ({reason}). Set EDITOR to your editor."
            raise InvalidInputError(template, editor=repr(editor), reason=str(error)) from error


def _command(editor: str) -> list[str]:
    """Split the editor's command and find its program, which on Windows may be a .cmd file as `code` is."""
    if whole := find_program(editor):
        return [whole]
    name, *arguments = shlex.split(editor.replace("\\", "\\\\") if sys.platform == "win32" else editor)
    if not (program := find_program(name)):
        raise FileNotFoundError("it was not found")
    return [program, *arguments]
