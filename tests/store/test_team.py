"""Two roles on one server: what each can reach through vmem, in psql and behind a pooler."""

import pytest

from tests.support.store import live_texts, texts
from tests.support.sync import exported, take
from tests.support.team import Team
from tests.support.transcripts import START, write_claude_transcript
from vmem import Edit, Engine
from vmem.errors import NotFoundError
from vmem.journal.journal import Change
from vmem.model.candidate import CANDIDATE
from vmem.model.clock import as_of, from_millis
from vmem.model.ids import new_id

SHARED = "Otters hold hands while asleep"
PRIVATE = ("quillmark", "layoffs", "sabbatical", "esperanto", "diaryfile", "marzipan", "zeppelin")


@pytest.fixture
def team(postgres, tmp_path):
    with Team(postgres, postgres.new_database(), tmp_path) as team:
        team.administer("setup")
        yield team


@pytest.fixture
def roles(team):
    return team.admit(), team.admit()


@pytest.fixture
def people(team, roles):
    return [team.open(role) for role in roles]


def propose(engine, text):
    fields = {"text": text, "scope": engine.scopes.find_or_create().id, "status": "waiting"}
    fields |= {"source": "summarizer", "effect": "add"}
    engine._journal.write(None, [Change(new_id(), CANDIDATE, fields)])


def keep_private_things(engine, folder):
    note = engine.remember("I interview at Quillmark", "global", tags=["layoffs"], files=["diaryfile"]).memory
    (
        engine.remember("My marzipan port is 8080", "global"),
        engine.remember("My marzipan port is 9090", "global"),
    )
    engine.conflicts.resolve([conflict.id for conflict in engine.conflicts.list()], "both")
    (folder / "notes.md").write_text("# Zeppelin\n\nThe zeppelin is mine.\n")
    engine.library.add([folder / "notes.md"], "global"), engine.library.commit("global")
    engine.collections.save("zeppelin", "zeppelin", "global")
    engine.context("draft my sabbatical request for the interview at Quillmark", session="s1")
    turns = [("user", "Plan my sabbatical."), ("assistant", "It is planned.")]
    engine.learner.capture(write_claude_transcript(folder / "s.jsonl", turns))
    propose(engine, "Always answer in Esperanto")
    return note


def test_a_teammate_with_the_same_author_reaches_nothing_private(team, roles, people, tmp_path):
    first, second = people
    first.remember(SHARED)
    note = keep_private_things(first, tmp_path)
    team.server.execute("ANALYZE", team.database)

    assert live_texts(second) == texts(second.recall("Quillmark otters")) == [SHARED]
    assert (second.inbox.count(), second.recaps.summaries(), second.receipts.list()) == (0, [], [])
    with pytest.raises(NotFoundError):
        second.eraser.purge([note.id])
    assert team.finds(roles[0], *PRIVATE) == list(PRIVATE)
    assert team.finds(roles[1], "otters", *PRIVATE) == ["otters"]
    second.maintenance.rebuild(), second.eraser.purge_scope("global")
    assert texts(first.recall("Quillmark", limit=1)) == [note.text]
    assert first.inbox.count() == 1


def test_a_teammate_cannot_lift_the_security_in_psql(team, roles, people, tmp_path):
    note = keep_private_things(people[0], tmp_path)
    before = team.server.readable(team.database, roles[0])
    for refused in (
        "ALTER TABLE all_revisions DISABLE ROW LEVEL SECURITY",
        "DROP POLICY visible ON all_revisions",
        "TRUNCATE claims",
        f"SET ROLE {team.database}_vmem_owner",
        "CREATE TABLE vmem.planted ()",
        "DELETE FROM members",
        "UPDATE vmem_version SET value = 0",
        "SET row_security = off; SELECT * FROM all_receipts",
        f"INSERT INTO claims VALUES ('x', '{roles[0]}/dev')",
        f"UPDATE all_scopes SET owner = '{roles[1]}/dev' WHERE name = 'shop'",
    ):
        assert "ERROR" in team.psql(roles[1], f"{refused};"), refused
    said = team.psql(
        roles[1],
        f"SET vmem.owner = '{roles[0]}/dev'; SELECT * FROM receipts; SELECT * FROM revisions;"
        f"SET vmem.owner = '{roles[1]}/dev'; SELECT withhold('{note.version}', '{{}}');"
        f"SELECT erase_copies('{{{note.id}}}', '{{global}}', '{{}}', '{{}}', '{{}}');"
        "DELETE FROM claims; DELETE FROM all_receipts; DELETE FROM postings; DELETE FROM memory_texts;",
    )
    assert not any(word in said.lower() for word in ("error", *PRIVATE))
    assert team.server.readable(team.database, roles[0]) == before


def test_one_roles_name_can_start_anothers(team):
    short = team.admit()
    team.open(team.admit(f'{short}/"odd'), "").remember("I interview at Quillmark", "global")
    assert team.finds(short, "quillmark") == []


@pytest.mark.parametrize(
    ("text", "quotation"),
    [
        (SHARED, 'is it true that "OTTERS hold\nhands, while asleep"?'),
        (f"Keep this in mind. {SHARED}.", f"I read that {SHARED.lower()}"),
        ("水獭睡觉时会手拉手", "听说水獭睡觉时，会手拉手吗"),
    ],
)
def test_a_purge_reaches_a_teammates_copies_and_nothing_else(team, people, tmp_path, text, quotation):
    first, second = people
    memory = first.remember(text).memory
    second.context(quotation, session="s1"), second.context("plan my sabbatical", session="s2")
    propose(second, quotation), propose(second, "Always answer in Esperanto")
    turns = [("user", quotation), ("assistant", "Yes.")]
    second.learner.capture(write_claude_transcript(tmp_path / "s.jsonl", turns))
    (tmp_path / "draft.md").write_text(quotation, encoding="utf-8")
    second.library.add([tmp_path / "draft.md"])

    first.eraser.purge([memory.id])
    assert team.finds("admin", "otters", "水獭") == []
    assert [receipt.prompt for receipt in second.receipts.list()] == ["plan my sabbatical", ""]
    second.maintenance.rebuild()
    assert (texts(second.inbox.list()), second.library.list()) == (["Always answer in Esperanto"], [])


def test_maintenance_strikes_a_teammates_purge_from_past_sessions(people, tmp_path):
    first, second = people
    memory = first.remember(SHARED).memory
    second.learner.capture(write_claude_transcript(tmp_path / "s.jsonl", [("user", f"Hello. {SHARED}.")]))
    first.eraser.purge([memory.id])
    second.maintenance.run()
    assert texts(second.conversations.read("s1")) == ["Hello. [purged]"]


def test_a_purge_of_something_private_leaves_teammates_alone(people):
    first, second = people
    second.context(SHARED), propose(second, SHARED)
    first.eraser.purge([first.remember(SHARED, "global").memory.id])
    assert ([receipt.prompt for receipt in second.receipts.list()], second.inbox.count()) == ([SHARED], 1)


def test_a_purged_project_takes_a_teammates_rows_with_it(team, people):
    first, second = people
    first.remember(SHARED)
    second.context("plan my sabbatical"), propose(second, "Always answer in Esperanto")
    second.remember("I interview at Quillmark", "global")
    first.eraser.purge_scope("shop")
    assert team.finds("admin", "otters", *PRIVATE) == ["quillmark"]


def cleaned_up_and_shared(engine):
    note = engine.remember("Quillmark is slow, so ask the lead", "global", tags=["layoffs"]).memory
    engine.editor.edit(note.id, Edit(text="Ask the lead for reviews", tags=["reviews"]))
    engine.editor.move([note.id], scope="shop")
    return note.id


@pytest.mark.parametrize("imported", [False, True])
def test_others_get_a_moved_note_as_it_stands(team, roles, people, tmp_path, imported):
    first, second = people
    with Engine.open(tmp_path / "laptop") as laptop:
        note = cleaned_up_and_shared(laptop if imported else first)
        take(first, exported(laptop))
    second.maintenance.rebuild()
    assert (second.catalog.get(note).text, second.catalog.get(note).tags) == (
        "Ask the lead for reviews",
        ("reviews",),
    )
    assert "Quillmark" not in str(second.catalog.history(note)) + exported(second).read_text()
    assert team.finds(roles[1], *PRIVATE) == []
    assert "Quillmark" in first.catalog.history(note)[0].memory.text
    second.eraser.purge([note])
    assert team.finds("admin", *PRIVATE) == []


def test_a_shared_note_that_a_teammate_takes_can_be_restored(people):
    first, second = people
    note = first.remember(SHARED).memory.id
    second.editor.move([note], scope="global")
    assert (live_texts(first), live_texts(second, "global")) == ([], [SHARED])
    first.editor.restore([note])
    assert live_texts(first, "shop") == [SHARED]


def test_two_roles_can_keep_private_things_of_the_same_names(people, tmp_path):
    for person in people:
        keep_private_things(person, tmp_path)
        person.collections.save("zeppelin", "airships", "global")
    for person in people:
        assert texts(person.library.search("zeppelin", "global")) == ["The zeppelin is mine."]
        assert [collection.query for collection in person.collections.list("global")] == ["airships"]
        assert person.maintenance.run().failures == ()


def test_each_person_who_imports_an_export_gets_its_global_notes(people, tmp_path):
    first, second = people
    with Engine.open(tmp_path / "laptop") as laptop:
        note = laptop.remember("I keep wasps", "global").memory
        laptop.remember(SHARED, "shop")
        take(first, exported(laptop)), take(second, exported(laptop))
        laptop.editor.edit(note.id, Edit(text="I keep bees"))
        first.eraser.purge([note.id])
        take(second, exported(laptop))
    assert (live_texts(first), live_texts(second)) == ([SHARED], ["I keep bees", SHARED])
    assert len(second.catalog.history(second.recall("bees", "global")[0].memory.id)) == 2


def test_copies_do_not_multiply_as_exports_go_to_and_fro(team, people):
    first, second = people
    first.remember("I keep bees", "global")
    counts = []
    for _ in range(3):
        take(second, exported(first)), take(first, exported(second))
        counts += team.server.execute("SELECT count(*) FROM vmem.claims", team.database)
    assert (len(set(counts)), live_texts(first), live_texts(second)) == (1, ["I keep bees"], ["I keep bees"])


def test_behind_a_transaction_pooler_each_person_keeps_their_own(team, roles):
    with team.server.pooler(*roles) as port:
        # The first two share a role, and so one connection to the server.
        who = [(roles[0], "laptop"), (roles[0], "desktop"), (roles[1], "laptop")]
        people = [team.open(role, author, port=port) for role, author in who]
        shared = people[0].remember_many([f"Shared note {n}" for n in range(20)])
        for turn in range(4):
            for number, person in enumerate(people):
                person.remember(f"Secret {turn} of person{number}", "global")
                person.context(f"prompt of person{number}")
        people[2].eraser.purge([shared[0].memory.id])
        for number, person in enumerate(people):
            assert live_texts(person, "global") == [f"Secret {turn} of person{number}" for turn in range(4)]
            assert {receipt.prompt for receipt in person.receipts.list()} == {f"prompt of person{number}"}
            assert len(live_texts(person, "shop")) == 19
            assert [check for check in person._backend.checks() if check.status != "green"] == []


def test_an_unreviewed_note_is_its_owners_alone_and_a_teammates_purge_reaches_it(
    team, roles, people, tmp_path
):
    first, second = people
    said = "Never deploy the quillmark service on a Friday."
    with as_of(from_millis(START)):
        first.learner.capture(write_claude_transcript(tmp_path / "s.jsonl", [("user", said)]))
        assert [said in each.context("deploy quillmark").text for each in people] == [True, False]
        assert [team.finds(role, "friday") for role in roles] == [["friday"], []]
        second.eraser.purge([second.remember(said).memory.id])
        assert not first.context("deploy the service").text
    assert team.finds(roles[0], "friday") == []


def test_a_staged_document_is_private_until_it_is_published(team, roles, people, tmp_path):
    first, second = people
    (page := tmp_path / "plan.md").write_text("# Plan\n\nWe keep the office.\n")
    first.library.add([page]), first.library.commit()
    page.write_text("# Plan\n\nWe keep the office.\n\n## Zeppelin\n\nThe layoffs start in May.\n")
    first.library.add([page])
    assert [team.finds(role, "zeppelin", "layoffs") for role in roles] == [["zeppelin", "layoffs"], []]
    assert second.library.add([page]).documents  # The same words, which have the same id.
    first.library.commit()
    assert any("layoffs" in text for text in texts(second.library.search("layoffs")))
    assert second.library.commit()
