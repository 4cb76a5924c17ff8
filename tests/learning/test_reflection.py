from datetime import timedelta

import pytest

from tests.support.clock import shifted
from tests.support.git import commit, git, repository
from tests.support.store import live_texts
from vmem import Edit
from vmem.errors import InvalidInputError

pytestmark = pytest.mark.both_backends

NOTE = "Entries expire in src/cache.py, not in other/src/cache.py."


@pytest.fixture
def repo(tmp_path):
    folder = repository(tmp_path / "project")
    commit(folder, {"src/cache.py": "def expire(entries):\n    return []\n"})
    return folder


def proposed(engine):
    assert engine.maintenance.run().failures == ()
    return engine.inbox.list()


def test_a_renamed_file_is_proposed_under_its_new_path(engine, repo):
    engine.remember(NOTE, files=["src/cache.py"])
    git(repo, "mv", "src/cache.py", "src/store.py")
    commit(repo, {})
    [candidate] = proposed(engine)
    assert "moved to src/store.py" in candidate.reason
    [memory] = engine.inbox.approve([candidate.id]).memories
    assert (memory.text, memory.files) == (NOTE.replace("src/cache", "src/store", 1), ("src/store.py",))
    assert proposed(engine) == []


def test_a_deleted_file_demotes_and_proposes_but_never_deletes_and_a_rejection_sticks(engine, repo):
    memory = engine.remember(NOTE).memory
    git(repo, "rm", "-q", "src/cache.py")
    commit(repo, {})
    [candidate] = proposed(engine)
    assert ("stale" in candidate.reason, engine.catalog.get(memory.id).demoted, live_texts(engine)) == (
        True,
        True,
        [NOTE],
    )
    engine.inbox.reject([candidate.id])
    assert (proposed(engine), engine.catalog.get(memory.id).demoted) == ([], False)


def test_a_file_that_comes_back_lifts_the_demotion(engine, repo):
    memory = engine.remember(NOTE).memory
    git(repo, "rm", "-q", "src/cache.py")
    commit(repo, {})
    assert proposed(engine)
    git(repo, "revert", "--no-edit", "HEAD")
    assert (proposed(engine), engine.catalog.get(memory.id).demoted) == ([], False)


def test_another_branch_or_an_absent_checkout_is_not_a_deletion(engine, repo, tmp_path, monkeypatch):
    engine.remember_many([NOTE, "The new code is in src/feature.py."])
    git(repo, "checkout", "-q", "-b", "experiment")
    git(repo, "rm", "-q", "src/cache.py")
    commit(repo, {})
    assert proposed(engine) == []
    monkeypatch.chdir(tmp_path)
    repo.rename(tmp_path / "elsewhere")
    assert proposed(engine) == []


def test_what_expired_or_was_marked_unhelpful_is_listed_and_an_overtaken_proposal_is_refused(engine):
    engine.remember("Freeze until Friday", ttl=timedelta(days=1))
    noisy = engine.remember("Some noisy note").memory
    engine.editor.mark_unhelpful([noisy.id])
    with shifted(days=2):
        unhelpful, expired = proposed(engine)
        assert ("unhelpful" in unhelpful.reason, "expired" in expired.reason) == (True, True)
    with shifted(days=3):
        engine.editor.edit(noisy.id, Edit(text="A much better note"))
        with pytest.raises(InvalidInputError, match="edited after"):
            engine.inbox.approve([unhelpful.id])
    assert engine.inbox.approve([expired.id]).memories[0].forgotten


def test_what_recurs_across_projects_is_proposed_once_for_global(engine):
    for scope in ("shop", "blog"):
        engine.remember("Write commit messages in English.", scope)
        engine.remember(f"The {scope} has its own database.", scope)
    [candidate] = proposed(engine)
    assert (candidate.scope, len(candidate.evidence), proposed(engine)) == ("global", 2, [candidate])
    engine.inbox.approve([candidate.id])
    assert (live_texts(engine, "global"), len(live_texts(engine, "shop"))) == ([candidate.text], 1)
    engine.actions.undo()
    engine.inbox.reject([candidate.id])
    engine.remember("Write commit messages in English.", "wiki")
    assert (proposed(engine), len(live_texts(engine, "shop"))) == ([], 2)


def test_a_cluster_of_near_duplicates_is_proposed_as_one_memory(real_engine):
    real_engine.remember("We use pnpm as the package manager.", tags=["js"])
    real_engine.remember("The package manager for this project is pnpm.", pinned=True)
    real_engine.remember("pnpm is our package manager.")
    [candidate] = proposed(real_engine)
    [memory] = real_engine.inbox.approve([candidate.id]).memories
    assert (live_texts(real_engine), memory.tags, memory.pinned) == ([candidate.text], ("js",), True)


def test_a_renamed_folder_is_followed_by_its_folder_and_glob_triggers(engine, repo):
    engine.remember("Entries expire lazily", files=["src", "src/**/*.py", "*.py", "src/*.rs"])
    git(repo, "mv", "src", "lib")
    commit(repo, {})
    [candidate] = proposed(engine)
    assert candidate.files == ("lib", "lib/**/*.py", "*.py", "src/*.rs")
