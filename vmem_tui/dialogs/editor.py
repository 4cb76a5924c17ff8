"""The form for a new or changed memory. It saves nothing itself."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace
from textual.app import ComposeResult
from textual.containers import Grid
from textual.content import Content
from textual.widgets import Input, Label, Select, TextArea

from vmem.model.memory import KINDS
from vmem.text.display import UNSAFE, visible
from vmem_tui import keys
from vmem_tui.dialogs.completion import PatternSuggester, count_files, files_matched
from vmem_tui.dialogs.dialog import Dialog, confirm
from vmem_tui.dialogs.form import SEPARATORS, Form, external_text, split_items
from vmem_tui.language import phrase, tr
from vmem_tui.widgets.bars import Hint, Hints
from vmem_tui.widgets.reader import Block, Reader
from vmem_tui.widgets.text import line, muted, plain
from vmem_tui.widgets.triggers import TRIGGER_WORDS
from vmem_tui.workbench import Workbench

# Each field's label, and what it shows while empty.
_LABELS = {
    "title": (phrase("Title"), phrase("optional")),
    "topic": (phrase("Topic"), phrase("billing/refunds")),
    "tags": (phrase("Tags"), phrase("db, deploy")),
    "kind": (phrase("Kind"), ""),
    "importance": (phrase("Importance"), ""),
    "expires": (phrase("Expires"), phrase("never, or in 7d")),
    **{name: (words.label, words.example) for name, words in TRIGGER_WORDS.items()},
    "cues": (phrase("Cues"), phrase("such as adding an endpoint; a price is wrong")),
    "guard": (phrase("Guard"), ""),
    "source": (phrase("Source"), phrase("optional")),
}
ALL_FIELDS = tuple(_LABELS)
_EXPLANATIONS = {
    **{name: words.explanation for name, words in TRIGGER_WORDS.items()},
    "cues": phrase("Sent with a prompt that is like one of these."),
    "guard": phrase("A guard refuses its commands once a session, with this note as the reason."),
    "source": phrase("The file that it came from. A nested file's folder is a trigger."),
    "kind": phrase("A preference with no files, commands or errors is sent at the start of every session."),
}
_OPTIONS = {"kind": KINDS, "importance": ("1", "2", "3", "4", "5"), "guard": (phrase("no"), phrase("yes"))}
_MOST_COUNTED = 8


class FormDialog(Dialog[Form]):
    AUTO_FOCUS = ""
    BINDINGS = keys.bindings(keys.EDITOR)

    def __init__(
        self,
        workbench: Workbench,
        title: str,
        saved: Form,
        form: Form | None = None,
        problem: str = "",
        notice: Sequence[Block] = (),
        fields: Sequence[str] = (),
        focus: str = "",
    ) -> None:
        """Edit the text and `fields` of `form`, or else of `saved`, which is what leaving goes back to."""
        super().__init__(workbench, title, [*([plain(problem, "$error")] if problem else []), *notice])
        self._start = form = form or saved
        self._saved = saved
        self._text = TextArea(
            visible(form.text), compact=True, placeholder=tr("What should the agent remember?")
        )
        self._text.highlight_cursor_line = False
        self._suggester = PatternSuggester()
        self._fields = {name: self._field(name, getattr(form, name)) for name in fields}
        self._focus_first = self._fields.get(focus, self._text)
        self._advice = Reader(classes="advice")
        self._advice.can_focus = False
        self.set_class(not fields, "text-only")

    @property
    def form(self) -> Form:
        typed = {name: str(widget.value) for name, widget in self._fields.items()} | {"text": self._text.text}
        stored = {name: _as_stored(value, getattr(self._start, name)) for name, value in typed.items()}
        form = replace(self._start, **stored)
        same = (name for name in SEPARATORS if form.items(name) == self._start.items(name))
        return replace(form, **{name: getattr(self._start, name) for name in same})

    def open(self, save: Callable[[Form], None], *, verb: str = "", overwrites: bool = False) -> None:
        """Show the form, and call `save` unless it is left. With `overwrites`, saving asks first."""
        self._overwrites, self._verb = overwrites, tr("save over it") if overwrites else verb
        self.workbench.app.push_screen(self, lambda form: save(form) if form else None)

    def body(self) -> ComposeResult:
        if self._blocks:
            yield Reader(self._blocks, classes="notice")
        yield self._text
        with Grid():
            for name, widget in self._fields.items():
                yield Label(line(tr(_LABELS[name][0])))
                yield widget
        yield self._advice

    def hints(self) -> Sequence[Hint]:
        completing = self.focused is not None and self.focused.id == "files"
        middle = keys.ACCEPT_COMPLETION if completing else keys.TO_EXTERNAL
        return (keys.SAVE, self._verb), middle, keys.BACK

    def on_mount(self) -> None:
        self._text.move_cursor(self._text.document.end)
        self.set_focus(field := self._focus_first)
        if isinstance(field, Input) and field.value and field.id in SEPARATORS:
            field.value += f"{SEPARATORS[field.id][0]} "  # Ready for one more.
            field.action_end()

    def on_descendant_focus(self) -> None:
        self._advise()
        self.query_one(Hints).refresh()

    def on_input_changed(self) -> None:
        self._advise()

    def on_input_submitted(self) -> None:
        self.action_save()

    def action_save(self) -> None:
        if self._overwrites:
            confirm(self.workbench, tr("Save over their change?"), self._blocks, tr("save mine"), self._save)
        else:
            self._save()

    def action_to_external(self) -> None:
        if (text := external_text(self.workbench, self.form.text)) is not None:
            self._start = replace(self._start, text=text)
            self._text.replace(visible(text), (0, 0), self._text.document.end)

    def action_back(self) -> None:
        if self.form != self._saved:
            warning = [plain(tr("They have not been saved."))]
            confirm(self.workbench, tr("Discard your changes?"), warning, tr("discard"), self.close)
        else:
            self.close()

    def _save(self) -> None:
        self.close(self.form)

    def _field(self, name: str, value: str) -> Input | Select[str]:
        if name in _OPTIONS:
            options = [(line(tr(option)), option) for option in dict.fromkeys((*_OPTIONS[name], value))]
            return Select(options, value=value, allow_blank=False, compact=True, id=name)
        return Input(
            visible(value),
            tr(_LABELS[name][1]),
            suggester=self._suggester if name == "files" else None,
            select_on_focus=name not in SEPARATORS,
            compact=True,
            id=name,
        )

    def _advise(self) -> None:
        """Explain the field that has the focus. For files, count the matches and list completions."""
        field = self.focused
        if not (isinstance(field, Input) and field.id == "files"):
            self._advice.show([muted(tr(_EXPLANATIONS.get(field.id or "", "") if field else ""))])
            return
        engine, typed = self.workbench.engine, field.value

        def read() -> list[Block]:
            self._suggester.files = self._suggester.files or engine.triggers.files()
            if not (patterns := split_items("files", typed)[-_MOST_COUNTED:]):
                return [muted(tr(_EXPLANATIONS["files"]))]
            counts = Content("  ").join(_counted(each, count_files(engine, each)) for each in patterns[::-1])
            last, found = self._suggester.options(typed)
            names = muted("  ".join(each[last.rfind("/") + 1 :] for each in found))
            return [lambda width: [each.truncate(width, ellipsis=True) for each in (counts, names)]]

        def show(blocks: list[Block]) -> None:
            if self.focused is field:
                self._advice.show(blocks)

        self.workbench.calls.read(self, read, show)


def _counted(pattern: str, count: int) -> Content:
    return Content.assemble(
        line(pattern), " ", line(files_matched(count), "$success" if count else "$warning")
    )


def _as_stored(typed: str, original: str) -> str:
    """Turn the pictures of control characters back into them, unless the original held the picture."""
    if typed == visible(original):
        return original
    for character in set(UNSAFE.findall(original)):
        if visible(character) not in original:
            typed = typed.replace(visible(character), character)
    return typed
