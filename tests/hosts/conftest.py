from contextlib import suppress

import psutil
import pytest

from tests.hosts.stand_in import StandIn
from tests.hosts.tmux import Tmux
from tests.servers.processes import processes_using


@pytest.fixture
def model(home):
    with StandIn() as server:
        yield server
        server.shutdown()
    for process in processes_using(home):
        with suppress(psutil.Error):
            process.kill()


@pytest.fixture
def tmux():
    server = Tmux()
    yield server
    server("kill-server")
