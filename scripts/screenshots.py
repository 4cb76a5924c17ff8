"""Regenerate screenshots/ from the demo store, and docs/keys.md from the bindings.

Usage: python scripts/screenshots.py [FOLDER]
"""

import asyncio
import html
import os
import re
import sys
import tempfile
from pathlib import Path

from rich.cells import cell_len
from textual import events

from vmem.config.layers import load_config
from vmem.engine import Engine
from vmem_tui.app import VmemApp
from vmem_tui.demo.store import demo_engine
from vmem_tui.keymap import key_name, key_reference

ROOT = Path(__file__).parent.parent
WIDE, USUAL, NARROW = (132, 28), (80, 24), (60, 20)
# Name: size, theme, and the keys to press.
SHOTS = {
    "memories": (WIDE, "dark", ["G", "k", "k", "k", "k"]),
    "search": (WIDE, "dark", ["slash", *"refund", "enter"]),
    "narrow": (NARROW, "dark", ["j", "j"]),
    "edit": (USUAL, "dark", ["G", "k", "e"]),
    "history": (USUAL, "dark", ["slash", *"退款回调", "enter", "H"]),
    "inbox": (WIDE, "dark", ["2"]),
    "conflicts": (USUAL, "dark", ["2", "f", "j", "j", "enter"]),
    "receipts": (WIDE, "dark", ["3", "k"]),
    "sessions": (WIDE, "dark", ["3", "escape"]),
    "teach": (USUAL, "dark", ["3", "k", "k", "plus", *"invoice numbers", "enter"]),
    "triggers": (USUAL, "dark", ["slash", *"migrations", "enter", "t", *"shop/"]),
    "knowledge": (WIDE, "dark", ["4"]),
    "import": (WIDE, "dark", ["5", "i", *"laptop.memdb", "enter"]),
    "sync": (USUAL, "dark", ["5"]),
    "health": (WIDE, "dark", ["6"]),
    "help": (USUAL, "dark", ["question_mark"]),
    "light": (WIDE, "light", ["space", "space"]),
    "high-contrast": (USUAL, "high-contrast", ["F"]),
    "forget": (USUAL, "dark", ["j", "d"]),
    "chinese": (WIDE, "dark", ["u", "2"]),
    "pause": (USUAL, "dark", ["P", "T"]),
}
_CELL_WIDTH = 12.2
_SECONDS_TO_DRAW = 1.5


async def shoot(engine: Engine, language: str, size: tuple[int, int], theme: str, keys: list[str]) -> str:
    config = load_config(engine.config.paths.data, engine.config.folder, [f"ui.language={language}"])
    app = VmemApp(engine, config, demo=True)
    app.theme = theme
    async with app.run_test(size=size, notifications=True) as pilot:
        for key in keys:
            app.keyboard.accept(events.Key(key_name(key), key) if len(key) == 1 else events.Key(key, None))
        await app.keyboard.drained()
        await pilot.pause(_SECONDS_TO_DRAW)
        return portable(app.export_screenshot(title="vmem-tui"))


def portable(svg: str) -> str:
    """Size the text by cells, since Rich squeezes Chinese, and drop the links to fonts on the web."""
    svg = re.sub(r"@font-face \{.*?\}\s*", "", svg, flags=re.DOTALL)
    return re.sub(
        r'textLength="[\d.]+"([^>]*>)([^<]*)',
        lambda run: f'textLength="{cell_len(html.unescape(run[2])) * _CELL_WIDTH:g}"{run[1]}{run[2]}',
        svg,
    )


def main() -> None:
    folder = Path(sys.argv[1]) if sys.argv[1:] else ROOT / "screenshots"
    os.environ.pop("NO_COLOR", None)
    (ROOT / "docs" / "keys.md").write_text(key_reference(), encoding="utf-8")
    with tempfile.TemporaryDirectory() as home, demo_engine(load_config(home, home)) as engine:
        engine.maintenance.run()
        for name, shot in SHOTS.items():
            svg = asyncio.run(shoot(engine, "zh" if name == "chinese" else "en", *shot))
            (folder / f"{name}.svg").write_text(svg, encoding="utf-8")


if __name__ == "__main__":
    main()
