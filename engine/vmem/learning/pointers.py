"""Points a prompt to the one past session that it clearly matches, and opens that session where it matched.

A word is evidence by how unlikely the session was to hold it by chance. That needs no model, and only the
prompt's rarer words are looked up, so the cost hardly grows with the number of sessions.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from heapq import nlargest
from math import exp, log

from msgspec import Struct
from msgspec.structs import replace

from vmem.model.candidate import source_key
from vmem.model.revision import SOURCE
from vmem.model.session import EARLIER_SESSION, Pointer, Reference, Said
from vmem.ports.storage import VectorBackend
from vmem.scopes.directory import with_merged
from vmem.sessions.archive import Archive
from vmem.sessions.recaps import Recaps
from vmem.text.display import one_line
from vmem.text.terms import query_terms

_LONGEST_PROMPT = 2000
_MOST_TERMS = 40
_FEWEST_SHARED = 3
_BAR = 1.0
"""Fitted, with the exponents below, so that under a tenth of a project's other prompts pass."""
_UNSEEN_SESSIONS, _UNSEEN_LENGTH = 30, 1000
"""Counted beside the real ones, since in a project with two sessions every word would look common."""
_CHINESE_PAIR = 0.6
"""Pairs of characters overlap, so each is less than a word."""
_EVERYDAY = query_terms(
    "add also back better change check code create file find fix get give go good help keep know let like"
    " look make need new next ok okay one put right run see seem set show still sure take tell thanks thing"
    " think try update use want way well work yes 帮我 一下 一个 可以 现在 需要 修改 问题 没有 看看 能不 不能"
).keys()
_OPENING_LENGTH = 160
"""Enough words that a purge recognises a sentence that was cut."""
_SHOWN_LENGTH = 1500
_MOST_EXCHANGES = 3
_RECEIPTS_SEARCHED = 500


class Pointers(Struct, frozen=True):
    backend: VectorBackend
    archive: Archive
    recaps: Recaps

    def find(self, prompt: str, scope_id: str, own_session: str | None) -> Pointer | None:
        """Return the project's session, other than the prompt's own, that it clearly matches."""
        # One Chinese character is in most sessions.
        words = query_terms(prompt[:_LONGEST_PROMPT])
        terms = [term for term in words if len(term) > 1 and term not in _EVERYDAY][:_MOST_TERMS]
        if len(terms) < _FEWEST_SHARED:
            return None
        found = self.archive.postings(terms, with_merged(self.backend, (scope_id,)), own_session)
        count = found.sessions + _UNSEEN_SESSIONS
        usual_length = (found.length + _UNSEEN_SESSIONS * _UNSEEN_LENGTH) / count
        evidence: dict[str, dict[str, float]] = defaultdict(dict)
        for term, holders in found.rows.items():
            for session in holders:
                expected = len(holders) / count * (found.lengths[session] / usual_length) ** 0.4
                evidence[session][term] = -log(1 - exp(-expected)) * _weight(term)
        scored = []
        for session in nlargest(3, evidence, key=lambda session: sum(evidence[session].values())):
            shared = evidence[session]
            exchanges = _exchanges({term: found.rows[term][session] for term in shared}, shared)
            # Words that come together say more than the same words spread over a long session.
            total = (sum(shared.values()) + max(exchanges.values())) / 2 - log(count)
            scored.append((total / (sum(map(_weight, terms)) + 2) ** 0.8, session, exchanges))
        score, session, exchanges = max(scored, default=(0.0, "", {}))
        if (
            score < _BAR
            or len(evidence[session]) < _FEWEST_SHARED
            or not self.recaps.summary_of(session)  # It opens by its summary, which a purge may have taken.
            or not (said := self.archive.read(session))
        ):
            return None
        rows = nlargest(_MOST_EXCHANGES, exchanges, key=exchanges.__getitem__)
        return Pointer(session, said[-1].at, self._opening(said), self.archive.message_ids(rows))

    def references(self, prefix: str) -> list[Reference]:
        """Return summaries and snapshots. A session that was pointed to shows the messages that matched."""
        return [
            self._opened(each) if each.kind == "summary" else each for each in self.recaps.references(prefix)
        ]

    def _opened(self, summary: Reference) -> Reference:
        receipts = self.backend.receipts.page([summary.scope_id], 0, _RECEIPTS_SEARCHED)
        lines = (line for receipt in receipts for line in receipt.sent if line.memory_id == summary.id)
        matched = next((line.messages for line in lines if line.messages), ())
        said = self.archive.read(summary.session) if matched else []
        places = [place for place, each in enumerate(said) if each.message in matched]
        if not (shown := [each for at, each in enumerate(said) if any(abs(at - p) <= 1 for p in places)]):
            return summary
        ended = self._ended(shown)
        labels = (f"{each.role}, {each.at:%Y-%m-%d}{ended.get(each.message, '')}" for each in shown)
        texts = (one_line(each.text, _SHOWN_LENGTH) for each in shown)
        text = "\n".join(map("{}: {}".format, labels, texts))
        return replace(summary, kind=EARLIER_SESSION, text=text)

    def _opening(self, said: Sequence[Said]) -> str:
        """Return the first sentence that the person typed, and has not since rejected or replaced."""
        from vmem.learning.summarizers.own_words import own_sentences
        from vmem.retrieval.gate import is_small_talk

        prompts = [each for each in said if each.role == "user"][:10]
        ended = self._ended(prompts)
        sentences = (s for each in prompts if each.message not in ended for s in own_sentences(each.text))
        return one_line(next((s for s in sentences if not is_small_talk(s)), ""), _OPENING_LENGTH)

    def _ended(self, said: Sequence[Said]) -> dict[str, str]:
        """Return a mark for each message whose statement no longer stands."""
        marks = {}
        keys = {f"{SOURCE}:{source_key(each.session, each.message)}": each.message for each in said}
        for key, ids in self.backend.entries.linked(keys).items():
            for entry in (entries := self.backend.entries.get(ids).values()):
                # A model that rereads a message withdraws what the rules made of it, though that still holds.
                is_reworded = any(e is not entry and e.created_at >= entry.updated_at for e in entries)
                became = self.backend.memories.get([entry.fields.get("became") or ""]).values()
                if entry.status == "rejected":
                    marks[keys[key]] = " (the user has since rejected a statement here)"
                elif (entry.status == "withdrawn" and not is_reworded) or any(
                    memory.forgotten for memory in became
                ):
                    marks[keys[key]] = " (a statement here has since been replaced or forgotten)"
        return marks


def _weight(term: str) -> float:
    return 1 if term.isascii() else _CHINESE_PAIR


def _exchanges(rows: Mapping[str, Collection[int]], evidence: dict[str, float]) -> dict[int, float]:
    """Return, for each message that matches, the evidence in it and in the next."""
    return {
        row: sum(evidence[term] for term, held in rows.items() if row in held or row + 1 in held)
        for row in sorted({row for held in rows.values() for row in held})
    }
