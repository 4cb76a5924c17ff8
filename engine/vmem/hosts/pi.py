"""The pi extension. pi loads each folder under extensions/ by itself, so no setting is touched."""

import os
from pathlib import Path

from vmem.hosts.installer import Launch, Setup
from vmem.hosts.plugins import plugin_files


def plugin_folder() -> Path:
    return Path(os.environ.get("PI_CODING_AGENT_DIR") or Path.home() / ".pi/agent", "extensions", "vmem")


def setup(launch: Launch) -> Setup:
    folder = plugin_folder()
    return Setup(folder, {folder / name: text for name, text in plugin_files("pi", launch).items()})
