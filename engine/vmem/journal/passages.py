"""Derives a document's passages, less the sentences that a person has overruled."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime

import msgspec
from msgspec.structs import replace

from vmem.model.document import CONTENT, Section, sentences_overruled
from vmem.model.ids import digest
from vmem.model.memory import Citation, Memory
from vmem.model.record import ABOUT
from vmem.model.revision import Fields
from vmem.model.scope import Scope
from vmem.ports.storage import MemoryEntry, VectorBackend
from vmem.text.cleaning import dedupe_key
from vmem.text.sentences import on_one_line, sentence_spans
from vmem.text.terms import index_terms

_GAP = "[overruled]"


def sections_in(fields: Fields) -> list[Section]:
    return [] if fields.get("forgotten") else msgspec.convert(fields.get(CONTENT) or [], list[Section])


def passages_of(
    document_id: str, source: str, sections: Sequence[Section], scope: Scope, at: datetime
) -> Iterator[tuple[Memory, Section]]:
    """Yield the passages. An id derives from the words, so one that an edit leaves alone keeps its vector."""
    seen: Counter[str] = Counter()
    for section in sections:
        for (start, end), (first, last) in zip(section.spans, section.lines, strict=False):
            text = section.text[start:end]
            seen[words := digest(section.heading, text)] += 1
            passage_id = digest(document_id, words, str(seen[words]))
            passage = Memory(
                *(passage_id, text, section.heading, scope.name, scope.id, "document", "", (), {}, 3, False),
                *(None, "kb", False, False, False, at, "person", at, passage_id),
                citation=Citation(document_id, source, first, last, section.unit),
            )
            yield passage, section


def passage_entry(passage: Memory, home_scope_id: str, overruled: Collection[str] = ()) -> MemoryEntry:
    staged = bool(passage.citation and passage.citation.staged)
    passage = replace(passage, text=without(passage.text, overruled)) if overruled else passage
    terms = {} if staged else index_terms(passage.content)
    return MemoryEntry(passage, home_scope_id, passage.id, not staged, terms)


def overruled_in(backend: VectorBackend, document_id: str) -> set[str]:
    link = f"{ABOUT}:{document_id}"
    decisions = backend.entries.get(backend.entries.linked([link]).get(link, ())).values()
    return {k for d in decisions if d.status == "decided" for k in sentences_overruled(d.fields, document_id)}


def sentence_key(sentence: str) -> str:
    """Return the key that decisions store for a sentence, whatever punctuation closes it."""
    line = on_one_line(sentence)
    bare = line.rstrip(".。!?;,！？；，．")
    return dedupe_key(bare if bare and bare[-1] not in " /\\" else line)


def without(text: str, overruled: Collection[str]) -> str:
    for start, end in reversed(list(sentence_spans(text))) if overruled else ():
        if sentence_key(text[start:end]) in overruled:
            text = f"{text[:start]}{_GAP}{text[end:]}"
    return text
