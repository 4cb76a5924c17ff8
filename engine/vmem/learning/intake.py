"""Decides what of a transcript may be kept, and makes it safe: paused, purged and secret text is left out."""

from collections.abc import Collection, Iterator, Sequence
from collections.abc import Set as AbstractSet
from contextlib import suppress
from itertools import dropwhile, pairwise
from pathlib import PurePath

from msgspec.structs import replace

from vmem.curation.erasure import Erased
from vmem.errors import StoreError
from vmem.learning.outline import MAX_LINE
from vmem.model.candidate import source_key
from vmem.model.clock import to_millis
from vmem.model.ids import digest
from vmem.model.revision import SOURCE
from vmem.model.session import Said
from vmem.model.transcript import Message, Transcript
from vmem.ports.storage import VectorBackend
from vmem.scopes.directory import Scopes
from vmem.sessions.archive import Archive, message_digest, session_digest
from vmem.sessions.pauses import Pauses
from vmem.text.cleaning import clean
from vmem.text.purged import PurgedTexts, sentence_digests
from vmem.text.secrets import redact_under
from vmem.text.sentences import sentence_spans
from vmem.text.terms import query_terms

_FEWEST_TERMS = 4
_LONGEST_COMPARED = 2000
_MOST_COMPARED = 30


class Intake:
    def __init__(self, backend: VectorBackend, pauses: Pauses, archive: Archive) -> None:
        self._backend = backend
        self._pauses = pauses
        self._archive = archive

    def is_paused(self, session: str, scope_id: str) -> bool:
        return any(pause.activity == "capture" for pause in self._pauses.in_force(scope_id, session))

    def is_purged(self, session: str) -> bool:
        return bool(self._archive.erased_among([session_digest(session)]))

    def safe(self, transcript: Transcript, scopes: Scopes, scope_id: str) -> Transcript:
        """Return it redacted. A message that must stay out is emptied, and keeps its place."""
        session, root, purged = transcript.session_id, scopes.project_root(), self._backend.purged.texts()
        was_paused = self._pauses.capture_gaps(scope_id, session)

        def safe(text: str, label: str = "") -> str:
            return purged.strike(redact_under(label, clean(text))) if text else text

        def cited(path: str) -> str:
            known = PurePath(safe(path))
            bases = [base for base in (root, transcript.folder) if base and known.is_relative_to(base)]
            return (known.relative_to(bases[0]) if bases else known).as_posix()

        messages = [
            replace(
                m,
                id=clean(m.id),
                # A secret is named by the command that prints it, or by the agent's request for it.
                text=safe(m.text, before.text if m.role == "user" and before.role == "assistant" else m.call),
                call=safe(m.call),
                files=tuple(map(cited, m.files)),
            )
            for before, m in pairwise((*transcript.messages[:1], *transcript.messages))
        ]
        barred = {m.id for m in messages if m.at and was_paused(m.at)}
        erased = self._copies_of_erased([*messages, *transcript.messages])
        # Tool calls are not kept, so they go by the messages that follow them.
        barred |= {m.id for m in dropwhile(lambda m: m.id not in erased, reversed(messages))}
        barred |= purged_sources(self._backend, session, [message.id for message in messages])
        return replace(
            transcript,
            title="" if barred else safe(transcript.title),
            messages=tuple(Message(m.id, m.role, "") if m.id in barred else m for m in messages),
            from_memory=tuple(map(safe, transcript.from_memory)),
        )

    def rewordings(self, text: str) -> Iterator[str]:
        """Yield the sentences of past sessions that have nearly this text's words."""
        wanted, exact = query_terms(text[:_LONGEST_COMPARED]).keys(), PurgedTexts(sentence_digests(text))
        with suppress(StoreError):  # `follow_purge` meets the same error, and reports it.
            found = (
                self._archive.matching(wanted, None, _MOST_COMPARED) if len(wanted) >= _FEWEST_TERMS else []
            )
            for said in found:
                for sentence in (said.text[start:end] for start, end in sentence_spans(said.text)):
                    # A quotation is struck by itself, unless a summary may have cut it short.
                    is_struck = len(sentence) <= MAX_LINE and exact.quoted_in(sentence)
                    if not is_struck and _says_the_same(wanted, query_terms(sentence).keys()):
                        yield sentence

    def follow_purge(self, erased: Erased) -> None:
        """Take what a purge erased out of the past sessions."""
        texts, kept = erased.texts, self._archive

        def sources(session: str) -> set[str]:
            ids = [said.message for said in kept.around(session, None, 0, 2**31)]
            return purged_sources(self._backend, session, ids)

        quoted = {session: sources(session) for session in erased.sessions}

        def revised(said: Said) -> str:
            return "" if said.message in quoted.get(said.session, ()) else texts.strike(said.text)

        kept.erase_scopes(erased.scope_ids)
        kept.revise(revised)

    def follow_others_purges(self) -> None:
        """Strike what was purged from a shared store by others, who cannot reach this machine's sessions."""
        if self._backend.team and (purged := self._backend.purged.texts()):
            self._archive.revise(lambda said: purged.strike(said.text), once=digest(*sorted(purged.digests)))

    def _copies_of_erased(self, messages: Sequence[Message]) -> set[str]:
        ids = {message_digest(to_millis(m.at), m.text): m.id for m in messages if m.at and m.is_speech}
        return {ids[found] for found in self._archive.erased_among(ids)}


def _says_the_same(ours: AbstractSet[str], theirs: AbstractSet[str]) -> bool:
    """Check that one has nearly all of the other's terms, and that no number was changed."""
    missing = min(ours - theirs, theirs - ours, key=len)
    shared = len(ours & theirs)
    return shared >= max(_FEWEST_TERMS, 5 * len(missing)) and not any(map(str.isdigit, "".join(missing)))


def purged_sources(backend: VectorBackend, session: str, message_ids: Collection[str]) -> set[str]:
    """Return the messages that a purged record came from. They may say the same in other words."""
    keys = {id_: f"{SOURCE}:{source_key(session, id_)}" for id_ in message_ids}
    linked = backend.entries.linked(keys.values())
    ids = {record_id for own in linked.values() for record_id in own}
    purged = ids - backend.entries.get(ids).keys() - backend.memories.get(ids).keys()
    return {id_ for id_, key in keys.items() if purged.intersection(linked.get(key, ()))}
