"""Tells whether a folder is on a network filesystem."""

import os
import sys
from contextlib import suppress
from pathlib import Path

_NETWORK_TYPES = ("nfs", "cifs", "smb", "afp", "webdav", "9p", "fuse.sshfs", "fuse.rclone", "ceph", "lustre")
_DISKS = Path("/sys/dev/block")


def network_filesystem(path: Path) -> str | None:
    """Return the type of the network filesystem that holds `path`, if any. WAL is unsafe there."""
    real = path.resolve()
    if real.drive.startswith("\\\\"):
        return "smb"
    if _is_on_a_disk(real):
        return None

    import psutil  # Only here, since loading it takes half as long as Python's own start.

    mounts = [mount for mount in psutil.disk_partitions(all=True) if real.is_relative_to(mount.mountpoint)]
    if not mounts:
        return None
    # Of several mounts on one folder, the last is the one in force.
    mount = max(reversed(mounts), key=lambda mount: len(mount.mountpoint))
    return mount.fstype if mount.fstype.startswith(_NETWORK_TYPES) else None


def _is_on_a_disk(path: Path) -> bool:
    if sys.platform == "linux":
        with suppress(OSError):
            device = path.stat().st_dev
            return (_DISKS / f"{os.major(device)}:{os.minor(device)}").exists()
    return False
