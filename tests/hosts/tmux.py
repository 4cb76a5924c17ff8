import os
import shutil
import subprocess
from contextlib import suppress

import pytest

from tests.hosts.stand_in import REPLY
from tests.servers.processes import wait_for
from tests.support.needs import unavailable
from vmem.servers.slash import slash_commands


class Tmux:
    """A tmux server of the test's own."""

    def __init__(self):
        if not shutil.which("tmux"):
            unavailable("tmux is not installed")
        self._command = ["tmux", "-u", "-f", os.devnull, "-L", f"vmem-test-{os.urandom(4).hex()}"]

    def __call__(self, *arguments, **options):
        return subprocess.run(
            [*self._command, *arguments], capture_output=True, encoding="utf-8", **options
        ).stdout

    def start(self, command, folder, env):
        self("new-session", "-d", "-x", "200", "-y", "50", "--", *command, cwd=folder, env=env, check=True)

    def panes(self):
        return self("list-panes", "-F", "#{pane_id}").split()

    def screen(self, pane="%0"):
        return self("capture-pane", "-p", "-t", pane)

    def see(self, text, pane="%0"):
        try:
            wait_for(lambda: text in self.screen(pane))
        except AssertionError:
            pytest.fail(f"{text!r} never appeared on:\n{self.screen(pane)}")

    def paste(self, text):
        """Paste, and do not type: in a burst of them, opencode takes a `!` to mean shell mode."""
        self("set-buffer", "--", text)
        self("paste-buffer", "-p", "-t", "%0")
        self.see(text)

    def enter(self, line, replies=1):
        """Send a prompt, and wait until the screen shows this many replies."""
        self.paste(line)
        self._submit(lambda: self.screen().count(REPLY) >= replies)

    def command(self, name, arguments=""):
        """Wait until the host offers the command, since plugins load after the prompt appears."""
        self("send-keys", "-t", "%0", "-l", f"/{name}")
        self.see(offer := slash_commands()[name].description[:15])
        if name != "memory-tui":  # For the others, Enter would only complete the name.
            self("send-keys", "-t", "%0", "Space")
            wait_for(lambda: offer not in self.screen())
        if arguments:
            self.paste(arguments)
        self._submit(lambda: f"┃  /{name}" not in self.screen())

    def _submit(self, taken):
        """Press Enter until it is taken, as a busy opencode can drop one. One too many does nothing."""
        for _ in range(6):
            self("send-keys", "-t", "%0", "Enter")
            with suppress(AssertionError):
                wait_for(taken, 10)
                return
