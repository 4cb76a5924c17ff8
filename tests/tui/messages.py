"""Finds the messages to translate in the source of the interface and of the engine."""

import ast
import builtins
from functools import cache
from pathlib import Path
from typing import get_args

from vmem.model.injection import HeldBack
from vmem.model.memory import KINDS
from vmem_tui.keys import GO_TO_TAB, GROUPS
from vmem_tui.language import STORED_WORDS

SOURCE = Path(__file__).parents[2] / "vmem_tui"
ENGINE = Path(__file__).parents[2] / "engine" / "vmem"
# The interface shows nothing of the other front ends, but for the failures that they report to Health.
NOT_SHOWN = ("cli", "servers")
REPORTING = ("servers/turns.py", "servers/service.py")


def messages():
    """Return each message of the interface, with its plural or None."""
    found = dict.fromkeys([*(group.title for group in GROUPS), *STORED_WORDS, *KINDS])
    for binding in (*(binding for group in GROUPS for binding in group.members), *GO_TO_TAB.values()):
        found |= dict.fromkeys((binding.description, binding.tooltip))
    for path in sorted(SOURCE.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("tr", "trn", "phrase"):
                texts = [each.value for each in node.args[:2] if isinstance(each, ast.Constant)]
                if texts and isinstance(texts[0], str):
                    found[texts[0]] = texts[1] if node.func.id == "trn" else found.get(texts[0])
    return found


def engine_messages():
    """Return the engine's message templates, and the fixed text of its errors, checks and progress."""
    found = list(get_args(HeldBack))
    for node in _engine_nodes():
        name = getattr(node.func, "id", "") if isinstance(node, ast.Call) else ""
        if name in ("Message", "Progress", "Task") or _is_error(name):
            found += _texts(*node.args[:1])
        elif name == "Check":
            found += _texts(*node.args[:1], *node.args[2:])
        elif isinstance(node, ast.Assign):
            found += _texts(*_assigned_templates(node))
    return dict.fromkeys(filter(None, found))


def untranslatable():
    """Return the engine's errors and progress whose values are put in before they can be translated."""
    calls = ((getattr(n.func, "id", ""), n.args) for n in _engine_nodes() if isinstance(n, ast.Call))
    texts = (args[0] for name, args in calls if args and (name == "Progress" or _is_error(name)))
    return [ast.unparse(text) for text in texts if isinstance(text, ast.JoinedStr)]


def engine_strings():
    """Return every fixed string in the engine. Those that reach the interface are looked up as they are."""
    return set(_texts(*_engine_nodes()))


def _is_error(name):
    return name.endswith("Error") and not hasattr(builtins, name) and name != "MalformedError"


@cache
def _engine_nodes():
    paths = [p for p in sorted(ENGINE.rglob("*.py")) if p.relative_to(ENGINE).parts[0] not in NOT_SHOWN]
    reported = [node for name in REPORTING for node in _nodes(ENGINE / name) if _is_message(node)]
    return [
        *(node for path in paths for node in _nodes(path)),
        *(n for each in reported for n in ast.walk(each)),
    ]


def _nodes(path):
    return ast.walk(ast.parse(path.read_text("utf-8")))


def _is_message(node):
    is_call = isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Message"
    return is_call or (isinstance(node, ast.Assign) and _assigned_templates(node))


def _assigned_templates(node):
    target, value = node.targets[0], node.value
    are_tuples = isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple)
    pairs = zip(target.elts, value.elts, strict=False) if are_tuples else [(target, value)]
    return [text for name, text in pairs if getattr(name, "id", "") == "template"]


def _texts(*nodes):
    for node in nodes:
        if isinstance(node, ast.IfExp):
            yield from _texts(node.body, node.orelse)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value
