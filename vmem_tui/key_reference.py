"""The text of docs/keys.md."""

from vmem_tui.keymap import Keymap
from vmem_tui.keys import GROUPS

_INTRODUCTION = """\
# Keys

<!-- Generated from vmem_tui/keys.py by `python scripts/screenshots.py`. -->

`?` shows the keys of the open tab, and `ctrl+p` runs any of them by name. To remap one, give its id under
`ui.keys` in the config. Commas separate several keys, and a key that would mean two things is refused at
start. If your config gave a key away before a command took it, your config wins, and that command is left
to `ctrl+p`.

```jsonc
{ "ui": { "keys": { "forget": "delete,X", "search": "ctrl+f" } } }
```

Outside a text box, full-width characters such as `？` and `／` act as their keys.
"""


def key_reference() -> str:
    keymap, lines = Keymap({}), [_INTRODUCTION]
    for group in GROUPS:
        lines += [f"## {group.title}", "", "| Key | Does | Id |", "|---|---|---|"]
        for binding in group.members:
            labels = " ".join(f"`{label}`" for label in keymap.labels(binding))
            lines.append(f"| {labels} | {binding.tooltip} | `{binding.id}` |")
        lines.append("")
    return "\n".join(lines)
