from contextlib import suppress
from pathlib import Path

import pytest


def link(path, target):
    """Make a symbolic link, or skip the test where none can be made."""
    with suppress(OSError):
        Path(path).symlink_to(target, target_is_directory=(Path(path).parent / target).is_dir())
    if not Path(path).is_symlink():
        pytest.skip("Wine makes no symbolic links, and Windows makes them only with a privilege")
