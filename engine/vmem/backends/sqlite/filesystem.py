from pathlib import Path

import psutil

_NETWORK_TYPES = ("nfs", "cifs", "smb", "afp", "webdav", "9p", "fuse.sshfs", "fuse.rclone", "ceph", "lustre")


def network_filesystem(path: Path) -> str | None:
    """The type of the network filesystem that holds `path`, if one does. WAL corrupts a database there."""
    real = path.resolve()
    if real.drive.startswith("\\\\"):
        return "smb"
    mounts = [mount for mount in psutil.disk_partitions(all=True) if real.is_relative_to(mount.mountpoint)]
    if not mounts:
        return None
    # Of several mounts on one folder, the last is the one in force.
    mount = max(reversed(mounts), key=lambda mount: len(mount.mountpoint))
    return mount.fstype if mount.fstype.startswith(_NETWORK_TYPES) else None
