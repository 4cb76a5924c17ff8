"""Finds sentences of documents that contradict a memory, or a sentence of another document."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from vmem.curation.detection.record import record_conflicts
from vmem.curation.detection.sentences import Sentence, SentenceIndex, sentences_of
from vmem.journal.passages import sentence_key
from vmem.model.conflict import Party, StoredConflict
from vmem.model.document import DOCUMENT
from vmem.model.ids import digest
from vmem.model.memory import Memory
from vmem.model.query import Corpus, Selection
from vmem.model.scope import GLOBAL
from vmem.ports.storage import VectorBackend
from vmem.retrieval.embeddings import Embeddings
from vmem.scopes.directory import visible_from
from vmem.text.comparison import compare
from vmem.text.terms import query_terms

_PASSAGES_PER_MEMORY = 5
_PER_SENTENCE = 8
_ALL = 2**31


class DocumentScanner:
    def __init__(self, backend: VectorBackend, embeddings: Embeddings) -> None:
        self._backend = backend
        self._embeddings = embeddings

    def scan(self, scope_id: str, fresh: Sequence[Memory], replaced: set[str]) -> int:
        """Record what `fresh` passages contradict. Live passages of the `replaced` documents do not count."""
        index = SentenceIndex(
            sentences := [sentence for passage in fresh for sentence in sentences_of(passage)]
        )
        fresh_ids = {passage.id for passage in fresh}
        memories = self._near(sentences, scope_id, "memories")
        published = (
            sentence
            for passage in self._near(sentences, scope_id, "passages")
            if passage.id not in fresh_ids
            and passage.citation
            and passage.citation.document_id not in replaced
            for sentence in sentences_of(passage)
        )
        conflicts = [conflict for memory in memories for conflict in self._with_memory(index, memory)]
        conflicts += [
            conflict for pair in index.look_alikes(published) if (conflict := self._stored_conflict(*pair))
        ]
        with self._backend.transaction():
            record_conflicts(self._backend, conflicts)
        return len(conflicts)

    def against_memories(self, memories: Sequence[Memory]) -> list[StoredConflict]:
        """Find the published sentences that contradict these new or changed memories."""
        conflicts: list[StoredConflict] = []
        for memory in memories if memories and self._backend.keywords.population(None, "passages") else ():
            selection = _around(memory.scope_id, "passages")
            ids = self._backend.keywords.search(
                query_terms(memory.text[:2000]), selection, _PASSAGES_PER_MEMORY
            )
            passages = self._backend.memories.get(ids).values()
            conflicts += self._with_memory(
                SentenceIndex(s for p in passages for s in sentences_of(p)), memory
            )
        return conflicts

    def catch_up(self) -> None:
        """Scan the passages that were published without it, as by an import."""
        by_scope: dict[str, list[Memory]] = defaultdict(list)
        for passage in self._backend.memories.unexamined(_ALL, corpus="passages"):
            by_scope[passage.scope_id].append(passage)
        for scope_id, passages in by_scope.items():
            self.scan(scope_id, passages, set())
            with self._backend.transaction():
                self._backend.memories.mark_examined(passages)

    def _near(self, sentences: Sequence[Sentence], scope_id: str, corpus: Corpus) -> Iterator[Memory]:
        """Yield the best keyword matches of each sentence, or all that is live if that is no more."""
        keywords, selection = self._backend.keywords, _around(scope_id, corpus)
        if keywords.population(selection.scope_ids, corpus) <= _PER_SENTENCE * len(sentences):
            ids = self._backend.memories.ids(selection, "oldest")
        else:
            found = (keywords.search(sentence.terms, selection, _PER_SENTENCE) for sentence in sentences)
            ids = sorted({id_ for matches in found for id_ in matches})
        for start in range(0, len(ids), 1000):
            yield from self._backend.memories.get(ids[start : start + 1000]).values()

    def _with_memory(self, index: SentenceIndex, memory: Memory) -> Iterator[StoredConflict]:
        for claim in sentences_of(memory):
            yield from filter(
                None, (self._stored_conflict(sentence, claim) for sentence in index.about(claim))
            )

    def _stored_conflict(self, sentence: Sentence, other: Sentence) -> StoredConflict | None:
        # A heading says what its sentences are about, and those of two documents seldom say it alike.
        titles = (other.holder.title, sentence.holder.title) if other.holder.citation else ("", "")
        verdict = compare(other.text, sentence.text, None, (_subject(titles[0]), _subject(titles[1])))
        if not verdict or verdict.kind != "disagree":
            return None
        keys = [sentence_key(each.text) for each in (sentence, other)]
        holders = sentence.holder, other.holder
        sides = (
            f"{holder.citation.document_id}:{key}"
            if holder.citation
            else f"{holder.id}:{holder.content_digest}"
            for holder, key in zip(holders, keys, strict=True)
        )
        parties = tuple(Party(holder.id, holder.content_digest) for holder in holders)
        return StoredConflict(
            digest(DOCUMENT, *sorted(sides)), DOCUMENT, verdict.reason, parties, details={"keys": keys}
        )


def _subject(heading: str) -> str:
    return heading.rpartition(" > ")[2]


def _around(scope_id: str, corpus: Corpus) -> Selection:
    return Selection(None if scope_id == GLOBAL else visible_from(scope_id), corpus=corpus)
