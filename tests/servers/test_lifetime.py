import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from tests.servers.processes import VMEM, processes_using, wait_for

HOST = [sys.executable, "-S", "-c", "import subprocess, sys; subprocess.run(sys.argv[1:])"]


def answering(arguments):
    host = subprocess.Popen([*HOST, *VMEM, *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    host.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
    host.stdin.flush()
    assert host.stdout.readline()
    return host


@pytest.mark.skipif(os.name == "nt", reason="Windows closes the pipe instead")
def test_no_server_outlives_twenty_hosts_that_close_or_are_killed(home):
    with ThreadPoolExecutor(2) as pool:
        hosts = list(pool.map(answering, [["mcp"], ["serve", "--stdio"]] * 10))
    assert len(processes_using(home)) >= 40
    for host in hosts[:10]:
        host.stdin.close()
    for host in hosts[10:]:
        host.kill()  # The server's input stays open, as when the host's other children hold the pipe.
    wait_for(lambda: not processes_using(home))
    for host in hosts:
        with host:
            pass


@pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc")
def test_a_server_behind_a_launcher_ends_with_the_host_and_leaves_standard_input_free(home):
    """Both are needed on Windows, where the launcher outlives the host and reading it blocks imports."""
    launcher = [*HOST, *VMEM, "serve", "--stdio"]
    command = [sys.executable, "-S", "-c", f"import subprocess; subprocess.run({launcher!r})"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as host:
        host.stdin.write(b"{}\n")
        host.stdin.flush()
        assert host.stdout.readline()
        [server] = psutil.Process(host.pid).children()[0].children()
        assert Path(f"/proc/{server.pid}/fd/0").readlink() == Path(os.devnull)
        host.kill()
        wait_for(lambda: not processes_using(home))
