"""Remembers which sessions were purged and what was said in a pause, so that no copy of either is captured.

Only digests are kept, both in the store and beside the past sessions. Either file can then be deleted or
restored, and the other still knows.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import dropwhile

from vmem.model.clock import to_millis
from vmem.model.ids import digest, new_id
from vmem.model.session import Said
from vmem.model.transcript import Message
from vmem.ports.storage import VectorBackend
from vmem.sessions.archive import Archive

_AREA = "exclusions"
_PAUSED = "paused-"
_SHORTEST_RUN, _SHORTEST_OPENING = 120, 30
"""In bytes. Shorter runs, such as "Run the tests" and "They pass.", recur in sessions that are no copies."""
_MOST_IN_A_RUN = 6


class Exclusions:
    def __init__(self, backend: VectorBackend, archive: Archive) -> None:
        self._backend = backend
        self._archive = archive

    def is_purged(self, session: str) -> bool:
        return bool(self.purged_among([session]))

    def purged_among(self, sessions: Collection[str]) -> set[str]:
        known = self._all()
        return {session for session in sessions if digest("session", session) in known}

    def purge_sessions(self, sessions: Collection[str]) -> None:
        """Erase these sessions and their forks' copies, and keep them from being captured again."""
        self._add({digest("session", session) for session in sessions})
        for session in sessions:
            self.add_purged(_messages(self._archive.read(session)))
        known = self._all()

        def copies(said: Sequence[Said]) -> set[str]:
            return {id_ for id_, mark in _marks(_messages(said)) if mark in known}

        self._archive.erase(lambda said: copies(said) if said[0].session not in sessions else _ids(said))

    def purge_scopes(self, scope_ids: Collection[str]) -> None:
        """Erase what was said in these scopes, and keep it from being captured again. Sessions may go on."""
        for kept in self._archive.sessions(scope_ids):
            self.add_purged(_messages(self._archive.read(kept.session)))
        self._archive.erase(lambda said: _ids([each for each in said if each.scope_id in scope_ids]))

    def add_purged(self, messages: Sequence[Message]) -> None:
        self._add({mark for _, mark in _marks(messages)})

    def add_paused(self, messages: Sequence[Message], paused_ids: Collection[str]) -> None:
        if paused_ids:
            self._add({_PAUSED + mark for id_, mark in _marks(messages) if id_ in paused_ids})

    def among(self, *versions: Sequence[Message]) -> set[str]:
        """Return the ids of the messages that must stay out, given a session as written and as redacted."""
        if not (known := self._all()):
            return set()
        marks, messages = [pair for version in versions for pair in _marks(version)], versions[0]
        purged = {id_ for id_, mark in marks if mark in known}
        found = {id_ for id_, mark in marks if _PAUSED + mark in known}
        # Tool calls have no marks, so they go by the messages on either side.
        for order in (messages, reversed(messages)):
            is_out = False
            for message in order:
                is_out = message.id in found if message.is_speech else is_out
                found.update([message.id] if is_out else ())
        return found | {m.id for m in dropwhile(lambda m: m.id not in purged, reversed(messages))}

    def mirror(self) -> None:
        """Give each of the two files what only the other has."""
        self._add(self._all())

    def _all(self) -> set[str]:
        return self._stored() | self._archive.excluded()

    def _stored(self) -> set[str]:
        return {mark for marks in self._backend.local.all(_AREA).values() for mark in marks}

    def _add(self, marks: set[str]) -> None:
        self._archive.exclude(marks - self._archive.excluded())
        if new := marks - self._stored():
            with self._backend.transaction():
                self._backend.local.put(_AREA, new_id(), sorted(new), about=())


def _marks(messages: Sequence[Message]) -> Iterator[tuple[str, str]]:
    """Yield each message's id with the digests that identify it in a fork.

    A fork gives it a new id, and in some hosts a new time. It always has the same neighbours.
    """
    speech = [message for message in messages if message.is_speech]
    for place, message in enumerate(speech):
        if message.at:
            yield message.id, digest("message", str(to_millis(message.at)), message.text)
        for side, step in (("after", -1), ("before", 1)):
            run = [message.text]
            for other in range(place, len(speech) if step > 0 else -1, step)[1:_MOST_IN_A_RUN]:
                run.append(speech[other].text)
                if len("".join(run).encode()) >= (_SHORTEST_RUN if place and other else _SHORTEST_OPENING):
                    yield message.id, digest(side, *run)
                    break


def _messages(said: Sequence[Said]) -> list[Message]:
    return [Message(s.message, "user" if s.role == "user" else "assistant", s.text, s.at) for s in said]


def _ids(said: Sequence[Said]) -> set[str]:
    return {each.message for each in said}
