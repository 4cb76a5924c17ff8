"""Decides what of a transcript may be kept, and makes it safe: paused, purged and secret text is left out."""

from collections.abc import Collection, Iterator, Sequence
from collections.abc import Set as AbstractSet
from contextlib import suppress
from functools import partial
from itertools import pairwise
from pathlib import Path, PurePath

from msgspec.structs import replace

from vmem.curation.eraser import Erased
from vmem.errors import StoreError
from vmem.learning.outline import MAX_LINE
from vmem.model.candidate import source_key
from vmem.model.clock import now
from vmem.model.ids import digest
from vmem.model.revision import SOURCE
from vmem.model.session import Captured, Said
from vmem.model.transcript import Message, Transcript
from vmem.ports.storage import VectorBackend
from vmem.scopes.directory import Scopes
from vmem.sessions.archive import Archive
from vmem.sessions.exclusions import Exclusions
from vmem.sessions.hidden import MARK, hidden_in, note_hidden
from vmem.sessions.pauses import Pauses
from vmem.text.cleaning import clean
from vmem.text.overlap import overlap, terms_of
from vmem.text.purged import PurgedTexts, is_digest, sentence_digests
from vmem.text.secrets import Removed, redact_under
from vmem.text.sentences import sentence_spans
from vmem.text.terms import query_terms

_FEWEST_TERMS = 4
_MOST_COMPARED = 30


class Intake:
    def __init__(self, backend: VectorBackend, pauses: Pauses, archive: Archive) -> None:
        self._backend = backend
        self._pauses = pauses
        self._archive = archive
        self.exclusions = Exclusions(backend, archive)

    def refuses(self, transcript: Transcript, scope_id: str) -> Captured | None:
        """Return why the session is left alone, if it is. What must stay out of its forks is noted."""
        session, messages = transcript.session_id, transcript.messages
        if self.exclusions.is_purged(session):
            self.exclusions.add_purged(messages)
            return Captured()
        if any(pause.activity == "capture" for pause in self._pauses.in_force(scope_id, session)):
            self._paused(transcript, scope_id)
            return Captured(paused=1)
        return None

    def hiding(self, sessions: set[str]) -> set[str]:
        return self.exclusions.purged_among(sessions) | (sessions & self._pauses.sessions_with_gaps())

    def safe(self, transcript: Transcript, scopes: Scopes, scope_id: str) -> Transcript:
        """Return it redacted. A message that must stay out is emptied, and keeps its place."""
        session, root, purged = transcript.session_id, scopes.project_root(), self._backend.purged.texts()
        # A folder that is gone was most likely a worktree, and so a root of its own.
        is_gone = transcript.folder and not Path(transcript.folder).exists()
        roots = (transcript.folder, root) if is_gone else (root, transcript.folder)

        def safe(text: str, label: str = "", removed: list[Removed] | None = None) -> str:
            return purged.strike(redact_under(label, clean(text), removed)) if text else text

        def cited(path: str) -> str:
            known = PurePath(safe(path))
            bases = [base for base in roots if base and known.is_relative_to(base)]
            return (known.relative_to(bases[0]) if bases else known).as_posix()

        messages, removed = [], []
        for before, m in pairwise((*transcript.messages[:1], *transcript.messages)):
            removed.append(taken := [Removed(*each) for each in m.removed])
            # A secret is named by the command that prints it, or by the agent's request for it.
            label = before.text if m.role == "user" and before.role == "assistant" else m.call
            text, call = safe(m.text, label, taken), safe(m.call, "", taken)
            files = tuple(map(cited, m.files))
            messages.append(replace(m, id=clean(m.id), text=text, call=call, files=files, removed=()))
        is_new = note_hidden(self._backend, session, messages, removed)
        hidden = hidden_in(self._backend, session)
        hide = partial(hidden.strike, mark=MARK)
        if is_new:
            self._archive.revise(lambda said: hide(said.text), session=session)
        if hidden:
            messages = [
                replace(m, text=hide(m.text), call=hide(m.call), files=hide(m.files)) for m in messages
            ]
        barred = self._paused(transcript, scope_id) | self.exclusions.among(transcript.messages, messages)
        sources = purged_sources(self._backend, session, [message.id for message in messages])
        # vmem 0.1 kept no digests, so nothing could find its purged text in the reply that repeats it.
        unrecognised = purged_sources(self._backend, session, sources, without_digests=True)
        barred |= sources | set(_replies_to(unrecognised, messages))
        return replace(
            transcript,
            title="" if barred else hide(safe(transcript.title)),
            messages=tuple(Message(m.id, m.role, "") if m.id in barred else m for m in messages),
            from_memory=tuple(map(safe, transcript.from_memory)),
        )

    def rewordings(self, text: str) -> Iterator[str]:
        """Yield the sentences of past sessions that have nearly this text's words."""
        wanted, exact = terms_of(text), PurgedTexts(sentence_digests(text))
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

    def follow_purge(self, erased: Erased, texts: PurgedTexts) -> None:
        """Take what a purge erased out of the past sessions."""
        kept = self._archive

        def sources(session: str) -> set[str]:
            ids = [said.message for said in kept.read(session)]
            return purged_sources(self._backend, session, ids)

        quoted = {session: sources(session) for session in erased.sessions}

        def revised(said: Said) -> str:
            return "" if said.message in quoted.get(said.session, ()) else texts.strike(said.text)

        if erased.scope_ids:
            self.exclusions.purge_scopes(erased.scope_ids)
        kept.revise(revised)

    def follow_others_purges(self) -> None:
        """Strike what was purged from a shared store by others, who cannot reach this machine's sessions."""
        self.exclusions.mirror()
        if self._backend.team and (purged := self._backend.purged.texts()):
            self._archive.revise(lambda said: purged.strike(said.text), once=digest(*sorted(purged.digests)))

    def _paused(self, transcript: Transcript, scope_id: str) -> set[str]:
        """Return the messages that were said during a pause, and note them for the sake of forks."""
        was_paused = self._pauses.capture_gaps(scope_id, transcript.session_id)
        paused = {m.id: m.at for m in transcript.messages if m.at and was_paused(m.at)}
        self.exclusions.add_paused(transcript.messages, {id_ for id_, at in paused.items() if at <= now()})
        return set(paused)


def _says_the_same(ours: AbstractSet[str], theirs: AbstractSet[str]) -> bool:
    """Check that one has nearly all of the other's terms, and that no number was changed."""
    missing = min(ours - theirs, theirs - ours, key=len)
    is_close = len(ours & theirs) >= _FEWEST_TERMS and overlap(ours, theirs) >= 5 / 6
    return is_close and not any(map(str.isdigit, "".join(missing)))


def purged_sources(
    backend: VectorBackend, session: str, message_ids: Collection[str], *, without_digests: bool = False
) -> set[str]:
    """Return the messages that a purged record came from. They may say the same in other words."""
    keys = {id_: f"{SOURCE}:{source_key(session, id_)}" for id_ in message_ids}
    linked = backend.entries.linked(keys.values())
    ids = {record_id for own in linked.values() for record_id in own}
    purged = ids - backend.entries.get(ids).keys() - backend.memories.get(ids).keys()
    found = {id_: own for id_, key in keys.items() if (own := purged.intersection(linked.get(key, ())))}
    marks = backend.purged.marks_of(purged).items() if without_digests else ()
    recognised = {record_id for record_id, own in marks if any(map(is_digest, own))}
    return {id_ for id_, own in found.items() if own.isdisjoint(recognised)}


def _replies_to(ids: Collection[str], messages: Sequence[Message]) -> Iterator[str]:
    is_reply = False
    for message in messages:
        is_reply = message.id in ids or (is_reply and message.role != "user")
        if is_reply:
            yield message.id
