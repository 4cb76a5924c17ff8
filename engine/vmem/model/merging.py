"""The one rule for making one memory of several: it loses nothing that any of them has."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from vmem.model.clock import from_millis, to_millis
from vmem.model.memory import DEFAULTS, LISTS, TAG, TRIGGERS, Memory
from vmem.model.revision import Fields, members, set_fields

_FIRST_GIVEN = ("title", "topic", "kind", "source")
_GREATEST = ("importance", "pinned", "guard")
_AS_STORED = (*_FIRST_GIVEN, *_GREATEST, "metadata", "triggers_by")


def united(states: Sequence[Fields]) -> dict[str, Any]:
    """Return the union of these stored fields, but for text and scope. Of single values, the first wins."""

    def given(name: str) -> list[Any]:
        return [state[name] for state in states if state.get(name)]

    expiries = given("expires")
    triggered = [state for state in states if any(state.get(name) for name in TRIGGERS)]
    return {
        **{
            name: next((v for v in given(name) if v != DEFAULTS[name]), DEFAULTS[name])
            for name in _FIRST_GIVEN
        },
        **{name: max(given(name), default=DEFAULTS[name]) for name in _GREATEST},
        **{name: list(dict.fromkeys(item for own in given(name) for item in own)) for name in LISTS},
        **set_fields(TAG, (tag for state in states for tag in members(state, TAG))),
        "metadata": {key: value for own in reversed(given("metadata")) for key, value in own.items()},
        "expires": max(expiries) if len(expiries) == len(states) else None,
        # The names sort from the strongest source to the weakest.
        "triggers_by": min((state.get("triggers_by") or "" for state in triggered), default=""),
    }


def fields_of(memory: Memory) -> dict[str, Any]:
    """Return the stored form of the fields that `united` merges."""
    return {
        **{name: getattr(memory, name) for name in _AS_STORED},
        **{name: list(getattr(memory, name)) for name in LISTS},
        **set_fields(TAG, memory.tags),
        "expires": memory.expires_at and to_millis(memory.expires_at),
    }


def merge_duplicates(duplicates: Sequence[Memory]) -> Memory:
    """Return the one memory, under the lowest id, that equal texts in one scope show as."""
    if len(duplicates) == 1:
        return duplicates[0]
    ordered = sorted(duplicates, key=lambda each: each.id)
    # An agent must not change a person's rule by writing a duplicate of it.
    is_rule = any(each.protected for each in ordered)
    heard = [each for each in ordered if not is_rule or each.protected or each.written_by != "agent"]
    fields, newest = united(list(map(fields_of, heard))), max(ordered, key=lambda each: each.updated_at)
    fields |= {name: tuple(fields[name]) for name in LISTS}
    return replace(
        ordered[0],
        **{name: fields[name] for name in (*_AS_STORED, *LISTS)},
        tags=members(fields, TAG),
        expires_at=fields["expires"] and from_millis(fields["expires"]),
        written_by=heard[0].written_by,
        approved_by=tuple(
            sorted({who for m in heard if m.title == fields["title"] for who in m.approved_by})
        ),
        unhelpful=all(each.unhelpful for each in heard),
        stale=any(each.stale for each in heard),
        created_at=min(each.created_at for each in ordered),
        updated_at=newest.updated_at,
        version=newest.version,
    )
