"""People with roles of their own on one PostgreSQL database."""

import json
from contextlib import ExitStack

from tests.support.cli import vmem
from tests.support.embedders import WordEmbedder
from vmem import Engine


class Team(ExitStack):
    def __init__(self, server, database, folder):
        super().__init__()
        self.server, self.database, self._folder = server, database, folder

    def overrides(self, role, port=None):
        return ["backend=pgvector", f"backend.options.url={self.server.url(self.database, role, port=port)}"]

    def run(self, *arguments, role="admin"):
        return vmem(*arguments, *(word for each in self.overrides(role) for word in ("--override", each)))

    def administer(self, *arguments, role="admin"):
        outcome = self.run("team", *arguments, "--json", role=role)
        assert outcome.status == 0, outcome.err
        return json.loads(outcome.out)

    def admit(self, stem="dev"):
        self.administer("add", role := self.server.new_role(stem))
        return role

    def open(self, role, author="dev", *, port=None, embedder=None):
        """Open an engine on a machine of its own. By default, everyone has the same login name."""
        overrides = [*self.overrides(role, port), f"author={author}", "scope=shop"]
        home = self._folder / f"machine-{len(list(self._folder.glob('machine-*')))}"
        home.mkdir()
        engine = Engine.open(home, overrides=overrides, embedder=embedder or WordEmbedder(dimensions=32))
        return self.enter_context(engine)

    def psql(self, role, script):
        return self.server.psql(f"SET search_path = vmem, public;\n{script}", self.database, role)

    def finds(self, role, *words):
        """Return those of the words that a role can find anywhere in psql."""
        rows = self.server.readable(self.database, role).lower()
        return [word for word in words if word.lower() in rows]
