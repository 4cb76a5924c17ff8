"""Tells which provider and account have heard a session, since a lent model may be sent it nowhere else."""

from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from vmem.config.paths import Paths
from vmem.files import write_private
from vmem.model.ids import digest
from vmem.model.transcript import Account, Route, Transcript
from vmem.ports.hosts import Host


class Accounts:
    """Keeps what the hooks saw of each session and folder. It uses files, so no hook waits for the store."""

    def __init__(self, paths: Paths) -> None:
        self._folder = paths.data / "lending" / "accounts"

    def record(self, session: str, account: Account, *, was_seen: bool = True) -> None:
        """Note a session's account. One that a hook saw also stands for its folder's earlier sessions."""
        for key in (session, account.folder) if was_seen else (session,):
            if account not in (known := self._recorded(account.host, key)):
                with suppress(OSError):
                    write_private(self._path(account.host, key), msgspec.json.encode([*known, account]))

    def of(self, transcript: Transcript, host: Host) -> Account:
        """Return the one account that heard all of a session, or else one that says why it is withheld."""
        folder, route = transcript.folder or "", transcript.routes[-1] if transcript.routes else Route()
        found = self._recorded(host.name, transcript.session_id)
        if not found:
            # No hook saw it. It is taken to be like its folder's other sessions, or like one begun there now.
            found = [seen for seen in self._recorded(host.name, folder) if route.allows(seen.route)]
            found = found or [host.account(folder, route)]
        if len({each.identity for each in found}) > 1 or not all(map(route.allows, transcript.routes)):
            return Account(host.name, withheld="several")
        if not (found[-1].identity and route.allows(found[-1].route)):
            return Account(host.name, withheld="unknown")
        return replace(found[-1], route=replace(found[-1].route, model=route.model))

    def _recorded(self, host: str, key: str) -> list[Account]:
        try:
            return msgspec.json.decode(self._path(host, key).read_bytes(), type=list[Account])
        except FileNotFoundError:
            return []
        except (OSError, msgspec.DecodeError):
            return [Account(host)]

    def _path(self, host: str, key: str) -> Path:
        return self._folder / f"{digest(host, key)}.json"
