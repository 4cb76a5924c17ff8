"""The messages that the interface's source asks to have translated."""

import ast
from pathlib import Path

from vmem_tui.keys import GO_TO_TAB, GROUPS

SOURCE = Path(__file__).parents[2] / "vmem_tui"


def messages():
    """Return each message of the interface, with its plural or None."""
    found = dict.fromkeys(group.title for group in GROUPS)
    for binding in (*(binding for group in GROUPS for binding in group.members), *GO_TO_TAB.values()):
        found |= dict.fromkeys((binding.description, binding.tooltip))
    for path in sorted(SOURCE.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("tr", "trn", "phrase"):
                texts = [each.value for each in node.args[:2] if isinstance(each, ast.Constant)]
                if texts and isinstance(texts[0], str):
                    found[texts[0]] = texts[1] if node.func.id == "trn" else found.get(texts[0])
    return found
