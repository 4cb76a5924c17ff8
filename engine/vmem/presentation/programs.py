"""How another program starts vmem's own."""

import shutil
import sys
import sysconfig
from pathlib import Path


def own_script(name: str) -> str | None:
    """A script of this installation. Its link on PATH is preferred, since upgrades keep that in place."""
    folders = (sysconfig.get_path("scripts"), str(Path(sys.argv[0]).parent))
    own = next(filter(None, (shutil.which(name, path=f) for f in folders if Path(f).is_absolute())), None)
    linked = shutil.which(name)
    return str(Path(linked).absolute()) if own and linked and Path(linked).samefile(own) else own


def vmem_command() -> list[str]:
    # Without -P, Python would import from the project that the host is working in.
    return [script] if (script := own_script("vmem")) else [sys.executable, "-P", "-m", "vmem"]
