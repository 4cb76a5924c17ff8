"""Says plainly why CTranslate2, which runs the local models, is of no use here."""

import sys
from importlib.util import find_spec

from vmem.errors import ProviderError

_MISSING = (
    "The built-in models need the ctranslate2 package, which is not installed and has no build for some "
    'platforms. Search uses keywords only. Choose another embedder in the config, or "none".'
)
_BROKEN = (
    "A library that the built-in models need could not start ({reason}). "
    "Reinstall vmem with its dependencies, or choose another embedder in the config."
)
_BROKEN_ON_WINDOWS = (
    "A library that the built-in models need could not start ({reason}). "
    "Install the Microsoft Visual C++ Redistributable, then run `vmem maintain`."
)


def check_runtime() -> None:
    """Refuse before a model is downloaded that nothing could run."""
    if "ctranslate2" not in sys.modules and find_spec("ctranslate2") is None:
        raise ProviderError(_MISSING)


def broken_library(reason: str) -> ProviderError:
    lacks_runtime = sys.platform == "win32" and ("dll" in reason.lower() or "WinError 126" in reason)
    return ProviderError(_BROKEN_ON_WINDOWS if lacks_runtime else _BROKEN, reason=reason)
