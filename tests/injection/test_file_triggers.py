from pathlib import Path

import pytest

from tests.support.cli import vmem, vmem_json
from vmem.model.file_patterns import matches, path_anchors, pattern_anchors
from vmem.model.injection import AgentAction
from vmem.model.memory import Edit


def texts(block):
    return [hit.memory.text for hit in block.hits]


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("src/pay.py", "src/pay.py", True),
        ("src/pay.py:12", "src/pay.py", True),
        ("src/pay.py", "src/pay.pyi", False),
        ("README.md", "docs/README.md", False),
        ("src/billing", "src/billing/deep/pay.py", True),
        ("src/bill", "src/billing/pay.py", False),
        ("*.sql", "db/migrations/001.sql", True),
        ("src/*.py", "src/deep/pay.py", False),
        ("src/**/*.py", "src/pay.py", True),
        ("src/**", "src/deep/Makefile", True),
        ("**/test_*", "tests/test_pay.py", True),
        ("web/**/*.{ts,tsx}", "web/app/page.tsx", True),
        ("*.{ts, tsx}", "web/page.tsx", True),
        ("*.{ts}", "web/page.ts", True),
        ("web/**.ts", "web/app/page.ts", True),
        ("*.[ch]", "lib/io.h", True),
        ("*.[^c]", "lib/io.c", False),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", True),
        ("services/*/migrations", "services/cart/migrations/deep/1.sql", True),
        ("services/*/conf.d", "services/cart/conf.d/a.ini", True),
        ("packages/*/", "packages/ui/src/a.ts", True),
        ("packages/*/", "packages/README.md", False),
        ("packages/*", "packages/ui/src/a.ts", False),
        ("build-*/", "web/build-1/a.js", True),
        ("{api/,web/}", "web/a.js", True),
        ("app/\\[id\\]/**", "app/[id]/page.tsx", True),
        ("app/\\[id\\]/**", "app/i/page.tsx", False),
        ("app/\\(shop\\)/\\{a,b\\}.ts", "app/(shop)/{a,b}.ts", True),
        ("src/Pay.py", "SRC/pay.PY", True),
        ("Docs/*.MD", "docs/a.md", True),
        ("caf\u00e9/*.py", "cafe\u0301/a.py", True),
        ("支付/*.py", "支付/退款.py", True),
    ],
)
def test_a_pattern_matches_and_is_found_by_an_anchor(pattern, path, expected):
    assert matches(pattern, path) is expected
    assert not expected or pattern_anchors(pattern) & path_anchors(path)


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("db\\migrations\\", "db/migrations"),
        ("docs\\*.md", "docs/*.md"),
        ("app\\[id]\\page.tsx", "app/[id]/page.tsx"),
        ("app/\\[id\\]/**", "app/\\[id\\]/**"),
        ("packages/*/", "packages/*/"),
    ],
)
def test_a_pattern_is_stored_with_slashes_and_keeps_its_escapes(engine, typed, stored):
    assert engine.remember("A note", files=[typed]).memory.files == (stored,)
    assert vmem_json("remember", "Another note", "--file", typed)["files"] == [stored]


def test_a_memory_arrives_once_with_a_receipt(engine):
    engine.remember("Migrations are never edited once merged", files=["db/**/*.sql"])
    engine.remember("This one locks the orders table", files=["db/2/up.sql"])
    engine.remember("Refunds go through the ledger", files=["src/refunds.py"])
    engine.remember("Another project's rule", scope="other", files=["*.sql"])

    block = engine.context_for([str(Path.cwd() / "db/2/up.sql")], session="s")

    assert texts(block) == ["This one locks the orders table", "Migrations are never edited once merged"]
    assert "about up.sql]" in block.text
    assert engine.receipts.list() == [block.receipt]
    before = engine.sequence()
    assert engine.context_for(["db/3/up.sql", "/elsewhere/a.sql", ""], session="s").text == ""
    assert engine.sequence() == before
    assert texts(engine.context("which one locks the orders table", session="s")) == []
    assert len(engine.context_for(["db/3/up.sql"], session="another").hits) == 1


@pytest.mark.parametrize("path", ["支付/退款.py", "说明.md", "app/(shop)/[id]/page.tsx"])
def test_a_prompt_names_a_file_whose_ends_no_space_marks(engine, path):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).touch()
    engine.remember("Whole cents only", files=[path])
    assert texts(engine.context(f"帮我改一下{path}里的错字")) == ["Whole cents only"]


def test_an_error_that_is_pasted_into_a_prompt_brings_its_note(engine):
    engine.remember("The local database listens on 5544", errors=["ECONNREFUSED"])
    assert not engine.context("Why is this?").hits
    assert engine.context("Why is this?\nError: connect ECONNREFUSED").hits


def test_a_file_does_not_use_up_the_first_turn(engine):
    engine.remember("Refunds go through the ledger", files=["refunds.py"])
    engine.context_for(["refunds.py"], session="s")
    assert engine.context("hello", session="s").first


def test_triggers_follow_edits_and_forgetting(engine):
    memory = engine.remember("Refunds go through the ledger", files=["old.py"]).memory
    engine.editor.edit(memory.id, Edit(files=["new.py"]))
    assert texts(engine.context_for(["old.py"])) == []
    assert texts(engine.context_for(["new.py"])) == [memory.text]
    engine.editor.forget([memory.id])
    assert texts(engine.context_for(["new.py"])) == []


def test_triggers_obey_the_budget_and_pauses(engine):
    for number in range(6):
        engine.remember(f"Rule {'abcdef'[number]}: " + "keep it short. " * 30, files=["a.py"])
    block = engine.injection.for_action(AgentAction(("a.py",)), session="s", max_tokens=300)
    assert block.hits and block.receipt.held and block.receipt.tokens <= 300
    assert vmem("pause").status == 0
    paused = engine.context_for(["a.py"], session="t")
    assert (paused.text, paused.receipt.paused) == ("", True)


def test_the_command_takes_a_file_or_a_prompt(engine):
    engine.remember("Refunds go through the ledger", files=["src/refunds.py"])
    [given] = vmem_json("context", "--file", "./src/refunds.py")["memories"]
    assert given["text"] == "Refunds go through the ledger"
    assert vmem("context").status == vmem("context", "hi", "--file", "a.py").status == 2
