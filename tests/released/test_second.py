"""What version 0.2.0 stored opens whole. A change that fails here needs a migration, not new files."""

import pytest

from tests.released import printed
from tests.released.printed import cut_to
from tests.released.second import DATA, install_store, read
from tests.support.cli import vmem, vmem_json
from tests.support.embedders import WordEmbedder
from tests.support.git import commit
from vmem import Engine
from vmem.servers.calls import Request
from vmem.servers.service import Service

EXPORTED = read("sqlite/expected.json")["shown"]


@pytest.fixture(params=["sqlite", "postgres"])
def upgrade(request, root, monkeypatch):
    """A function that puts a released store in place, and returns what the release showed of it."""

    def install(**options):
        server = request.getfixturevalue("postgres") if request.param == "postgres" else None
        if url := install_store(root, server, **options):
            monkeypatch.setenv("VMEM_DATABASE_URL", url)
        monkeypatch.chdir(root / "shop")
        return read(f"{request.param}/expected.json")

    return install


@pytest.fixture
def new_machine(root, monkeypatch):
    install_store(root)
    monkeypatch.chdir(root / "shop")
    monkeypatch.setenv("VMEM_HOME", str(root / "new"))


def assert_shows(shown, expected):
    for name, part in shown.items():
        assert cut_to(expected[name], part) == expected[name], name


def texts(rows):
    return [row["text"] for row in rows]


def refusal_of(command):
    with Engine.open() as engine:
        return engine.injection.guard(command, session=command).text


def test_a_store_shows_all_that_it_held_also_after_a_rebuild(upgrade):
    expected = upgrade()["shown"]
    assert_shows(printed.records() | printed.local_state(), expected)
    assert vmem("doctor", "--rebuild").status == 0
    assert_shows(printed.records(), expected)


def test_its_indexes_and_triggers_answer(upgrade):
    upgrade()
    with Engine.open(embedder=WordEmbedder(dimensions=32)) as engine:
        assert engine.recall("integer cents")[0].memory.text == "Money is stored in integer cents"
        assert engine.recall("迁移数据库")[0].memory.text == "先迁移数据库，再部署服务"
        assert "supervisorctl" in engine.recall("supervisorctl")[0].memory.text
        assert "colours" in engine.context_for(files=["web/button.css"], session="a").text
        assert "幂等键" in engine.context_for(command="make refund", session="b").text
        assert "幂等键" in engine.context_for(output="DuplicateRefund", failed=True, session="c").text
    assert "Rebase instead" in refusal_of("git push --force")


def test_each_kind_of_candidate_outlasts_maintenance_and_can_be_approved(upgrade):
    expected = upgrade()
    waiting = expected["shown"]["candidates"]
    assert {c["source"] for c in waiting} == {"summarizer", "agent", "promoter", "invalidator", "file"}
    vmem_json("maintain")
    assert [c["id"] for c in printed.candidates()] == [c["id"] for c in waiting]
    for candidate in waiting:
        vmem_json("inbox", "approve", candidate["id"])
    assert printed.notes() == expected["approved"]


def test_work_in_progress_can_be_finished(upgrade):
    expected = upgrade()["shown"]
    vmem_json("undo")
    assert "The last save, for undo" not in texts(printed.memories())
    vmem_json("kb", "commit")
    assert "Gift cards never expire." in texts(vmem_json("kb", "search", "gift cards"))
    vmem_json(
        "conflicts", "resolve", *(conflict["id"] for conflict in expected["conflicts"]), "--keep", "left"
    )
    assert vmem_json("conflicts", "list") == []
    assert "before the refactor" in vmem_json("context", "go on", "--session", "new")["text"]


def test_queued_work_is_delivered(upgrade, root):
    upgrade(queued=True)
    vmem_json("maintain")
    assert "Saved while the store was busy" in refusal_of("make drop")
    learnt = texts(printed.candidates() + printed.memories())
    assert {"Always run the linter before committing.", "Never log card numbers."} <= set(learnt)
    assert [receipt["session"] for receipt in vmem_json("receipts")].count("waiting") == 1
    assert vmem_json("context", "--file", "api/refunds.py", "--session", "waiting")["text"] == ""
    synced = [path.read_bytes() for path in (root / "store-carrier").glob("*.json")]
    assert sorted(b"Saved while the store was busy" in content for content in synced) == [False, True]


def test_past_sessions_are_found(upgrade):
    upgrade()
    vmem_json("maintain")
    assert "The modelled task is finished." in vmem("sessions", "show", "modelled").out
    assert "灰度发布先走华东机房" in vmem("sessions", "search", "华东机房").out
    with Engine.open() as engine:
        assert [said.role for said in engine.conversations.read("s2")] == ["user", "assistant"]


def test_settings_consents_and_the_budget_are_remembered(upgrade):
    expected = upgrade()
    with Engine.open() as engine:
        settings, usage = engine.config.settings, engine.chat.usage()
        assert (settings.author, settings.ui.theme, settings.sync.machine) == ("first_dev", "light", "laptop")
        assert (settings.learning.daily_tokens, settings.injection.budget_tokens) == (150_000, 900)
        assert [usage.tokens_today, usage.calls_today] == expected["spent"]
        answers = [engine.consents.offer(host).answer for host in ("pi", "claude-code", "codex")]
    assert answers == [True, False, None]


def test_pauses_hold(upgrade, root):
    upgrade()
    assert vmem_json("context", "integer cents", "--session", "s7")["text"] == ""
    vmem_json("resume", "--session", "s7")
    assert "先迁移数据库" in vmem_json("context", "integer cents", "--session", "s7")["text"]
    assert vmem_json("capture", root / "queued.jsonl", "--scope", "blog")["messages"] == 0
    assert vmem_json("capture", root / "queued.jsonl")["messages"] == 2


def test_what_was_purged_stays_gone(upgrade, root):
    upgrade()
    vmem_json("capture", root / "purged.jsonl")
    (root / "old.md").write_text(
        "- Always rinse the quokka cache before a release.\n- Kiwis are ripe in May.\n"
    )
    vmem_json("import", root / "old.md", "--yes")
    shown = str(
        [printed.memories(), printed.candidates(), vmem_json("sessions", "search", "marzipan launch")]
    )
    assert [word in shown for word in ("quokka", "marzipan", "Kiwis")] == [False, False, True]


def test_rule_files_are_still_followed(upgrade, root):
    upgrade()
    rule = (root / "shop/.cursor/rules/web.mdc").read_text(encoding="utf-8")
    commit(root / "shop", {".cursor/rules/web.mdc": rule.replace("colours", "fonts")})
    vmem_json("maintain")
    [change] = (candidate for candidate in printed.candidates() if "fonts" in candidate["text"])
    [before] = (memory for memory in printed.memories() if "colours" in memory["text"])
    vmem_json("inbox", "approve", change["id"])
    [after] = vmem_json("show", before["id"])
    assert (after["text"], after["files"]) == (change["text"], before["files"])


def test_a_teammate_reads_the_shared_file_with_its_triggers_and_guards(new_machine):
    vmem_json("import", "VMEM.md", "--yes")
    approved = read("sqlite/expected.json")["approved"]
    assert printed.notes() == [note for note in approved if note["commands"] and "PGPORT" not in note["text"]]
    assert [note["guard"] for note in printed.notes()] == [True, True, False]


def test_a_new_machine_gets_everything_from_the_sync_folder(new_machine, root):
    vmem_json("sync", root / "store-carrier")
    assert_shows(printed.records(), EXPORTED)


@pytest.mark.both_backends
@pytest.mark.parametrize("name", ["export.memdb", "export.json"])
def test_an_export_imports_whole(new_machine, name):
    vmem_json("import", DATA / name, "--yes")
    assert_shows(printed.records(), EXPORTED)


def test_a_markdown_export_imports_whole(new_machine):
    vmem_json("import", DATA / "markdown", "--yes")
    live = [memory for memory in EXPORTED["memories"] if not (memory["expired"] or memory["forgotten"])]
    assert printed.notes() == printed.only(live, printed.NOTE)


def test_an_export_changes_nothing_in_its_own_store(root, monkeypatch):
    install_store(root)
    monkeypatch.chdir(root / "shop")
    for name in ("export.memdb", "export.json", "markdown"):
        vmem_json("import", DATA / name, "--yes")
    assert_shows(printed.records(), EXPORTED)


def test_its_candidates_stay_unused_and_its_user_is_told_once_what_has_changed(upgrade):
    upgrade()
    assert vmem_json("list", "--unreviewed", "--all-scopes") == []
    for host in ("copilot", "claude-code"):  # Copilot shows no line, so it must not use the notice up.
        service = Service(host)
        try:
            lines = [service.call("start", Request({}, None, host + session))["line"] for session in "ab"]
        finally:
            service.close()
        assert ["learning.use_unreviewed false" in line for line in lines] == [True, False]
