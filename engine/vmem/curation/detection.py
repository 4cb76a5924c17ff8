"""Embeds and compares what has changed, and records the pairs that disagree or say the same."""

import logging
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, product
from math import ceil

from msgspec import Struct
from msgspec.structs import replace

from vmem.errors import StoreError, message_parts
from vmem.journal.journal import Change, Journal
from vmem.journal.passages import sentence_key
from vmem.model.candidate import CANDIDATE
from vmem.model.conflict import Party, StoredConflict
from vmem.model.document import DOCUMENT
from vmem.model.file_patterns import may_overlap
from vmem.model.ids import digest
from vmem.model.memory import Memory
from vmem.model.query import Corpus, Selection
from vmem.model.scope import GLOBAL
from vmem.ports.storage import VectorBackend, memories_in, twin_ids
from vmem.retrieval.embeddings import Embeddings
from vmem.scopes.directory import visible_from
from vmem.text.comparison import MIN_COSINE, compare
from vmem.text.overlap import TermIndex, held
from vmem.text.sentences import on_one_line, sentence_spans
from vmem.text.terms import query_terms

_LONGEST = 400
_PER_CLAIM = 3
_ALIKE = 0.7
_MOST_ALIKE = 2
# These say nothing by themselves: what "it" or an imperative is about stands in a heading or a signature.
_DEPENDENT = re.compile(
    r"(?i:it|its|this|that|these|those|they|otherwise|if|when|returns?|raises?|see|note|for example|"
    r"(?:the )?defaults?|new in|changed in|added in|deprecated)\b|[^\w`*\"“]|[a-z]|它|该|此|这|否则|默认|返回"
)
_CODE = re.compile(r"[=(){};<>|]|::|--")


class ComparedSentence(Struct, frozen=True):
    holder: Memory
    text: str
    terms: tuple[str, ...]
    """Less the numbers, which are where such sentences tend to differ."""

    @property
    def source(self) -> str:
        return self.holder.citation.document_id if self.holder.citation else self.holder.id

    @property
    def stands_alone(self) -> bool:
        return not (_DEPENDENT.match(self.text) or _CODE.search(self.text) or self.text.endswith(":"))


def sentences_of(holder: Memory) -> Iterator[ComparedSentence]:
    for start, end in sentence_spans(holder.text):
        if end - start <= _LONGEST:
            text = on_one_line(holder.text[start:end])
            terms = tuple(sys.intern(term) for term in query_terms(text) if not term[0].isdigit())
            if len(terms) > 1:
                yield ComparedSentence(holder, text, terms)


class SentenceIndex:
    def __init__(self, sentences: Iterable[ComparedSentence]) -> None:
        # Chunks overlap, so a sentence can come twice.
        self._sentences = list({(s.source, s.text): s for s in reversed(list(sentences))}.values())
        self._index = TermIndex[int]()
        for place, sentence in enumerate(self._sentences):
            self._index.add(place, sentence.terms)

    def about(self, claim: ComparedSentence) -> list[ComparedSentence]:
        """The sentences most like a memory's, of those that hold half its terms."""
        found = sorted(self._sharing(claim, 0.5), key=lambda pair: -pair[0])
        return [sentence for _, sentence in found if sentence.text != claim.text][:_PER_CLAIM]

    def look_alikes(
        self, others: Iterable[ComparedSentence]
    ) -> Iterator[tuple[ComparedSentence, ComparedSentence]]:
        """Pairs from different documents. A form of words that recurs is a template, and no claim."""
        pairs = []
        partners: dict[str, set[str]] = defaultdict(set)
        for other in chain(others, self._sentences):
            for shared, sentence in self._sharing(other, _ALIKE) if other.stands_alone else ():
                if sentence.text != other.text and shared >= _ALIKE:
                    partners[sentence.text].add(other.text)
                    partners[other.text].add(sentence.text)
                    if sentence.source != other.source and sentence.stands_alone:
                        pairs.append((sentence, other))
        return (pair for pair in pairs if all(len(partners[each.text]) <= _MOST_ALIKE for each in pair))

    def _sharing(self, wanted: ComparedSentence, share: float) -> Iterator[tuple[float, ComparedSentence]]:
        """Yield each sentence that holds this share of its terms, with the share of its own that they are."""
        terms = set(wanted.terms)
        for place in self._index.sharing(terms, max(ceil(share * len(terms)), 2)):
            yield held(set(self._sentences[place].terms), terms), self._sentences[place]


_PASSAGES_PER_MEMORY = 5
_PER_SENTENCE = 8
_ALL = 2**31


class DocumentScanner(Struct, frozen=True):
    backend: VectorBackend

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
        with self.backend.transaction():
            record_conflicts(self.backend, conflicts)
        return len(conflicts)

    def against_memories(self, memories: Sequence[Memory]) -> list[StoredConflict]:
        """Find the published sentences that contradict these new or changed memories."""
        conflicts: list[StoredConflict] = []
        for memory in memories if memories and self.backend.keywords.population(None, "passages") else ():
            selection = _around(memory.scope_id, "passages")
            ids = self.backend.keywords.search(
                query_terms(memory.text[:2000]), selection, _PASSAGES_PER_MEMORY
            )
            passages = self.backend.memories.get(ids).values()
            conflicts += self._with_memory(
                SentenceIndex(s for p in passages for s in sentences_of(p)), memory
            )
        return conflicts

    def catch_up(self) -> None:
        """Scan the passages that were published without it, as by an import."""
        by_scope: dict[str, list[Memory]] = defaultdict(list)
        for passage in self.backend.memories.unexamined(_ALL, corpus="passages"):
            by_scope[passage.scope_id].append(passage)
        for scope_id, passages in by_scope.items():
            self.scan(scope_id, passages, set())
            with self.backend.transaction():
                self.backend.memories.mark_examined(passages)

    def _near(self, sentences: Sequence[ComparedSentence], scope_id: str, corpus: Corpus) -> Iterator[Memory]:
        """Return the best keyword matches of each sentence, or all that is live if that is no more."""
        keywords, selection = self.backend.keywords, _around(scope_id, corpus)
        if keywords.population(selection.scope_ids, corpus) <= _PER_SENTENCE * len(sentences):
            ids = self.backend.memories.ids(selection, "oldest")
        else:
            found = (keywords.search(sentence.terms, selection, _PER_SENTENCE) for sentence in sentences)
            ids = sorted({id_ for matches in found for id_ in matches})
        return memories_in(self.backend, ids)

    def _with_memory(self, index: SentenceIndex, memory: Memory) -> Iterator[StoredConflict]:
        for claim in sentences_of(memory):
            yield from filter(
                None, (self._stored_conflict(sentence, claim) for sentence in index.about(claim))
            )

    def _stored_conflict(self, sentence: ComparedSentence, other: ComparedSentence) -> StoredConflict | None:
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


JUDGED = "judged-pairs"
"""The area of local state that lists the conflicts on which the chat model has given its verdict."""
PAIR_KINDS = ("disagree", "same")
_NEIGHBOURS = 3
_BATCH = 256
_MIN_COVERAGE = 0.3


class PairFinder(Struct, frozen=True):
    backend: VectorBackend
    journal: Journal
    embeddings: Embeddings

    def examine(self, memory_ids: Sequence[str]) -> None:
        """Compare those of these that are new or changed with their neighbours."""
        self._examine(self.backend.memories.unexamined(len(memory_ids), memory_ids))

    def catch_up(self, should_stop: Callable[[], bool]) -> None:
        """Compare what arrived by other ways: an import, a merge of scopes, or a save without the model."""
        if self.embeddings.model and not self.embeddings.is_installed():
            return
        while not should_stop() and self._examine(self.backend.memories.unexamined(_BATCH)):
            pass
        if not should_stop():
            DocumentScanner(self.backend).catch_up()

    def close(
        self, memories: Sequence[Memory], floor: float = MIN_COSINE
    ) -> Iterator[tuple[Memory, Memory, float | None]]:
        """Yield each pair of one of these and a neighbour once: the newer, the older, and their cosine."""
        near = self._neighbours(memories, floor)
        others = self.backend.memories.get({other for own in near.values() for other in own})
        seen: set[frozenset[str]] = set()
        for memory in memories:
            for other_id, cosine in near.get(memory.id, {}).items():
                if (
                    other_id in others
                    and other_id != memory.id
                    and not _are_for_other_files(memory, others[other_id])
                    and (pair := frozenset((memory.id, other_id))) not in seen
                ):
                    seen.add(pair)
                    older, newer = sorted(
                        (others[other_id], memory), key=lambda each: (each.dated_at, each.updated_at)
                    )
                    yield newer, older, cosine

    def comparable(self, memories: Sequence[Memory]) -> list[Memory]:
        """Leave out those whose vectors are still to be made."""
        model, ids = self.embeddings.model, [memory.id for memory in memories]
        lacking = (
            {m.id for m in self.backend.vectors.missing(model, len(ids), ids)} if model and ids else set()
        )
        return [memory for memory in memories if memory.id not in lacking]

    def _examine(self, memories: Sequence[Memory]) -> int:
        """Return how many are done with. One compared without its vectors is compared again with them."""
        conflicts, replaced = DocumentScanner(self.backend).against_memories(memories), []
        for newer, older, cosine in self.close(memories):
            if verdict := compare(older.text, newer.text, cosine, (older.title, newer.title)):
                conflicts.append(pair_conflict(verdict.kind, verdict.reason, newer, older))
                if older.unreviewed and self._replaces(newer, older, verdict.kind):
                    replaced.append(Change(older.id, CANDIDATE, {"status": "withdrawn"}))
        if (done := self.comparable(memories)) or conflicts:
            with self.backend.transaction():
                record_conflicts(self.backend, conflicts)
                self.backend.memories.mark_examined(done)
                self.journal.as_system().write(None, replaced)
        return len(done)

    def _replaces(self, newer: Memory, note: Memory, kind: str) -> bool:
        """Check for a later statement of the person's: a rule of theirs, or a note from another machine."""
        is_own = newer.unreviewed or self.journal.author in newer.approved_by
        ends_sooner = kind == "same" and newer.expires_at and not note.expires_at
        is_later = note.updated_at < newer.dated_at
        return is_own and is_later and newer.scope_id == note.scope_id and not ends_sooner

    def _neighbours(self, memories: Sequence[Memory], floor: float) -> dict[str, dict[str, float | None]]:
        by_scope: dict[str, list[Memory]] = defaultdict(list)
        for memory in memories:
            by_scope[memory.scope_id].append(memory)
        near: dict[str, dict[str, float | None]] = {}
        embeddings = self.embeddings
        for scope_id, own in by_scope.items():
            selection = Selection(None if scope_id == GLOBAL else visible_from(scope_id, unreviewed=True))
            if embeddings.model:
                least = embeddings.from_default_scale(floor)
                ids = [memory.id for memory in own]
                found = self.backend.vectors.neighbours(embeddings.model, ids, selection, _NEIGHBOURS, least)
                scaled = embeddings.default_scale()
                for memory_id, cosines in found.items():
                    near[memory_id] = {other: scaled(cosine) for other, cosine in cosines.items()}
            for memory in (memory for memory in own if memory.id not in near):
                matches = self.backend.keywords.search(
                    query_terms(memory.text[:2000]), selection, _NEIGHBOURS + 1
                )
                near[memory.id] = {other: None for other, m in matches.items() if m.coverage >= _MIN_COVERAGE}
        return near


def _are_for_other_files(one: Memory, other: Memory) -> bool:
    """Check whether rule files gave them different folders or globs, so that both can hold."""
    if not all(memory.triggers_by == "file" and memory.files for memory in (one, other)):
        return False
    return not any(may_overlap(a, b) for a in one.files for b in other.files)


def pair_conflict(kind: str, reason: str, newer: Memory, older: Memory) -> StoredConflict:
    # Versions would change with a pin, and the pair would be asked about again.
    parties = tuple(Party(memory.id, memory.content_digest) for memory in (newer, older))
    return StoredConflict(_pair_id(parties), kind, reason, parties)


def record_conflicts(backend: VectorBackend, conflicts: Sequence[StoredConflict]) -> None:
    """Add those that neither the person nor the chat model has settled. Call it inside a transaction."""
    # A party may have been purged meanwhile, and the reason quotes its words.
    standing = backend.memories.get({party.memory_id for conflict in conflicts for party in conflict.parties})

    def is_settled(conflict: StoredConflict) -> bool:
        twins = (
            [replace(party, memory_id=id_) for id_ in twin_ids(backend, standing[party.memory_id])]
            for party in conflict.parties
        )
        earlier = {_pair_id(parties) for parties in product(*twins)} - {conflict.id}
        is_decided = any(entry.status == "decided" for entry in backend.entries.get(earlier).values())
        return is_decided or any(backend.local.get(JUDGED, id_) for id_ in (conflict.id, *earlier))

    backend.conflicts.add(
        [
            replace(
                c,
                reason=str(c.reason),
                details={**c.details, "by": "wording", "parts": message_parts(c.reason)},
            )
            for c in conflicts
            if all(party.memory_id in standing for party in c.parties) and not is_settled(c)
        ]
    )


def _pair_id(parties: Sequence[Party]) -> str:
    return digest("pair", *sorted(f"{party.memory_id}:{party.content_digest}" for party in parties))


MOST_COMPARED_AT_ONCE = 200
"""Comparing costs as much as embedding, so a larger change leaves it to maintenance."""

log = logging.getLogger(__name__)


class Indexer(Struct, frozen=True):
    """Embeds and compares memories after a change is committed. Maintenance does whatever this could not."""

    embeddings: Embeddings
    pairs: PairFinder

    def run(self, memory_ids: Iterable[str]) -> None:
        ids = list(dict.fromkeys(memory_ids))
        self.embeddings.fill(ids)
        try:
            self.pairs.examine(ids if len(ids) <= MOST_COMPARED_AT_ONCE else ())
        except StoreError as error:
            log.info("Looking for conflicts is put off: %s", error)
