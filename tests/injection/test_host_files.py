from pathlib import Path

import pytest

from tests.support.cli import refusal, vmem_json
from tests.support.git import git
from tests.support.links import link
from tests.support.store import texts
from vmem import Caller

RULE = "Regenerate the ledger with the schema tool"


def write(name, text=""):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8", newline="\n")


def host(engine, name, folder=None):
    return engine.view(Caller("agent", name), folder)


@pytest.mark.parametrize("route", ["link", "include", "copy"])
def test_a_rule_that_reaches_the_host_by_another_file_is_not_sent(engine, route):
    write("AGENTS.md", f"- {RULE}\n")
    engine.remember(RULE, source="AGENTS.md")
    write("CLAUDE.md", "- Not `@AGENTS.md`\n\n<!-- @AGENTS.md -->\n\n~~~\n@AGENTS.md\n~~~\n")
    assert texts(host(engine, "claude-code").context("hello").hits) == [RULE]
    Path("CLAUDE.md").unlink()
    if route == "link":
        link(Path("CLAUDE.md"), Path("AGENTS.md"))
    else:
        write("CLAUDE.md", "@AGENTS.md\n" if route == "include" else f"# Claude\n\n* {RULE}\n")
    assert host(engine, "claude-code").context("hello").text == ""
    assert vmem_json("context", "hello", "--host", "claude-code")["text"] == ""
    assert RULE in vmem_json("context", "hello", "--host", "gemini")["text"]
    assert "claude-code" in refusal("context", "hello", "--host", "cloud")


def test_a_hosts_settings_change_which_files_it_has(engine):
    for name in ("AGENTS.md", "CLAUDE.md", "GEMINI.md"):
        write(name, f"- In {name}\n")
        engine.remember(f"In {name}", source=name)
    write(".claude/settings.local.json", '{"claudeMdExcludes": ["**/CLAUDE.md"]}')
    write(".gemini/settings.json", '{"context": {"fileName": ["AGENTS.md"]}} // Shared')
    assert "In CLAUDE.md" in texts(host(engine, "claude-code").context("hello").hits)
    assert sorted(texts(host(engine, "gemini").context("hello").hits)) == ["In CLAUDE.md", "In GEMINI.md"]


def test_a_hosts_personal_file_is_sent_only_to_the_others(engine):
    write(path := Path.home() / ".claude/CLAUDE.md", f"- {RULE}\n")
    vmem_json("import", str(path), "--scope", "global", "--yes")
    assert host(engine, "claude-code").context("hello").text == ""
    assert texts(host(engine, "codex").context("hello").hits) == [RULE]


def test_codex_is_sent_what_it_cut_off(engine):
    git(Path.cwd(), "init")
    write("AGENTS.md", "- Early\n" + "- Filler\n" * 3600)
    write("db/AGENTS.md", "- Middle\n" + "- Filler\n" * 100 + "- Late\n")
    for text, source in (("Early", "AGENTS.md"), ("Middle", "db/AGENTS.md"), ("Late", "db/AGENTS.md")):
        engine.remember(text, source=source)
    assert sorted(texts(host(engine, "codex").context("hello").hits)) == ["Late", "Middle"]
    assert texts(host(engine, "codex", "db").context("hello").hits) == ["Late"]
    write(Path.home() / ".codex/config.toml", "project_doc_max_bytes = 65536\n")
    assert host(engine, "codex", "db").context("hello").text == ""


def test_a_folders_rule_file_counts_once_it_has_been_loaded_or_read(engine):
    write("db/AGENTS.md", f"- {RULE}\n")
    write("db/ledger.sql")
    engine.remember(RULE, source="db/AGENTS.md", files=["db/**"], commands=["make"])
    opencode, codex = host(engine, "opencode"), host(engine, "codex")
    assert opencode.context_for(command="sed -i s/a/b/ db/ledger.sql", session="shell").hits
    assert opencode.context_for(["db/ledger.sql"], session="read").text == ""
    assert opencode.context_for(command="make", session="read").text == ""
    opencode.injection.reset("read")
    assert opencode.context_for(command="make", session="read").hits
    assert codex.context_for(command="cat db/AGENTS.md", output=f"- {RULE}", session="cat").text == ""
    assert codex.context_for(["db/ledger.sql"], editing=True, session="cat").text == ""
    assert codex.context_for(command="wc db/AGENTS.md", output="1 8 45", session="wc").hits
