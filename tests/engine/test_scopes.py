import shutil

import pytest

from tests.support.git import commit, git, repository
from tests.support.store import all_stored, live_texts, texts
from vmem import Engine
from vmem.errors import InvalidInputError, NotFoundError
from vmem.scopes.remotes import remote_key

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
    tmp_path,
):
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
