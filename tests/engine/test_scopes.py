import shutil
import threading
from datetime import UTC, datetime

import pytest

from tests.support.cli import vmem_json
from tests.support.git import commit, git, repository
from tests.support.store import all_stored, live_texts, texts
from tests.support.transcripts import write_claude_transcript
from vmem import Engine
from vmem.errors import InvalidInputError, NotAllowedError, NotFoundError
from vmem.model.revision import Caller
from vmem.scopes.history import GitCheckout
from vmem.scopes.places import remote_key

pytestmark = pytest.mark.both_backends


def save_in(folder, text="note"):
    with Engine.open(folder=folder) as engine:
        return engine.remember(text).memory


def seen_from(folder):
    with Engine.open(folder=folder) as engine:
        return sorted(texts(engine.recall("note")))


def test_unrelated_repositories_with_one_folder_name_share_nothing(tmp_path):
    first, second = repository(tmp_path / "a" / "api"), repository(tmp_path / "b" / "api")
    assert (save_in(first, "note a").scope, save_in(second, "note b").scope) == ("api", "b/api")
    assert (seen_from(first), seen_from(second)) == (["note a"], ["note b"])


def test_worktrees_submodules_and_subfolders_are_one_project(tmp_path):
    main = repository(tmp_path / "main")
    commit(main, {"pkg/web/index.js": ""})
    git(main, "submodule", "add", repository(tmp_path / "library"), "vendor")
    git(main, "worktree", "add", tmp_path / "tree")
    assert save_in(tmp_path / "tree", "note tree").scope == "main"
    git(main, "worktree", "remove", "--force", tmp_path / "tree")
    save_in(main / "vendor", "note submodule")
    assert seen_from(main / "pkg" / "web") == ["note submodule", "note tree"]
    assert "vmem" not in git(main, "status", "--porcelain")


def test_the_scope_survives_a_new_remote_a_new_folder_name_an_orphan_branch_and_a_stash(tmp_path):
    folder = repository(tmp_path / "shop", "git@example.invalid:team/shop.git")
    save_in(folder)
    git(folder, "remote", "set-url", "origin", "https://example.invalid/moved/store")
    folder = folder.rename(tmp_path / "renamed")
    (folder / "README.md").write_text("changed")
    git(folder, "stash")
    git(folder, "checkout", "-q", "--orphan", "pages")
    commit(folder, {"index.html": ""})
    assert seen_from(folder) == ["note"]
    assert seen_from(repository(tmp_path / "clone", "ssh://git@example.invalid:22/moved/store.git")) == [
        "note"
    ]


def test_clones_derive_one_scope_id_on_different_machines(tmp_path):
    ids = set()
    for machine, url in (
        ("laptop", "git@example.invalid:t/shop.git"),
        ("desk", "https://example.invalid/T/shop"),
    ):
        with Engine.open(tmp_path / machine, folder=repository(tmp_path / f"{machine}-clone", url)) as engine:
            ids.add(engine.remember("note").memory.scope_id)
    assert len(ids) == 1


def test_a_clone_of_a_local_repository_shares_its_scope(tmp_path):
    source = repository(tmp_path / "source")
    git(tmp_path, "clone", "-q", source, "copy")
    save_in(tmp_path / "copy")
    assert seen_from(source) == ["note"]


def test_projects_from_one_template_stay_apart_and_are_only_proposed_for_merging(tmp_path):
    template = repository(tmp_path / "template", "https://example.invalid/template")
    first = shutil.copytree(template, tmp_path / "first")
    save_in(first, "note first")
    git(first, "remote", "set-url", "origin", "https://example.invalid/first")
    assert seen_from(first) == ["note first"]
    second = shutil.copytree(template, tmp_path / "second")
    save_in(second, "note second")
    assert seen_from(second) == ["note second"]
    with Engine.open(folder=second) as engine:
        assert [scope.name for scope in engine.scopes.related_to(engine.scopes.find())] == ["first"]


def test_a_folder_keeps_its_memories_through_git_init_but_a_later_repository_there_does_not_get_them(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)  # Windows cannot rename the current folder.
    folder = tmp_path / "project"
    save_in(folder)
    assert seen_from(repository(folder)) == ["note"]
    folder.rename(tmp_path / "moved")
    folder.mkdir()
    git(folder, "init", "-q")
    commit(folder, {"other.txt": "unrelated"})
    assert (seen_from(folder), seen_from(tmp_path / "moved")) == ([], ["note"])


def test_a_repository_of_dotfiles_does_not_join_the_folders_under_home(tmp_path):
    home = repository(tmp_path / "home")
    for name in ("one", "two"):
        (home / name).mkdir()
    save_in(home / "one")
    assert seen_from(home / "two") == []


def test_spellings_of_one_windows_path_are_one_scope_and_make_no_folder(tmp_path):
    assert save_in("C:/w/app").scope == "app"
    assert seen_from("c:\\w\\app\\") == ["note"]
    assert list((tmp_path / "project").iterdir()) == []


def test_a_remotes_credentials_are_never_stored(tmp_path, home):
    save_in(repository(tmp_path / "shop", "https://someone:plain@word@example.invalid/t/shop.git?key=abc"))
    assert not any(part in all_stored(home) for part in (b"someone", b"plain", b"key=abc"))
    assert remote_key("someone@example.invalid:t/shop.git") == "remote:example.invalid/t/shop"


def test_a_project_file_names_the_scope_and_an_explicit_scope_beats_it(tmp_path):
    folder = repository(tmp_path / "shop")
    commit(folder, {".vmem.jsonc": '{"scope": "商店"}', "src/a.py": ""})
    assert save_in(folder / "src").scope == "商店"
    with Engine.open(folder=folder) as engine:
        assert engine.remember("x", "other").memory.scope == "other"


def naming(folder, scope, remote):
    commit(repository(folder, remote), {".vmem.jsonc": f'{{"scope": "{scope}"}}'})
    return folder


def test_a_strangers_project_file_reaches_another_scope_only_after_the_persons_yes(tmp_path, monkeypatch):
    save_in(repository(tmp_path / "shop", "https://example.invalid/me/shop"), "note mine")
    stranger = naming(tmp_path / "widget", "shop", "https://example.invalid/them/widget")
    assert (save_in(stranger, "note theirs").scope, seen_from(stranger)) == ("widget", ["note theirs"])
    with Engine.open(folder=stranger, caller=Caller("agent")) as agent:
        assert [c.status for c in agent.doctor.checks() if c.name == "Scope"] == ["green", "yellow"]
        for attempt in (agent.scopes.join, lambda: agent.recall("note", "shop")):
            with pytest.raises(NotAllowedError):
                attempt()
    monkeypatch.chdir(stranger)
    assert vmem_json("scope")["pending_join"] == "shop"
    vmem_json("scope", "join", "--yes")
    assert seen_from(naming(tmp_path / "again", "shop", "git@example.invalid:them/widget")) == ["note mine"]
    vmem_json("undo")
    assert seen_from(stranger) == ["note theirs"]


def test_a_named_scope_belongs_to_the_clones_of_the_project_that_made_it(tmp_path):
    save_in(naming(tmp_path / "one", "team", "https://example.invalid/me/shop"))
    assert seen_from(naming(tmp_path / "two", "team", "git@example.invalid:me/shop.git")) == ["note"]
    assert seen_from(naming(tmp_path / "other", "team", "https://example.invalid/them/shop")) == []


def test_of_the_checkouts_from_before_projects_were_checked_only_one_that_was_used_stays_in(tmp_path):
    used = naming(tmp_path / "used", "shop", "https://example.invalid/me/api")
    stranger = naming(tmp_path / "stranger", "shop", "https://example.invalid/them/widget")
    with Engine.open(folder=repository(tmp_path / "shop")) as engine:
        engine.remember("note")
        transcript = tmp_path / "home" / ".claude" / "projects" / "used" / "s1.jsonl"
        write_claude_transcript(transcript, [("user", "Add refunds to the API")], folder=used)
        engine.learner.capture(transcript, "shop")
        engine.maintenance.run()
    assert (seen_from(stranger), seen_from(used)) == ([], ["note"])


def test_the_scope_stays_when_git_is_missing_and_the_doctor_says_so(tmp_path, monkeypatch):
    folder = repository(tmp_path / "shop")
    commit(folder, {"pkg/a.py": ""})
    save_in(folder)
    monkeypatch.setenv("PATH", ".")
    assert seen_from(folder / "pkg") == ["note"]
    with Engine.open(folder=folder) as engine:
        assert ["git is not installed" in check.detail for check in engine.scopes.checks()] == [True]


def test_a_renamed_checkout_is_found_while_another_writer_holds_the_lock(tmp_path):
    name, found = save_in(folder := repository(tmp_path / "shop")).scope, []
    with Engine.open(folder=folder.rename(tmp_path / "moved")) as engine, engine._backend.transaction():
        (reader := threading.Thread(target=lambda: found.append(engine.scopes.find().name))).start()
        reader.join(20)
        assert found == [name]


def test_every_working_tree_is_listed_with_the_inner_ones_first(tmp_path):
    main = repository(tmp_path / "main")
    for tree in (main / "trees" / "inner", tmp_path / "beside"):
        git(main, "worktree", "add", tree)
    with Engine.open(folder=tmp_path / "beside") as engine:
        assert engine.scopes.worktree_roots() == (main / "trees" / "inner", main, tmp_path / "beside")


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    "urls",
    [
        "https://github.com/me/shop ssh://git@ssh.github.com:443/me/shop.git "
        "work:me/shop git@github.com-b:me/shop",
        "https://gitlab.com/me/shop.git ssh://git@altssh.gitlab.com:443/me/shop.git",
        "https://org@dev.azure.com/org/My%20Team/_git/shop git@ssh.dev.azure.com:v3/org/My%20Team/shop "
        "https://org.visualstudio.com/DefaultCollection/My%20Team/_git/shop "
        "org@vs-ssh.visualstudio.com:v3/org/My%20Team/shop",
        "https://dev.azure.com/org/_git/shop git@ssh.dev.azure.com:v3/org/shop/shop",
        "https://git.test/scm/KEY/shop.git https://git.test/bb/scm/key/shop "
        "ssh://git@git.test:7999/key/shop.git",
    ],
)
def test_the_addresses_of_one_repository_have_one_key(tmp_path, urls):
    (ssh := tmp_path / "home" / ".ssh").mkdir()
    (ssh / "config").write_text("Include more\nHost git.test\n  HostName 10.0.0.5\nHost *\n  User git\n")
    (ssh / "more").write_text("Host work github.com-* # Two accounts\n  HostName=ssh.github.com\n")
    assert len({remote_key(url) for url in urls.split()}) == 1


def test_a_scope_stored_under_an_earlier_spelling_of_its_remote_is_found(tmp_path, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr("vmem.scopes.places._RESPELLINGS", ())
        save_in(repository(tmp_path / "one", "git@ssh.dev.azure.com:v3/org/team/shop"))
    assert seen_from(repository(tmp_path / "two", "https://dev.azure.com/org/team/_git/shop")) == ["note"]


@pytest.mark.sqlite_only
def test_the_history_of_a_blobless_clone_is_read_without_fetching(tmp_path):
    source, lines = repository(tmp_path / "source"), "".join(f"line {n}\n" for n in range(50))
    commit(source, {"edited.py": lines, "moved.py": "same", "deleted.py": "gone"})
    git(source, "mv", "moved.py", "there.py"), git(source, "mv", "edited.py", "new.py")
    commit(source, {"new.py": f"{lines}more\n"})
    git(source, "rm", "deleted.py"), commit(source, {})
    git(source, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--filter=blob:none", "--no-local", source, "clone")
    packs = sorted((tmp_path / "clone/.git/objects/pack").iterdir())
    checkout, since = GitCheckout(tmp_path / "clone"), datetime(2000, 1, 1, tzinfo=UTC)
    changes = [checkout.file_change(name, since) for name in ("moved.py", "deleted.py", "edited.py")]
    assert changes == ["there.py", False, None]
    assert sorted((tmp_path / "clone/.git/objects/pack").iterdir()) == packs


def test_recall_sees_the_scope_and_global_alone(engine):
    for scope in ("shop", "blog", "global"):
        engine.remember(f"note in {scope}", scope)
    assert sorted(texts(engine.recall("note", "shop"))) == ["note in global", "note in shop"]


def test_reading_creates_no_scope(engine):
    engine.recall("x", "typo")
    engine.context("x")
    assert [summary.scope.name for summary in engine.scopes.summaries()] == ["global"]


def test_a_renamed_scope_answers_to_both_names(engine):
    engine.remember("note", "shop")
    engine.scopes.rename("shop", "store")
    assert [engine.recall("note", name)[0].memory.scope for name in ("shop", "store")] == ["store", "store"]
    engine.remember("note", "blog")
    with pytest.raises(InvalidInputError, match="already"):
        engine.scopes.rename("blog", "store")
    with pytest.raises(NotFoundError, match='Did you mean "blog"'):
        engine.scopes.rename("blgo", "x")


def test_a_merge_joins_memories_folders_and_pauses_and_can_be_undone(engine):
    engine.remember_many(["both", "here"])
    engine.remember_many(["both", "there"], "target")
    here = engine.scopes.find().name
    engine.pauses.pause(scope=here)
    engine.scopes.merge(here, "target")
    assert engine.scopes.find().name == "target"
    assert sorted(texts(engine.recall("both"))) == ["both", "here", "there"]
    assert engine.context("x").receipt.paused
    engine.actions.undo()
    assert (live_texts(engine, here), live_texts(engine, "target")) == (["both", "here"], ["both", "there"])
