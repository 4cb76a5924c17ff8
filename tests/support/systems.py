"""What differs between the systems that the tests run on."""

import ctypes
import os

IN_WINE = os.name == "nt" and hasattr(ctypes.WinDLL("ntdll"), "wine_get_version")


def is_private(path):
    """Windows has no file modes: a file there takes the permissions of the user's profile."""
    mode = path.stat().st_mode
    return os.name == "nt" or mode & 0o077 == 0
