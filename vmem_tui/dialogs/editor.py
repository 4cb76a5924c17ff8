"""The form for a new or changed memory. It saves nothing itself."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Grid
from textual.widgets import Input, Label, Select, TextArea

from vmem.model.memory import KINDS, Memory
from vmem.presentation.words import local_time
from vmem.text.display import UNSAFE, visible
from vmem_tui import keys
from vmem_tui.dialogs.dialog import Dialog
from vmem_tui.dialogs.question import confirm
from vmem_tui.widgets.bars import Hint
from vmem_tui.widgets.reader import Block, Reader
from vmem_tui.widgets.text import line, plain
from vmem_tui.workbench import Workbench

_PLACEHOLDERS = {
    "title": "optional",
    "topic": "billing/refunds",
    "tags": "db, deploy",
    "expires": "never, or in 7d",
}
_OPTIONS = {"kind": KINDS, "importance": ("1", "2", "3", "4", "5")}


@dataclass(frozen=True)
class Form:
    """Each field as it is typed."""

    text: str = ""
    title: str = ""
    topic: str = ""
    tags: str = ""
    kind: str = "fact"
    importance: str = "3"
    expires: str = ""

    @classmethod
    def of(cls, memory: Memory) -> "Form":
        expires = local_time(memory.expires_at) if memory.expires_at else ""
        tags = ", ".join(memory.tags)
        return cls(
            memory.text, memory.title, memory.topic, tags, memory.kind, str(memory.importance), expires
        )

    @property
    def tag_list(self) -> list[str]:
        return re.split("[,，、]", self.tags)


class Editor(Dialog[Form]):
    AUTO_FOCUS = "TextArea"
    BINDINGS: ClassVar[list[BindingType]] = keys.EDITOR.bindings

    def __init__(
        self,
        bench: Workbench,
        title: str,
        form: Form,
        saved: Form,
        *,
        edit_externally: Callable[[str], str | None],
        notice: Sequence[Block] = (),
        overwrites: bool = False,
    ) -> None:
        """`saved` is what leaving would go back to. With `overwrites`, saving asks first."""
        super().__init__(bench, title)
        self._start = form
        self._saved = saved
        self._edit_externally = edit_externally
        self._notice = notice
        self._overwrites = overwrites
        self._text = TextArea(visible(form.text), compact=True, placeholder="What should the agent remember?")
        self._text.highlight_cursor_line = False
        self._fields = {
            field.name: _field(field.name, getattr(form, field.name)) for field in fields(form)[1:]
        }

    @property
    def form(self) -> Form:
        typed = {name: str(widget.value) for name, widget in self._fields.items()} | {"text": self._text.text}
        return Form(**{name: _as_stored(value, getattr(self._start, name)) for name, value in typed.items()})

    @property
    def unsaved(self) -> bool:
        return self.form != self._saved

    def body(self) -> ComposeResult:
        if self._notice:
            yield Reader(self._notice, classes="notice")
        yield self._text
        with Grid():
            for name, widget in self._fields.items():
                yield Label(name.capitalize())
                yield widget

    def hints(self) -> Sequence[Hint]:
        return (keys.SAVE, "save over it" if self._overwrites else "save"), keys.TO_EXTERNAL, keys.BACK

    def on_mount(self) -> None:
        self._text.move_cursor(self._text.document.end)

    def on_input_submitted(self) -> None:
        self.action_save()

    def action_save(self) -> None:
        if self._overwrites:
            confirm(self.bench, "Save over their change?", self._notice, "save mine", self._save)
        else:
            self._save()

    def action_to_external(self) -> None:
        if (text := self._edit_externally(self.form.text)) is not None:
            self._start = replace(self._start, text=text)
            self._text.replace(visible(text), (0, 0), self._text.document.end)

    def action_back(self) -> None:
        if self.unsaved:
            confirm(
                self.bench,
                "Discard your changes?",
                [plain("They have not been saved.")],
                "discard",
                self.close,
            )
        else:
            self.close()

    def _save(self) -> None:
        self.close(self.form)


def _field(name: str, value: str) -> Input | Select[str]:
    if name in _OPTIONS:
        options = [(line(option), option) for option in dict.fromkeys((*_OPTIONS[name], value))]
        return Select(options, value=value, allow_blank=False, compact=True, id=name)
    return Input(visible(value), _PLACEHOLDERS[name], compact=True, id=name)


def _as_stored(typed: str, original: str) -> str:
    """Control characters are edited as their pictures. Turn those back, unless the picture was meant."""
    if typed == visible(original):
        return original
    for character in set(UNSAFE.findall(original)):
        if visible(character) not in original:
            typed = typed.replace(visible(character), character)
    return typed
