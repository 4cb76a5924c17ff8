"""The form for a new or changed memory. It saves nothing itself."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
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
from vmem_tui.language import phrase, tr
from vmem_tui.language.engine_words import translated
from vmem_tui.widgets.bars import Hint
from vmem_tui.widgets.reader import Block, Reader
from vmem_tui.widgets.text import line, plain
from vmem_tui.workbench import Workbench

# Each field's label, and what it shows while empty.
_LABELS = {
    "title": (phrase("Title"), phrase("optional")),
    "topic": (phrase("Topic"), phrase("billing/refunds")),
    "tags": (phrase("Tags"), phrase("db, deploy")),
    "kind": (phrase("Kind"), ""),
    "importance": (phrase("Importance"), ""),
    "expires": (phrase("Expires"), phrase("never, or in 7d")),
    "cues": (phrase("Cues"), phrase("when it applies: adding an endpoint; a price is wrong")),
    "files": (phrase("Files"), phrase("it comes up with these: shop/money.py, api/**/*.py")),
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
    cues: str = ""
    files: str = ""

    @classmethod
    def of(cls, memory: Memory) -> "Form":
        expires = local_time(memory.expires_at) if memory.expires_at else ""
        tags, cues, files = ", ".join(memory.tags), "; ".join(memory.cues), ", ".join(memory.files)
        return cls(
            memory.text,
            memory.title,
            memory.topic,
            tags,
            memory.kind,
            str(memory.importance),
            expires,
            cues,
            files,
        )

    @property
    def lists(self) -> dict[str, list[str]]:
        separators = {"tags": "[,，、]", "cues": "[;；]", "files": "[,，、]"}
        return {
            name: [item.strip() for item in re.split(separator, getattr(self, name)) if item.strip()]
            for name, separator in separators.items()
        }


class Editor(Dialog[Form]):
    AUTO_FOCUS = "TextArea"
    BINDINGS: ClassVar[list[BindingType]] = keys.EDITOR.bindings

    def __init__(
        self,
        workbench: Workbench,
        title: str,
        form: Form,
        saved: Form,
        *,
        edit_externally: Callable[[str], str | None],
        notice: Sequence[Block] = (),
        overwrites: bool = False,
        text_only: bool = False,
        verb: str = "",
    ) -> None:
        """`saved` is what leaving would go back to. With `overwrites`, saving asks first."""
        super().__init__(workbench, title)
        self._start = form
        self._saved = saved
        self._edit_externally = edit_externally
        self._notice = notice
        self._overwrites = overwrites
        self._text = TextArea(
            visible(form.text), compact=True, placeholder=tr("What should the agent remember?")
        )
        self._text.highlight_cursor_line = False
        self._fields = {} if text_only else {name: _field(name, getattr(form, name)) for name in _LABELS}
        self._verb = tr("save over it") if overwrites else verb
        self.set_class(text_only, "text-only")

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
                yield Label(line(tr(_LABELS[name][0])))
                yield widget

    def hints(self) -> Sequence[Hint]:
        return (keys.SAVE, self._verb), keys.TO_EXTERNAL, keys.BACK

    def on_mount(self) -> None:
        self._text.move_cursor(self._text.document.end)

    def on_input_submitted(self) -> None:
        self.action_save()

    def action_save(self) -> None:
        if self._overwrites:
            confirm(self.workbench, tr("Save over their change?"), self._notice, tr("save mine"), self._save)
        else:
            self._save()

    def action_to_external(self) -> None:
        if (text := self._edit_externally(self.form.text)) is not None:
            self._start = replace(self._start, text=text)
            self._text.replace(visible(text), (0, 0), self._text.document.end)

    def action_back(self) -> None:
        if self.unsaved:
            confirm(
                self.workbench,
                tr("Discard your changes?"),
                [plain(tr("They have not been saved."))],
                tr("discard"),
                self.close,
            )
        else:
            self.close()

    def _save(self) -> None:
        self.close(self.form)


def _field(name: str, value: str) -> Input | Select[str]:
    if name in _OPTIONS:
        options = [(line(translated(option)), option) for option in dict.fromkeys((*_OPTIONS[name], value))]
        return Select(options, value=value, allow_blank=False, compact=True, id=name)
    return Input(visible(value), tr(_LABELS[name][1]), compact=True, id=name)


def _as_stored(typed: str, original: str) -> str:
    """Control characters are edited as their pictures. Turn those back, unless the picture was meant."""
    if typed == visible(original):
        return original
    for character in set(UNSAFE.findall(original)):
        if visible(character) not in original:
            typed = typed.replace(visible(character), character)
    return typed
