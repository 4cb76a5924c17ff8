"""Made-up secrets that are caught, and real lines that are changed: python -m benchmarks.redaction [TREE...]

The default tree is Python's standard library without its tests, which hold real keys.
"""

import argparse
import sysconfig
import time
from collections import defaultdict
from pathlib import Path

from tests.support.secret_forms import forms, is_caught
from vmem.text.secrets import redact

SUFFIXES = (".py", ".md", ".rst", ".txt", ".toml", ".js", ".ts", ".go", ".yml", ".yaml", ".pm", ".pod")
PASSED_OVER = {"test", "tests", "idle_test", "site-packages"}


def catch_rates(held_out: bool) -> None:
    caught = defaultdict(list)
    for form in forms(20_000, held_out=held_out):
        caught[form.shape].append(is_caught(form, redact(form.text)))
    caught["all"] = [one for shape in list(caught.values()) for one in shape]
    print("Held-out names and layouts" if held_out else "Names and layouts that the rules were tuned on")
    for shape, results in sorted(caught.items()):
        print(f"  {shape:<32}{sum(results) / len(results):7.1%} of {len(results):,}")


def changed_lines(tree: Path, show: bool) -> None:
    lines = changed = size = 0
    started = time.process_time()
    for path in sorted(tree.rglob("*")):
        if path.suffix in SUFFIXES and path.is_file() and not PASSED_OVER & {*path.relative_to(tree).parts}:
            text = path.read_text("utf-8", "replace")
            lines, size = lines + text.count("\n"), size + len(text)
            for before, after in zip(
                text.split("\n"), redact(text, keep_lines=True).split("\n"), strict=True
            ):
                changed += before != after
                if show and before != after:
                    print(f"{path.name}: {before.strip()[:150]}\n    {after.strip()[:150]}")
    speed = size / 1e6 / (time.process_time() - started)
    print(f"{tree}: {changed:,} of {lines:,} lines changed, at {speed:.1f} MB a second")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trees", nargs="*", type=Path, default=[Path(sysconfig.get_path("stdlib"))])
    parser.add_argument("--show", action="store_true", help="print each changed line")
    given = parser.parse_args()
    catch_rates(held_out=False)
    catch_rates(held_out=True)
    for tree in given.trees:
        changed_lines(tree, given.show)
