"""Finding, among many sentences, the few that are worded enough alike to be worth comparing."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from math import ceil

from msgspec import Struct

from vmem.model.memory import Memory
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


class Sentence(Struct, frozen=True):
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


def sentences_of(holder: Memory) -> Iterator[Sentence]:
    for start, end in sentence_spans(holder.text):
        if end - start <= _LONGEST:
            text = on_one_line(holder.text[start:end])
            terms = tuple(sys.intern(term) for term in query_terms(text) if not term[0].isdigit())
            if len(terms) > 1:
                yield Sentence(holder, text, terms)


class SentenceIndex:
    def __init__(self, sentences: Iterable[Sentence]) -> None:
        # Chunks overlap, so a sentence can come twice.
        self._sentences = list({(s.source, s.text): s for s in reversed(list(sentences))}.values())
        self._index = TermIndex[int]()
        for place, sentence in enumerate(self._sentences):
            self._index.add(place, sentence.terms)

    def about(self, claim: Sentence) -> list[Sentence]:
        """The sentences most like a memory's, of those that hold half its terms."""
        found = sorted(self._sharing(claim, 0.5), key=lambda pair: -pair[0])
        return [sentence for _, sentence in found if sentence.text != claim.text][:_PER_CLAIM]

    def look_alikes(self, others: Iterable[Sentence]) -> Iterator[tuple[Sentence, Sentence]]:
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

    def _sharing(self, wanted: Sentence, share: float) -> Iterator[tuple[float, Sentence]]:
        """Yield each sentence that holds this share of its terms, with the share of its own that they are."""
        terms = set(wanted.terms)
        for place in self._index.sharing(terms, max(ceil(share * len(terms)), 2)):
            yield held(set(self._sentences[place].terms), terms), self._sentences[place]
