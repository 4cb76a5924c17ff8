import os
import shlex
import subprocess
import tempfile
from pathlib import Path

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
            command = f'{editor} "{path}"' if os.name == "nt" else [*shlex.split(editor), str(path)]
            if subprocess.run(command, check=False).returncode:
                return None
            return decode(path.read_bytes(), "The edited file")
        except (OSError, ValueError) as error:
            raise InvalidInputError(
                f"Cannot edit with {editor!r} ({error}). Set EDITOR to your editor."
            ) from error
