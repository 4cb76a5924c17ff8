"""The pi extension. pi loads each folder under extensions/ by itself, so no setting is touched."""

from vmem.hosts.installer import Launch, Setup
from vmem.hosts.plugins import plugin_files
from vmem.hosts.table import HOSTS


def setup(launch: Launch) -> Setup:
    folder = HOSTS["pi"].home() / "extensions" / "vmem"
    return Setup(folder, {folder / name: text for name, text in plugin_files("pi", launch).items()})
