"""Checks, cleans and redacts what a caller gives, before any of it is written or searched for."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import timedelta
from pathlib import PurePath, PurePosixPath
from typing import Any, Protocol, TypeVar

import msgspec
from msgspec.structs import replace

from vmem.errors import AmbiguousIdError, InvalidInputError, Message, NotFoundError
from vmem.model.clock import after, to_millis
from vmem.model.file_patterns import pattern_fault, with_slashes
from vmem.model.ids import MIN_PREFIX_LENGTH
from vmem.model.memory import KINDS, LISTS, Draft, Edit
from vmem.model.query import Filters, Selection
from vmem.model.trigger import TRIGGER_KINDS
from vmem.text.cleaning import clean
from vmem.text.display import one_line
from vmem.text.secrets import is_secret_name, redact, redact_under

MAX_TEXT_LENGTH = 100_000
MAX_LABEL_LENGTH = 500
MAX_LIST_LENGTH = 200
MAX_METADATA_BYTES = 100_000


def stored_fields(given: Draft | Edit, project_root: Callable[[], PurePath]) -> dict[str, Any]:
    """Return the fields that were given, as they are stored. Tags are apart, in `checked_tags`."""
    fields: dict[str, Any] = {}
    if given.text is not None:
        fields["text"] = checked_text(given.text, given.title or "")
    if given.title is not None:
        fields["title"] = _label(given.title, "title")
    if given.kind is not None:
        fields["kind"] = checked_kind(given.kind)
    if given.topic is not None:
        fields["topic"] = checked_topic(given.topic)
    if given.metadata is not None:
        fields["metadata"] = _metadata(given.metadata)
    if given.importance is not None:
        if type(given.importance) is not int or not 1 <= given.importance <= 5:
            raise InvalidInputError(
                "Importance is a whole number from 1 to 5, not {given}.", given=repr(given.importance)
            )
        fields["importance"] = given.importance
    if given.ttl is not None:
        fields["expires"] = to_millis(after(given.ttl)) if isinstance(given.ttl, timedelta) else None
    for name in LISTS:
        if (items := getattr(given, name)) is not None:
            fields[name] = checked_list(name, items, project_root)
    if given.guard is not None:
        fields["guard"] = bool(given.guard)
    if given.source is not None:
        fields["source"] = given.source and _relative(
            with_slashes(_label(given.source, "source")), project_root
        )
    return fields


def checked_list(name: str, items: Iterable[str], project_root: Callable[[], PurePath]) -> list[str]:
    """Return a memory's tags, cues or triggers of one kind as they are stored."""
    if name == "tags":
        return list(checked_tags(items))
    if name == "files":
        return list(dict.fromkeys(_cited_file(path, project_root) for path in _labels(items, "file")))
    kind = next((kind for kind in TRIGGER_KINDS if kind.field == name), None)
    return _triggers(items, kind.name) if kind else _labels(items, "cue")


def check_length(items: Sequence[str], what: str) -> None:
    if len(items) > MAX_LIST_LENGTH:
        raise InvalidInputError(
            "A memory can have at most {limit} {what}s, not {count:,}.",
            what=Message(what),
            limit=MAX_LIST_LENGTH,
            count=len(items),
        )


def check_guard(guard: object, commands: Sequence[str]) -> None:
    if guard and not commands:
        raise InvalidInputError("A guard needs a command to refuse. Give one, such as `git push`.")


def checked_text(text: str, title: str = "") -> str:
    if len(text) > 2 * MAX_TEXT_LENGTH or len(text := clean(text)) > MAX_TEXT_LENGTH:
        raise InvalidInputError(
            "The text has {count:,} characters, and a memory can hold {limit:,}. Split it.",
            count=len(text),
            limit=MAX_TEXT_LENGTH,
        )
    if not text:
        raise InvalidInputError("The text is empty, so there is nothing to save.")
    if not (text := redact_under(title, text).strip()):
        raise InvalidInputError("All of the text is marked <private>, so there is nothing to save.")
    return text


def checked_kind(kind: str) -> str:
    if kind not in KINDS:
        raise InvalidInputError(
            "{kind} is not a kind. Choose one of: {kinds}.", kind=repr(kind), kinds=", ".join(KINDS)
        )
    return kind


def checked_topic(topic: str) -> str:
    return "/".join(part for piece in _label(topic, "topic").split("/") if (part := piece.strip()))


def checked_tags(tags: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(tag.lower() for tag in _labels(tags, "tag")))


def _label(text: str, what: str) -> str:
    if len(text) > MAX_LABEL_LENGTH:
        raise InvalidInputError(
            "A {what} can be at most {limit} characters, not {count:,}.",
            what=Message(what),
            limit=MAX_LABEL_LENGTH,
            count=len(text),
        )
    return " ".join(redact(clean(text)).split())


def _labels(texts: Iterable[str], what: str) -> list[str]:
    items = [texts] if isinstance(texts, str) else list(texts)
    check_length(items, what)
    return list(dict.fromkeys(label for item in items if (label := _label(item, what))))


def _triggers(texts: Iterable[str], what: str) -> list[str]:
    items = [texts] if isinstance(texts, str) else list(texts)
    if not all(_label(item, what).strip("!&|; ") for item in items):
        raise InvalidInputError(
            "An empty {what} would match everything. Give its first words.", what=Message(what)
        )
    return _labels(items, what)


def _cited_file(pattern: str, project_root: Callable[[], PurePath]) -> str:
    excluding = "!" * pattern.startswith("!")
    cited = excluding + _relative(spelled := with_slashes(pattern.removeprefix("!")), project_root)
    if spelled.endswith("/") and "*" in cited.rpartition("/")[2] and not cited.endswith("**"):
        cited += "/"  # It tells the folders of `packages/*/` from the files of `packages/*`.
    if fault := pattern_fault(cited):
        raise InvalidInputError(
            "{pattern} is not a valid path or glob: {fault}.", pattern=pattern, fault=fault
        )
    return cited


def _relative(path: str, project_root: Callable[[], PurePath]) -> str:
    # On Windows, /elsewhere/a.py has no drive and is not absolute, and PurePath would drop a glob's escapes.
    if not PurePath(path).anchor:
        return str(PurePosixPath(path))
    if not PurePath(path).is_relative_to(root := project_root()):
        raise InvalidInputError(
            "{path} is outside the project ({root}). Cite a file inside it.", path=path, root=root
        )
    return str(PurePosixPath(*PurePosixPath(path).parts[len(PurePosixPath(root.as_posix()).parts) :]))


def _metadata(metadata: Mapping[str, Any]) -> dict[str, Any]:
    try:
        encoded = msgspec.json.encode(_safe_value("", msgspec.to_builtins(dict(metadata), str_keys=True)))
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidInputError(
            "Metadata must be a mapping of JSON values: {reason}.", reason=str(error)
        ) from error
    if (size := len(encoded)) > MAX_METADATA_BYTES:
        raise InvalidInputError(
            "Metadata can be at most {limit:,} bytes of JSON, not {count:,}.",
            limit=MAX_METADATA_BYTES,
            count=size,
        )
    return msgspec.json.decode(encoded, type=dict[str, Any])


def _safe_value(name: str, value: Any) -> Any:
    if isinstance(value, dict):
        return {redact(clean(key)): _safe_value(key, item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_safe_value(name, item) for item in value]
    if value and not isinstance(value, bool) and is_secret_name(name):
        return "[redacted:secret]"
    return redact(clean(value)) if isinstance(value, str) else value


class _Identified(Protocol):
    @property
    def id(self) -> str: ...


Item = TypeVar("Item", bound=_Identified)


def one_by_prefix(given: str, find: Callable[[str], Sequence[Item]], noun: str, listing: str) -> Item:
    """Return the one item whose id starts as given. `listing` is the command that shows such ids."""
    prefix = clean(given).lower()
    matches = find(prefix) if len(prefix) >= MIN_PREFIX_LENGTH else []
    if not matches:
        raise NotFoundError(
            "No {noun} has the id {id}. `{listing}` shows their ids.",
            noun=Message(noun),
            id=repr(one_line(given, 40)),
            listing=listing,
        )
    if len(matches) > 1:
        raise AmbiguousIdError(
            "The id {id} could mean any of: {ids}.", id=prefix, ids=", ".join(item.id for item in matches)
        )
    return matches[0]


def checked_selection(selection: Selection) -> Selection:
    """Spell the filters the way that the fields are stored."""
    given = selection.filters
    if given == Filters():
        return selection
    filters = replace(
        given,
        topic=given.topic and checked_topic(given.topic),
        tags=checked_tags(given.tags),
        kinds=tuple(map(checked_kind, given.kinds)),
        origin=given.origin and clean(given.origin),
        source=given.source and clean(given.source).replace("\\", "/").removeprefix("./").rstrip("/"),
        containing=given.containing and clean(given.containing)[:1000],
    )
    return replace(selection, filters=filters)
