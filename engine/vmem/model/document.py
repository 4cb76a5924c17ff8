"""The knowledge base's documents. Their passages are derived, and indexed beside the memories."""

from collections.abc import Mapping
from datetime import datetime
from typing import Literal

from msgspec import Struct

from vmem.model.ids import digest, short_id
from vmem.model.scope import GLOBAL

DOCUMENT = "document"
COLLECTION = "collection"
STAGING = "staging"
STAGED_TEXT = "staged-text"
"""The areas of local state that hold the documents that wait for a commit, by id."""
CONTENT = "content"
"""The field that holds a document's sections. It is one field, so that two versions never mix."""
OVERRULES = "overrules"
"""The field of a decision that lists [document id, sentence key] for what is no longer to be believed."""


class Section(Struct, frozen=True):
    """The text under one heading, or on one page."""

    heading: str
    text: str
    unit: Literal["line", "page"] = "line"
    spans: tuple[tuple[int, int], ...] = ()
    """Where each chunk starts and ends in the text."""
    lines: tuple[tuple[int, int], ...] = ()
    """Each chunk's first and last line in the source, or its page."""


State = Literal["published", "new", "changed", "deleted"]


class Document(Struct, frozen=True):
    """A document as it is listed. Every state but `published` waits for a commit."""

    id: str
    source: str
    scope_id: str
    state: State
    passages: int
    at: datetime

    @property
    def short_id(self) -> str:
        return short_id(self.id)


class Staged(Struct, frozen=True):
    """What one `add` did."""

    documents: tuple[Document, ...]
    unchanged: int
    embedded: int
    conflicts: int
    skipped: tuple[str, ...]


class Collection(Struct, frozen=True):
    """A saved query over memories and documents."""

    id: str
    name: str = ""
    query: str = ""
    topic: str = ""
    tags: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()


def named_id(record_type: str, scope_id: str, name: str, author: str) -> str:
    """Return an id that is the same on every machine. In `global`, each person has ids of their own."""
    return digest(record_type, scope_id, name, author if scope_id == GLOBAL else "")


def sentences_overruled(decision: Mapping[str, object], of_document: str) -> set[str]:
    listed = decision.get(OVERRULES)
    return {key for id_, key in listed if id_ == of_document} if isinstance(listed, list) else set()
