"""Rule files: which are found, the notes that they give, and how those follow them."""

from contextlib import closing
from pathlib import Path

import pytest

from tests.support.cli import refusal, vmem, vmem_json
from tests.support.git import commit, git, repository
from tests.support.links import link
from tests.support.store import bytes_under, live_texts, texts
from tests.support.sync import take
from vmem import Draft, Edit, Engine, Selection
from vmem.model.plan import Review
from vmem.servers.calls import Request
from vmem.servers.service import Service
from vmem.sync.importers.markdown import pieces
from vmem.sync.importers.rows import source

RULES = (
    "# Rules\n\n## Style\n\n- Indent with tabs\n- Branches start from develop\n- Write a changelog entry\n"
)


@pytest.fixture
def project():
    return repository(Path.cwd())


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder


def note(engine, word):
    [found] = (memory for memory in engine.catalog.list(Selection()) if word in memory.text)
    return found


def waiting(engine):
    assert engine.followed_files.propose() == []
    return sorted((candidate.effect, candidate.text) for candidate in engine.inbox.list())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## Style\n**Do not**\n\n- Nest\n- Shout", ["Style|Do not: Nest", "Style|Do not: Shout"]),
        ("**Do**\n- Test\n**Don't:**\n- Guess", ["|Do: Test", "|Don't: Guess"]),
        ("Do:\n- Test\nNever:\n- Guess", ["|Do:\n\n- Test", "|Never:\n\n- Guess"]),
        ("禁止\n\n- 使用 eval\n\n## 测试\n\n- 用 pytest", ["|禁止: 使用 eval", "测试|用 pytest"]),
        ("# AGENTS.md\n## Avoid\n### Dates\n- moment.js", ["Dates|Avoid: moment.js"]),
        ("# Billing\n## Refunds\n- Use cents", ["Billing > Refunds|Use cents"]),
        ("Never do the following.\n\n- Guess", ["|Never do the following.\n\n- Guess"]),
        ("**Never**\n\nIt broke us.\n\n- Guess", ["|**Never**\n\nIt broke us.", "|Never: Guess"]),
        (
            "<details>\n<summary>Never</summary>\n\n- Guess\n\n</details>\n\n- Test",
            ["|Never: Guess", "|Test"],
        ),
        ("We use pnpm.\n\n- Run the tests", ["|We use pnpm.", "|Run the tests"]),
        (
            "**Never**\n- Guess\n\nGood habits help.\n\n- Test",
            ["|Never: Guess", "|Good habits help.", "|Test"],
        ),
        ("@AGENTS.md\n@docs/style.md\n\n- @~/mine.md\n- [Style](#style)\n- @Override it", ["|@Override it"]),
        ("This file provides guidance to Claude Code (claude.ai/code) here.\n\nUse uv.", ["|Use uv."]),
    ],
)
def test_a_note_has_the_lead_in_and_headings_that_it_needs_and_no_boilerplate(text, expected):
    assert [f"{piece.title}|{piece.text}" for piece in pieces(text)] == expected


def test_each_bullet_of_a_long_list_gets_the_sentence_that_leads_to_it():
    found = list(pieces("In migrations, never do this:\n" + "".join(f"- Mistake {n}\n" for n in range(60))))
    assert (len(found), found[7].text) == (60, "In migrations, never do this: Mistake 7")


def test_a_repository_gives_its_rule_files_and_nothing_else(engine, project):
    names = [
        *("AGENTS.md", "GEMINI.md", "QWEN.md", "api/v2/CLAUDE.md", ".cursorrules", ".windsurfrules"),
        *(".clinerules/a.md", ".claude/rules/b.md", "web/.cursor/rules/c.mdc", "CLAUDE.local.md"),
        *(".github/copilot-instructions.md", ".github/instructions/d.instructions.md"),
    ]
    others = ["docs/guide.md", "vendor/lib/AGENTS.md", "build/AGENTS.md", ".github/ISSUE_TEMPLATE/bug.md"]
    write(project, {name: f"- Of {name}" for name in (*names, *others)})
    write(project, {".gitignore": "build/\nCLAUDE.local.md\n", "CLAUDE.md": "@AGENTS.md\n"})
    assert engine.followed_files.on_offer() == sorted(names)
    assert ".cursorrules" in next(engine.followed_files.checks()).detail
    take(engine, project)
    assert {m.source: m.text for m in engine.catalog.list(Selection())} == {n: f"Of {n}" for n in names}
    assert (engine.followed_files.on_offer(), take(engine, project).action) == ([], None)


def test_a_project_outside_git_is_offered_its_rule_files_too(engine):
    write(Path.cwd(), {"AGENTS.md": "- Red fox", "README.md": "- Blue whale"})
    assert engine.followed_files.on_offer() == ["AGENTS.md"]
    take(engine, ".")
    assert (live_texts(engine), engine.followed_files.on_offer()) == (["Red fox"], [])


def test_a_repository_without_rule_files_says_so_and_several_paths_can_be_named(engine, project):
    write(project, {"a.md": "- Red fox", "docs/b.md": "- Blue whale"})
    assert "has no rule files" in refusal("import", ".")
    vmem("import", "a.md", "docs", "--yes")
    assert (note(engine, "fox").source, note(engine, "whale").source) == ("a.md", "docs/b.md")


@pytest.mark.parametrize(
    ("name", "front", "files", "kind"),
    [
        (".cursor/rules/a.mdc", "description: \nglobs: *.{ts,tsx},db/**", ("*.{ts,tsx}", "db/**"), "fact"),
        (".cursor/rules/a.mdc", "globs: *.go\nalwaysApply: true", (), "preference"),
        ("web/.cursor/rules/a.mdc", "globs: ['*.css', '/src/**']", ("web/**/*.css", "web/src/**"), "fact"),
        (".github/instructions/a.instructions.md", 'applyTo: "**/*.py, ./a/**"', ("**/*.py", "a/**"), "fact"),
        (".github/instructions/a.instructions.md", 'applyTo: "**"', (), "preference"),
        (".claude/rules/a.md", "paths: [Makefile, db/, /a.py]", ("**/Makefile", "**/db", "a.py"), "fact"),
        (".claude/rules/a.md", "paths:\n  - src/**", ("src/**",), "fact"),
        (".kiro/steering/a.md", "inclusion: fileMatch\nfileMatchPattern: '*.tsx'", ("*.tsx",), "fact"),
        (".continue/rules/a.md", "globs: *.py, *.pyi # Python", ("*.py", "*.pyi"), "fact"),
        ("docs/.cursor/a.mdc", "alwaysApply: true", ("docs/**",), "fact"),
        (".kiro/steering/a.md", "inclusion: always", (), "preference"),
        ("api/AGENTS.md", "", ("api/**",), "fact"),
    ],
)
def test_globs_and_folders_become_triggers(engine, project, name, front, files, kind):
    take(engine, write(project, {name: f"---\n{front}\n---\n- Red fox\n"}) / name)
    memory = note(engine, "fox")
    assert (memory.files, memory.kind, memory.title, memory.source) == (files, kind, "", name)
    assert memory.triggers_by == ("file" if files else "")


def test_notes_follow_their_file_and_keep_their_ids_and_triggers(engine, project):
    take(engine, write(project, {"AGENTS.md": RULES, "CLAUDE.md": "- Crop screenshots"}))
    before = note(engine, "Indent")
    engine.editor.edit(before.id, Edit(files=["*.go"], tags=["mine"]))
    changed = "## Code style\n\n- Sign commits\n- Branches start from develop\n- Indent with spaces\n"
    done = take(engine, write(project, {"AGENTS.md": changed}) / "AGENTS.md")
    assert [done.counts[name] for name in ("new", "changed", "forgotten", "conflicting")] == [1, 2, 1, 0]
    after = note(engine, "Indent")
    assert (after.id, after.text, after.title) == (before.id, "Indent with spaces", "Code style")
    assert (after.files, after.tags, "Crop screenshots" in live_texts(engine)) == (("*.go",), ("mine",), True)
    engine.actions.undo()
    assert "Write a changelog entry" in live_texts(engine)


def test_a_rule_keeps_its_id_when_it_moves_to_another_file_or_comes_back(engine, project):
    take(engine, write(project, {"AGENTS.md": RULES}))
    ids = {word: note(engine, word).id for word in ("Indent", "changelog")}
    (project / "AGENTS.md").unlink()
    take(engine, write(project, {"go/AGENTS.md": "- Indent with tabs"}))
    assert (live_texts(engine), note(engine, "Indent").files) == (["Indent with tabs"], ("go/**",))
    take(engine, write(project, {"AGENTS.md": "- Write a changelog entry"}))
    assert {word: note(engine, word).id for word in ids} == ids
    (project / "AGENTS.md").unlink(), (project / "go/AGENTS.md").unlink()
    take(engine, project)
    assert live_texts(engine) == []


def test_the_persons_own_wording_stays_and_the_files_waits_in_conflicts(engine, project):
    take(engine, write(project, {"AGENTS.md": RULES}))
    engine.editor.edit(note(engine, "Indent").id, Edit(text="Go code has tabs"))
    engine.editor.edit(note(engine, "changelog").id, Edit(text="Note changes in NEWS"))
    assert take(engine, project).action is None
    take(engine, write(project, {"AGENTS.md": "## Style\n\n- Indent with spaces"}))
    assert (live_texts(engine), note(engine, "NEWS").source) == (
        ["Go code has tabs", "Note changes in NEWS"],
        "",
    )
    [conflict] = engine.conflicts.list(kinds=("edit",))
    assert texts(conflict.sides) == ["Go code has tabs", "Indent with spaces"]
    assert take(engine, project).action is None
    engine.conflicts.resolve([conflict.id], "right")
    take(engine, write(project, {"AGENTS.md": "## Style\n\n- Indent with four spaces"}))
    assert (note(engine, "Indent").text, engine.conflicts.count(kinds=("edit",))) == (
        "Indent with four spaces",
        0,
    )


@pytest.mark.parametrize("name", ["AGENTS.md", "notes.md"])
def test_what_was_forgotten_or_purged_stays_gone_when_the_lines_around_it_change(engine, project, name):
    first = (
        "## Build\n\n- Tests run with jest\n\n## Deploy\n\nStaging comes first.\nAsk Quillmark on Fridays.\n"
    )
    take(engine, write(project, {name: first}) / name)
    engine.editor.forget([note(engine, "jest").id]), engine.eraser.purge([note(engine, "Quillmark").id])
    second = first.replace("Build", "Building").replace("jest", "jest now").replace("Staging", "Canary")
    take(engine, write(project, {name: second}) / name)
    assert live_texts(engine) == ["Canary comes first."]
    assert b"Quillmark" not in bytes_under(engine.config.paths.data)


@pytest.mark.parametrize("name", ["AGENTS.md", "notes.md"])
def test_a_line_added_beside_a_forgotten_one_arrives_alone(engine, project, name):
    take(engine, write(project, {name: "Tests run with jest.\n"}) / name)
    engine.editor.forget([note(engine, "jest").id])
    take(engine, write(project, {name: "Tests run with jest.\nBundles are minified.\n"}) / name)
    assert (live_texts(engine), take(engine, project / name).action) == (["Bundles are minified."], None)


def test_a_known_text_is_listed_if_it_brings_triggers(engine, project):
    engine.remember("Never push to main")
    write(project, {"AGENTS.md": "- Never push to main", "api/AGENTS.md": "- Never push to main"})
    assert [item.files for item in engine.exchange.plan(project).items] == [("api/**",)]


def test_other_markdown_only_adds(engine, project):
    for text in ("- The port of billing is 80", "- The port of search is 81"):
        take(engine, write(project, {"scratch.md": text}) / "scratch.md")
    assert len(live_texts(engine)) == 2


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("- A\n<<<<<<< HEAD\n- B\n=======\n- C\n>>>>>>> x\n", "line 2: a merge conflict"),
        ("Run:\n\n```\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n```\n", "line 4: this code block"),
        ("---\nglobs: [a\n---\n- A\n", "line 2: the front matter is broken"),
        ("---\nglobs: a\n- A\n", "line 1: the front matter is never closed"),
        ("---\nglobs: src/[a\n---\n- A\n", "not a valid path or glob"),
        ("- Indent with tabs\n\n<private>\n\n- B\n", "line 3: <private> is never closed"),
    ],
)
def test_a_file_that_cannot_be_read_whole_names_the_line_and_retires_nothing(engine, project, text, said):
    take(engine, write(project, {"AGENTS.md": RULES}))
    before = set(live_texts(engine))
    done = vmem("import", write(project, {"AGENTS.md": text}), "--yes")
    assert (said in done.out + done.err, set(live_texts(engine))) == (True, before)


@pytest.mark.parametrize("name", ["AGENTS.md", "notes.md"])
@pytest.mark.parametrize("scope", [None, "shared"])
def test_each_project_gets_all_its_rules_and_retires_only_its_own(tmp_path, monkeypatch, name, scope):
    for project in ("shop", "blog"):
        monkeypatch.chdir(write(repository(tmp_path / project), {name: f"- Never guess\n- About {project}"}))
        with Engine.open() as engine:
            take(engine, name, scope=scope)
            found = live_texts(engine, scope or project)
    assert found == ["About blog", *(["About shop"] if scope else []), "Never guess"]


def test_another_repositorys_rules_go_to_its_own_scope(engine, tmp_path, monkeypatch):
    take(engine, other := write(repository(tmp_path / "blog"), {"AGENTS.md": "- Red fox"}))
    monkeypatch.chdir(other)
    assert [(m["text"], m["source"]) for m in vmem_json("list")] == [("Red fox", "AGENTS.md")]


def test_one_bullet_under_two_headings_is_two_notes(engine, project):
    write(project, {"AGENTS.md": "## Staging\n- Migrate by hand\n## Production\n- Migrate by hand\n"})
    take(engine, project)
    contents = sorted(memory.content for memory in engine.catalog.list(Selection()))
    assert contents == ["Production: Migrate by hand", "Staging\nMigrate by hand"]
    assert take(engine, project).action is None


def test_what_the_release_imported_starts_to_follow_its_file(engine, project):
    key = source("Markdown", "AGENTS.md", "Style", "Indent with tabs")
    old = engine.remember_many([Draft("Indent with tabs", "Style", topic="Style", sources=[key])])[0].memory
    take(engine, write(project, {"AGENTS.md": RULES}))
    take(engine, write(project, {"AGENTS.md": "## Style\n- Indent with spaces"}))
    assert [(m.id, m.text) for m in engine.catalog.list(Selection())] == [(old.id, "Indent with spaces")]


def test_notes_are_reference_material_until_the_file_is_accepted_as_rules(engine, project):
    take(engine, write(project, {"AGENTS.md": RULES}))
    assert not any(memory.approved_by for memory in engine.catalog.list(Selection()))
    assert "Approved 3 notes as your rules" in vmem("import", ".", "--as-rules", "--yes").out
    take(
        engine,
        write(project, {"AGENTS.md": RULES.replace("tabs", "spaces") + "- Sign commits", "QWEN.md": "- Hm"}),
    )
    assert [m.text for m in engine.catalog.list(Selection()) if not m.approved_by] == ["Hm"]


def test_a_change_on_the_main_branch_waits_in_the_inbox_and_other_branches_propose_nothing(engine, project):
    commit(project, {"AGENTS.md": RULES})
    take(engine, project, Review(as_rules=True))
    git(project, "switch", "-qc", "feature")
    commit(
        project, {"AGENTS.md": RULES.replace("tabs", "spaces").replace("Write a changelog entry", "Sign off")}
    )
    assert waiting(engine) == []
    git(project, "branch", "-f", "main", "feature")
    before = live_texts(engine)
    expected = [("add", "Sign off"), ("forget", "Write a changelog entry"), ("update", "Indent with spaces")]
    assert waiting(engine) == waiting(engine) == expected
    assert live_texts(engine) == before
    engine.inbox.approve([candidate.id for candidate in engine.inbox.list()])
    assert live_texts(engine) == ["Branches start from develop", "Indent with spaces", "Sign off"]
    assert all(memory.approved_by for memory in engine.catalog.list(Selection()))
    assert take(engine, project).action is None


def test_notes_that_are_ahead_of_the_main_branch_and_rejected_changes_are_left_alone(engine, project):
    commit(project, {"AGENTS.md": RULES})
    take(engine, write(project, {"AGENTS.md": RULES.replace("tabs", "spaces") + "- Not committed\n"}))
    commit(project, {"AGENTS.md": RULES + "- Sign off\n"})
    assert waiting(engine) == [("add", "Sign off")]
    engine.inbox.reject([engine.inbox.list()[0].id])
    commit(project, {"AGENTS.md": RULES + "- Sign off\n- Squash merges\n"})
    assert waiting(engine) == [("add", "Squash merges")]


def test_a_proposal_is_withdrawn_when_its_change_is_reverted_or_imported(engine, project):
    commit(project, {"AGENTS.md": RULES})
    take(engine, project)
    commit(project, {"AGENTS.md": RULES + "- Sign off\n- Squash merges\n"})
    assert len(waiting(engine)) == 2
    commit(project, {"AGENTS.md": RULES + "- Sign off\n"})
    assert waiting(engine) == [("add", "Sign off")]
    take(engine, project)
    assert engine.inbox.count() == 0


def test_a_broken_file_on_the_main_branch_is_reported_until_it_is_fixed(engine, project):
    commit(project, {"AGENTS.md": RULES})
    take(engine, project)
    commit(project, {"AGENTS.md": "<<<<<<< HEAD\n"})
    assert "AGENTS.md, line 1" in engine.maintenance.run().failures[0]
    assert ([check.status for check in engine.followed_files.checks()], engine.inbox.count()) == (
        ["yellow"],
        0,
    )
    commit(project, {"AGENTS.md": RULES + "- Sign off\n"})
    assert (waiting(engine), list(engine.followed_files.checks())) == ([("add", "Sign off")], [])


@pytest.mark.parametrize(
    ("name", "front"),
    [
        (".kiro/steering/a.md", "inclusion: manual"),
        (".windsurf/rules/a.md", "trigger: manual\nglobs: '*.py'"),
        (".windsurf/rules/a.md", "trigger: model_decision\ndescription: When resetting"),
        (".cursor/rules/a.mdc", "globs: null\nalwaysApply: false"),
        ("web/.cursor/rules/a.mdc", "description: When resetting"),
        (".github/instructions/a.instructions.md", "description: When resetting"),
        (".github/instructions/a.instructions.md", ""),
    ],
)
def test_a_rule_for_use_on_request_opens_no_session_and_can_be_found(engine, project, name, front):
    write(project, {name: f"---\n{front}\n---\n- Reseed staging\n", ".cursorrules": "- Use cents"})
    take(engine, project, Review(as_rules=True))
    first = engine.injection.start().text
    assert ("Use cents" in first, "Reseed" in first, note(engine, "Reseed").files) == (True, False, ())
    assert engine.recall("reseed")[0].memory.text == "Reseed staging"


def test_a_memory_tools_log_gives_no_notes(engine, project):
    log = "<claude-mem-context>\n# Recent\n\n- Looked at the tests\n</claude-mem-context>\n"
    rules = f"- Keep `<claude-mem-context>` last\n\n{log}\n- Use cents\n"
    take(engine, write(project, {"AGENTS.md": rules, "api/CLAUDE.md": log.partition("</")[0]}))
    assert [(m.title, m.text) for m in engine.catalog.list(Selection(), "text")] == [
        ("", "Keep `<claude-mem-context>` last"),
        ("", "Use cents"),
    ]


def test_linked_rules_are_imported_once_and_followed_and_a_link_outside_is_named(engine, project, tmp_path):
    write(project, {"ai/style.md": "- Red fox", "AGENTS.md": "- Blue whale", ".env": "- Private"})
    write(tmp_path, {"elsewhere/a.md": "- Private"})
    links = {".claude/rules": "../ai", ".roo/rules": "../ai", "CLAUDE.md": "AGENTS.md", "QWEN.md": ".env"}
    for name, target in (links | {".cursor/rules": tmp_path / "elsewhere"}).items():
        (project / name).parent.mkdir(exist_ok=True), link(project / name, target)
    commit(project, {})
    assert [reason.partition(" ")[0] for reason in engine.exchange.plan(project).skipped] == [".cursor/rules"]
    take(engine, project)
    found = {memory.source: memory.text for memory in engine.catalog.list(Selection())}
    assert found == {".claude/rules/style.md": "Red fox", "AGENTS.md": "Blue whale"}
    commit(project, {"ai/style.md": "- Red fox\n- Grey seal"})
    assert waiting(engine) == [("add", "Grey seal")]


def test_notes_follow_a_renamed_folder_unasked_and_only_its_edits_wait(engine, project):
    commit(project, {"api/AGENTS.md": RULES})
    take(engine, project, Review(as_rules=True))
    before = note(engine, "Branches")
    git(project, "mv", "api", "server")
    commit(project, {"server/AGENTS.md": RULES.replace("tabs", "spaces")})
    assert waiting(engine) == [("update", "Indent with spaces")]
    after = note(engine, "Branches")
    assert (after.id, after.approved_by) == (before.id, before.approved_by)
    assert {(m.source, m.files) for m in engine.catalog.list(Selection())} == {
        ("server/AGENTS.md", ("server/**",))
    }


def test_the_check_of_the_checkout_leaves_a_moved_folders_rules_to_their_file(engine, project):
    commit(project, {"api/AGENTS.md": RULES, "api/a.py": ""})
    take(engine, project)
    git(project, "mv", "api", "server"), commit(project, {})
    vmem("maintain")
    assert (waiting(engine), note(engine, "tabs").files) == ([], ("server/**",))


def test_the_main_branch_is_followed_after_the_remote_renames_it(engine, project):
    commit(project, {"AGENTS.md": RULES})
    take(engine, project)
    git(project, "branch", "old")
    git(project, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/old")
    commit(project, {"AGENTS.md": RULES + "- Sign off\n"})
    assert waiting(engine) == [("add", "Sign off")]


@pytest.mark.parametrize("stub", ["@AGENTS.md\n", "AGENTS.md"], ids=["include", "link on Windows"])
def test_notes_follow_a_rename_that_leaves_a_stub_behind(engine, project, stub):
    commit(project, {"CLAUDE.md": RULES})
    take(engine, project)
    commit(project, {"AGENTS.md": RULES, "CLAUDE.md": stub})
    assert (waiting(engine), note(engine, "tabs").source) == ([], "AGENTS.md")


def test_a_reset_of_the_main_branch_proposes_to_drop_its_rules(engine, project):
    commit(project, {"AGENTS.md": RULES}), commit(project, {"AGENTS.md": RULES + "- Sign off\n"})
    take(engine, project)
    git(project, "reset", "-q", "--hard", "HEAD~")
    assert waiting(engine) == [("forget", "Sign off")]


def test_a_formatter_changes_no_note(engine, project):
    commit(project, {"AGENTS.md": "* *Never* touch __init__ files\n* Use 2 * 3 workers on\n  each host\n"})
    take(engine, project)
    before = live_texts(engine)
    commit(project, {"AGENTS.md": "- _Never_ touch **init** files\n- Use 2 \\* 3 workers on each host\n"})
    assert (waiting(engine), engine.exchange.plan(project).items, live_texts(engine)) == ([], [], before)


def test_what_the_first_release_imported_without_its_do_not_gets_it_back(engine, project):
    write(project, {"AGENTS.md": "## Dates\n\n**Do not**\n\n- Use moment.js\n\n## Money\n\n- Use cents\n"})
    for title, text in (("Dates", "Use moment.js"), ("Money", "Use cents")):
        engine.remember_many(
            [Draft(text, title, origin="Markdown", sources=[source("Markdown", "AGENTS.md", title, text)])]
        )
    with closing(Service("test")) as service:
        assert "Do not: Use moment.js" in service.call("start", Request(session="s"))["text"]
    assert (live_texts(engine), note(engine, "moment").approved_by) == (
        ["Do not: Use moment.js", "Use cents"],
        (),
    )
    assert take(engine, project).counts["new"] == 0
