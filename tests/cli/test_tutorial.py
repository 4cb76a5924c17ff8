"""Runs the commands of the tutorial in one shell, and compares what they print with the page."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.needs import unavailable

ROOT = Path(__file__).parents[2]
END = "-- end of command --"


def pattern(shown):
    """`...` stands for any lines, and ids and ages vary."""
    text = re.sub(r"\b[0-9a-f]{8}\b", "[0-9a-f]{8}", re.escape(shown))
    return re.sub(r"(\\ )+now", r" +\\w+", text).replace(re.escape("...\n"), r"(?s:.*)")


def test_the_tutorial_prints_what_it_shows():
    if not shutil.which("sh"):
        unavailable("the tutorial needs a POSIX shell")
    page = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
    session = "".join(re.findall(r"```console\n(.*?)```", page, re.DOTALL))
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", session, re.MULTILINE)
    script = "".join(f"{command}\necho '{END}'\n" for command, _ in steps)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["sh", "-ec", script], env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    for (command, shown), printed in zip(steps, done.stdout.split(f"{END}\n")[:-1], strict=True):
        assert re.fullmatch(pattern(shown), printed), f"{command}\n{printed}"


def test_the_pages_link_only_to_what_exists():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        for target, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]+))?\)", page.read_text(encoding="utf-8")):
            linked = page.parent / target if target else page
            assert linked.exists(), f"{page.name} links to {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
                slugs = {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
                assert anchor in slugs, f"{page.name} links to {target}#{anchor}"
