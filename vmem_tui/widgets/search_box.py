from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widgets import Input

MAX_TYPED_LENGTH = 100_000


class SearchBox(Input):
    """One line above a list. It shows only while it has the focus or holds text."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("down", "submit", show=False)]

    def __init__(self, placeholder: str) -> None:
        super().__init__(placeholder=placeholder, compact=True, max_length=MAX_TYPED_LENGTH)

    def on_input_changed(self, event: Input.Changed) -> None:
        self.set_class(bool(event.value), "in-use")
