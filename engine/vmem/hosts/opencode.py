"""The opencode plugin, in one layout that both 1.x and 2.x load."""

from vmem.hosts.installer import Entry, Launch, Setup
from vmem.hosts.plugins import plugin_files
from vmem.hosts.table import HOSTS

# 2.x loads server.js and tui.js from each folder in plugins/. 1.x loads only files, and what tui.json lists.
_LOADER = """// Written by `vmem install opencode`, for opencode 1.x. 2.x loads the vmem folder itself.
import { server } from "./vmem/server-1.js"

export default { id: "vmem-1", server, setup() {} }
"""
_TUI_LOADER = "./plugins/vmem/tui-1.js"


def setup(launch: Launch) -> Setup:
    folder = HOSTS["opencode"].home() / "plugins" / "vmem"
    config = folder.parent.parent
    own = {folder / name: text for name, text in plugin_files("opencode", launch).items()}
    own[folder.with_name("vmem-1.js")] = _LOADER
    settings = [config / "tui.jsonc", config / "tui.json"]
    chosen = settings[0] if settings[0].exists() else settings[1]
    return Setup(
        folder,
        own,
        [Entry(chosen, "plugin", None, _TUI_LOADER)],
        [
            *(Entry(path, "plugin", None, _TUI_LOADER) for path in settings if path != chosen),
            Entry(config / "cli.json", "plugins", None, _TUI_LOADER),
        ],
    )
