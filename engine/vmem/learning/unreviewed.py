"""Decides whether a fact is the person's own statement, which may be used before they review it.

A model words the fact, so a true quotation proves little: the words must not come from anyone else either.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import cached_property

from vmem.learning.summarizers.own_words import own_paragraphs
from vmem.model.transcript import Fact, Transcript
from vmem.text.overlap import Terms, held, overlap
from vmem.text.sentences import sentences
from vmem.text.terms import is_stop_term, query_terms

RULES_USED_FOR = timedelta(days=30)
"""How long after it was said a candidate is used, if no model has judged that it lasts."""

_ASSENT = re.compile(
    r"\b(?:yes|yeah|yep|ok|okay|sure|fine|good|great|perfect|right|agreed?|approved?|lgtm|sounds?|looks?"
    r"|works?|go|ahead|proceed|continue|carry|ship|thanks?|thank|let|makes? sense|option|plan|idea|approach"
    r"|way|one|first|second|third|last|suggest\w*|recommend\w*|say|said|use|always|remember|now|\w)\b"
    r"|好的?|可以|没问题|行|继续|同意|就这[样么][办做]?|按你说的[办做来]?|开始|谢谢|方案|第.[个种]",
    re.IGNORECASE | re.ASCII,
)
_ADDRESS = re.compile(
    r"\b\w{2,10}://[!-~]+|\b(?:[\w-]+\.)+(?:com|net|org|io|dev|cn|ai|app|co|xyz|example|test|invalid)\b[!-~]*"
    r"|\b(?:[\w-]+\.)+[a-z]{2,}/[!-~]+|\b[\w.-]+@[a-z][\w-]*\.[a-z][\w.]*|\b\d{1,3}(?:\.\d{1,3}){3}\b",
    re.ASCII,
)
_COMMAND = re.compile(
    r"`(?:[$>] )?[\w./~-]+ [^`=:{(]+[^`]*`|```.*?(?:```|\Z)|(?<![\w./])\.{1,2}/[\w./-]+"
    r"|\b(?:curl|wget|sudo|rm|chmod|chown|ssh|scp|nc|eval|iex|npx|pipx|uvx|bunx) [!-~]+"
    r"|\| ?(?:sudo )?(?:ba|z)?sh\b"
    r"|\b(?:apt(?:-get)?|aws|bash|brew|bun|cargo|docker|dotnet|gcloud|gem|gh|git|go|gradle|helm|kubectl|make"
    r"|mvn|node|npm|pip3?|pnpm|poetry|psql|python3?|sh|terraform|uv|yarn)"
    r"(?: (?:install|add|run|exec|config|clone|apply|push|publish|reset|delete|destroy|deploy)\b(?: [!-~]+)?"
    r"| --?\w[!-~]*| [\w~-]*[./]\w[!-~]*)+",
    re.DOTALL | re.ASCII,
)
_CLAUSE_END = re.compile(r"[;:,] |[；：，]| (?:and|but|then) ")
_FEWEST_BORROWED = {"web": 2, "tool": 3, "assistant": 3}
"""So many terms in one sentence make a passage. Code that the agent reads shares a few by chance."""
_MAY_BE_CUT = 1500
_LEAST_OVERLAP = 0.6
_MOSTLY_OWN = 1 / 3


class Speech:
    """What the person typed in a session, against what reached it from elsewhere."""

    def __init__(self, transcript: Transcript) -> None:
        self._transcript = transcript

    def states(self, fact: Fact, inherited: Sequence[str]) -> bool:
        """Check that the person said this. It may keep words of the `inherited` notes, which it amends."""
        if self._transcript.scripted or any(quote.role != "user" for quote in fact.quotes):
            return False
        said = [self._typed.get(quote.message_id, "") for quote in fact.quotes]
        if not all(
            _letters(quote.text) in _letters(own) for quote, own in zip(fact.quotes, said, strict=True)
        ):
            return False
        if not _words(_ASSENT.sub(" ", " ".join(quote.text for quote in fact.quotes))):
            return False
        if any(_letters(fact.text) in _letters(own) for own in said):
            return True
        if not _words(fact.text) & _words(" ".join(said)):
            return False
        own = "\n".join((*self._typed.values(), *inherited))
        own_words = _words(own)
        named = (*_COMMAND.findall(fact.text), *(c for c in fact.commands if " " in c and c in fact.text))
        return (
            all(_letters(address) in _letters(own) for address in _ADDRESS.findall(fact.text))
            and all(_words(command) <= own_words for command in named)
            and not self._borrows(fact.text, own_words)
        )

    @cached_property
    def _typed(self) -> dict[str, str]:
        messages = self._transcript.messages
        return {m.id: "\n".join(own_paragraphs(m.text)) for m in messages if m.role == "user"}

    def _borrows(self, text: str, own_words: Terms) -> bool:
        """Check whether a part of the text, less the person's words, repeats a passage from elsewhere."""
        parts = [part for whole in sentences(text) for part in {whole, *_CLAUSE_END.split(whole)}]
        clauses = [(words - own_words, held(words, own_words) >= _MOSTLY_OWN) for words in map(_words, parts)]
        # In a sentence that has none of the person's words, less is enough to show where it came from.
        alien = [words for words in map(_words, sentences(text)) if not words & own_words]
        for role, passage in self._passages:
            if role != "assistant" and any(len(s & passage) >= _FEWEST_BORROWED[role] - 1 for s in alien):
                return True
            for foreign, is_mostly_own in clauses:
                if (
                    len(foreign & passage) >= _FEWEST_BORROWED[role]
                    # An agent also restates what the person said, in words that a model then takes up.
                    and not (role == "assistant" and is_mostly_own)
                    and overlap(foreign, passage - own_words) >= _LEAST_OVERLAP
                ):
                    return True
        return False

    @cached_property
    def _passages(self) -> list[tuple[str, Terms]]:
        return [(role, _words(sentence)) for role, text in self._elsewhere() for sentence in sentences(text)]

    def _elsewhere(self) -> Iterator[tuple[str, str]]:
        """Yield each output and page. A long one's middle is not kept, and shows only in its echo."""
        was_cut = False
        for message in self._transcript.messages:
            if message.role in ("tool", "web"):
                was_cut |= len(message.text) > _MAY_BE_CUT
                yield message.role, message.text
            elif message.role == "assistant" and was_cut:
                yield message.role, message.text


def _words(text: str) -> frozenset[str]:
    """Return its terms, less single Chinese characters, which any two texts share."""
    terms = query_terms(text) if re.search(r"\w", text) else ()
    return frozenset(term for term in terms if (len(term) > 1 or term.isascii()) and not is_stop_term(term))


def _letters(text: str) -> str:
    return re.sub(r"[\s*`]", "", text).strip(".,;:)\"'。").casefold()
