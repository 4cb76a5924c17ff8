"""The keys in force: the defaults, with the person's remapping checked and applied."""

import string
from collections.abc import Mapping

from textual.binding import Binding
from textual.keys import Keys

from vmem.config.sources import nearest_hint
from vmem.errors import ConfigError
from vmem_tui.keys import GIVE_WAY, GROUPS, NO_KEY, PALETTE


def key_name(character: str) -> str:
    """Return Textual's name for the key: `question_mark` for `?`."""
    if character in ", ":
        return "comma" if character == "," else "space"
    return next(iter(Binding.make_bindings([Binding(character, "")]))).key


_PUNCTUATION = {key_name(character): character for character in string.punctuation}
_MODIFIERS = {"ctrl", "shift", "alt", "meta", "super"}
_NAMED = {key.value for key in Keys if "+" not in key.value and key.value.isalnum()} | {"space"}
_SHORT = {"escape": "esc", "up": "↑", "down": "↓", "left": "←", "right": "→"}


class Keymap:
    def __init__(self, remapped: Mapping[str, str]) -> None:
        """Apply the remapping. Raises ConfigError for an unknown id or key, or a key with two meanings."""
        known = {binding.id or "" for group in GROUPS for binding in group.members}
        for id_ in remapped:
            if id_ not in known:
                raise ConfigError(
                    f'ui.keys: no binding has the id "{id_}".{nearest_hint(id_, known)} See docs/keys.md.'
                )
        self.remapped = {
            id_: ",".join(
                _checked_key(key.strip(), id_) for key in ([keys] if keys == "," else keys.split(","))
            )
            for id_, keys in remapped.items()
        }
        self._give_way()
        self._refuse_conflicts()

    @property
    def for_textual(self) -> dict[str, str]:
        """Name every binding once any is remapped, or Textual drops those that shared a key with it."""
        bindings = (binding for group in GROUPS for binding in group.members if self.remapped)
        return {binding.id or "": ",".join(self.keys(binding)) for binding in bindings}

    def keys(self, binding: Binding) -> list[str]:
        return self.remapped.get(binding.id or "", binding.key).split(",")

    def labels(self, binding: Binding) -> list[str]:
        keys = self.keys(binding)
        return [_label(key) for key in (self.keys(PALETTE) if keys[0].startswith(NO_KEY) else keys)]

    def _give_way(self) -> None:
        """Leave a command to the palette if its key was given to another before the command existed."""
        taken = {key for keys in self.remapped.values() for key in keys.split(",")}
        for binding in GIVE_WAY:
            if binding.id and binding.id not in self.remapped and binding.key in taken:
                self.remapped[binding.id] = NO_KEY + binding.id

    def _refuse_conflicts(self) -> None:
        for group in GROUPS:
            holders: dict[str, Binding] = {}
            for binding in (member for active in (group, *group.beside) for member in active.members):
                for key in self.keys(binding):
                    if (holder := holders.setdefault(key, binding)) is not binding:
                        raise ConfigError(
                            f'ui.keys: "{_label(key)}" would mean both "{holder.id}" and "{binding.id}". '
                            "Give one of them another key."
                        )


def _checked_key(key: str, id_: str) -> str:
    if len(key) == 1:
        return key_name(key)
    *modifiers, base = key.split("+")
    if not set(modifiers) <= _MODIFIERS or not (len(base) == 1 or base in _NAMED or base in _PUNCTUATION):
        raise ConfigError(f'ui.keys.{id_}: "{key}" is not a key. Write it like "x", "X", "ctrl+x" or "f2".')
    if modifiers == ["shift"] and len(base) == 1:
        return base.upper()
    return "+".join([*sorted(modifiers), base if len(base) > 1 else key_name(base)])


def _label(key: str) -> str:
    *modifiers, base = key.split("+")
    return "+".join([*modifiers, _SHORT.get(base) or _PUNCTUATION.get(base, base)])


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
    """Return the text of docs/keys.md. A key that several groups share is described in the first."""
    keymap, lines, described = Keymap({}), [_INTRODUCTION], set[Binding]()
    for group in GROUPS:
        lines += [f"## {group.title}", ""]
        if own := [binding for binding in group.members if binding not in described]:
            lines += ["Key | Does | Id", "---|---|---"]
            for binding in own:
                labels = " ".join(f"`{label}`" for label in keymap.labels(binding))
                lines.append(f"{labels} | {binding.tooltip} | `{binding.id}`")
            lines.append("")
        if shared := [f"`{binding.id}`" for binding in group.members if binding in described]:
            lines += [f"Also {', '.join(shared)}.", ""]
        described.update(own)
    return "\n".join(lines)
