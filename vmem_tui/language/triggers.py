"""The words for each kind of trigger, in forms, menus and descriptions."""

from msgspec import Struct

from vmem_tui.language import phrase


class TriggerWords(Struct, frozen=True):
    label: str
    noun: str
    add: str
    example: str
    explanation: str
    moment: str


TRIGGER_WORDS = {
    "files": TriggerWords(
        phrase("Files"),
        phrase("file"),
        phrase("Add a file or a glob…"),
        phrase("such as shop/money.py, api/**/*.py"),
        phrase("Sent when the agent reads or edits these. A pattern that starts with ! excludes."),
        phrase("on reading or editing"),
    ),
    "commands": TriggerWords(
        phrase("Commands"),
        phrase("command"),
        phrase("Add a command…"),
        phrase("such as git push; make deploy"),
        phrase("Sent when a command starts with one of these. One that starts with ! excludes."),
        phrase("on running"),
    ),
    "errors": TriggerWords(
        phrase("Errors"),
        phrase("error"),
        phrase("Add an error…"),
        phrase("such as pg_config executable not found"),
        phrase("Sent when the output of a failed command holds one of these."),
        phrase("on the error"),
    ),
}
