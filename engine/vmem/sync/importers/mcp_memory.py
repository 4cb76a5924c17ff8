"""The knowledge graph of the reference MCP memory server, in JSON Lines."""

import re
from pathlib import Path

import msgspec

from vmem.files import opening, read_lines
from vmem.model.bundle import Note
from vmem.sync.formats.records import UNREADABLE
from vmem.sync.importers.rows import MAX_JSON_BYTES, Found, from_rows, source
from vmem.text.display import one_line
from vmem.text.secrets import redact

TOOL = "MCP memory server"
_SIGNATURE = re.compile(rb'(?m)^\s{0,20}\{[^\n{]*"(?:entityType|relationType)"\s*:')


class _Entity(msgspec.Struct, tag="entity", rename="camel"):
    name: str
    entity_type: str = ""
    observations: tuple[object, ...] = ()

    def note(self, observation: str) -> Note:
        return Note(observation, source(TOOL, self.name, observation), self.name, tags=(self.entity_type,))


class _Relation(msgspec.Struct, tag="relation", rename={"start": "from", "relation": "relationType"}):
    start: str
    relation: str
    to: str


def is_graph(path: Path) -> bool:
    start = opening(path)
    return start.startswith(b"{") and _SIGNATURE.search(start) is not None


def read_graph(path: Path) -> Found:
    decoder: msgspec.json.Decoder[_Entity | _Relation] = msgspec.json.Decoder(_Entity | _Relation)
    for number, line in enumerate(read_lines(path, MAX_JSON_BYTES), 1):
        if not line.strip():
            continue
        try:
            item = decoder.decode(line)
        except UNREADABLE as error:
            yield f"line {number}: {error}"
            continue
        if isinstance(item, _Entity) and not item.observations:
            yield f"line {number}: the entity {one_line(redact(item.name), 80)} has no observations"
        elif isinstance(item, _Entity):
            yield from from_rows(f"line {number}, observation", item.observations, str, item.note)
        else:
            parts = item.start, item.relation, item.to
            yield Note(" ".join(parts), source(TOOL, *parts), tags=("relation",))
