"""How another program starts vmem's own."""

import sys
import sysconfig
from pathlib import Path

import msgspec

from vmem.config.paths import find_program


def own_script(name: str) -> str | None:
    """Return a script of this installation, by its link on PATH if it has one, since upgrades keep that."""
    own = find_program(name, [sysconfig.get_path("scripts"), str(Path(sys.argv[0]).parent)])
    linked = find_program(name)
    return linked if own and linked and Path(linked).samefile(own) else own


def vmem_command() -> list[str]:
    # Without -P, Python would import from the project that the host is working in.
    return [script] if (script := own_script("vmem")) else [sys.executable, "-P", "-m", "vmem"]


def hook_client() -> list[str]:
    """Return what starts a hook without a launcher or `site`, if this Python alone finds vmem's packages."""
    # On Windows the client itself needs packages.
    if sys.platform == "win32" or not Path(msgspec.__file__).is_relative_to(sys.prefix):
        return []
    return [sys.executable, "-PS", str(Path(__file__).parents[1] / "__main__.py")]
