"""`vmem team`, on a new database and on one that the released vmem filled."""

import os
import re
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.released import observe
from tests.released.stores import EXPECTED, install_postgres
from tests.support.cli import refusal
from tests.support.clock import shifted
from tests.support.postgres import PASSWORD, PROGRAMS
from tests.support.store import live_texts, texts
from tests.support.team import Team

PAGE = Path(__file__).parents[2] / "docs/postgres.md"
FIRSTS, SECONDS = ("bees", "quillmark", "fridays"), ("oboe", "sabbatical", "british")


@pytest.fixture
def team(postgres, tmp_path):
    with Team(postgres, postgres.new_database(), tmp_path) as team:
        yield team


@pytest.fixture
def released(postgres, tmp_path):
    with (
        shifted(seconds=(observe.MADE_AT - datetime.now(UTC)).total_seconds() + 3600),
        Team(postgres, install_postgres(postgres, tmp_path), tmp_path) as team,
    ):
        yield team


def give_tables_to(team, owner):
    script = "SELECT format('ALTER TABLE %s OWNER TO {0}', oid::regclass) FROM pg_class"
    script += " WHERE relnamespace = 'vmem'::regnamespace AND relkind IN ('r', 'v') \\gexec\n"
    script += "ALTER FUNCTION is_mine OWNER TO {0}; ALTER SCHEMA vmem OWNER TO {0};"
    assert team.psql("admin", script.format(owner)) == ""


def share_as_the_release_said(team):
    """Return two roles that are members of the role that owns the tables."""
    team.server.execute(f"CREATE ROLE {(owner := f'owner_of_{team.database}')}")
    give_tables_to(team, owner)
    return [team.server.new_role(options=f"IN ROLE {owner}") for _ in range(2)]


def follow_the_page(team, heading, **names):
    section = PAGE.read_text(encoding="utf-8").split(f"## {heading}\n")[1].split("\n## ")[0]
    script = "".join(re.findall(r"```sh\n(.*?)```", section, re.DOTALL))
    words = names | {
        "//postgres@": "//admin@",
        "db.example.com/vmem": f"127.0.0.1:{team.server.port}/{team.database}",
        "choose-one": PASSWORD,
    }
    script = re.sub("|".join(words), lambda found: words[found[0]], script)
    path = os.pathsep.join((str(Path(sys.executable).parent), str(PROGRAMS), os.environ["PATH"]))
    environment = os.environ | {"PATH": path, "PGPASSWORD": PASSWORD}
    done = subprocess.run(["sh", "-ec", script], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_pages_steps_make_a_team(team):
    first, second = f"first_{team.database}", f"second_{team.database}"
    follow_the_page(team, "A team", first_dev=first, second_dev=second)
    (engine := team.open(second)).remember("Releases are tagged")
    assert live_texts(engine, "shop") == ["Releases are tagged", "Standup is at ten"]
    roster = team.administer(role=second)
    assert (roster["members"], roster["unrestricted"]) == (["admin", first, second], ["admin"])


def test_a_database_owner_who_may_create_roles_can_administer(team):
    owner = team.server.new_role(options="CREATEROLE")
    team.psql("admin", f"CREATE EXTENSION vector; ALTER DATABASE {team.database} OWNER TO {owner};")
    team.psql("admin", f"REVOKE ALL ON DATABASE {team.database} FROM PUBLIC;")
    team.open(owner).remember("Saved before there was a team", "global")
    team.administer("setup", role=owner), team.administer("setup", role=owner)
    team.administer("add", member := team.server.new_role(), role=owner)
    team.open(member).remember("Releases are tagged")
    assert live_texts(team.open(owner)) == ["Releases are tagged", "Saved before there was a team"]
    assert team.finds(member, "before") == []


def test_adding_a_role_ends_its_membership_of_the_owning_role(team):
    team.administer("setup")
    member = team.server.new_role(options=f"IN ROLE {team.database}_vmem_owner")
    exempt = team.server.new_role(options="BYPASSRLS")
    team.administer("add", member)
    assert f"{exempt}  (can read every row)" in team.run("team", "add", exempt).out
    assert team.administer()["unrestricted"] == ["admin", exempt]


def test_a_removed_role_is_shut_out_until_it_is_added_again(team):
    team.administer("setup")
    team.open(role := team.admit()).remember("I keep bees", "global")
    team.administer("remove", role)
    assert f"`vmem team add {role}`" in team.run("list", role=role).err
    team.administer("add", role)
    assert live_texts(team.open(role)) == ["I keep bees"]


def test_each_refusal_says_what_to_do(team, monkeypatch):
    assert "PostgreSQL" in refusal("team", "setup")
    assert "`vmem team setup` first" in team.run("team", "add", "admin").err
    team.administer("setup")
    assert "CREATE ROLE" in team.run("team", "add", 'x"; DROP TABLE members; --').err
    assert "Only an administrator" in team.run("team", "add", "admin", role=(member := team.admit())).err
    assert "Only an administrator" in team.run("team", "setup", role=member).err
    assert '"typo"' in team.run("team", "add", member, "--author", "typo").err
    assert "not a member" in team.run("team", "remove", "stranger").err
    monkeypatch.setenv("CLAUDECODE", "1")
    assert "Only a person" in team.run("team", "remove", member).err


def test_an_upgrade_hands_nobody_anothers_rows(released):
    first, second = share_as_the_release_said(released)
    early = released.open(second, "second_dev")
    assert live_texts(early, "global") == ["I am learning the oboe"]
    assert any("vmem team setup" in check.detail for check in early._backend.checks())

    follow_the_page(released, "Upgrading from 0.1.0", first_dev=first, laptop_login="first_dev")
    assert released.administer()["unassigned_authors"] == ["second_dev"]
    assert live_texts(released.open(second, "first_dev"), "global") == []
    assert released.finds(second, "ledger", *FIRSTS, *SECONDS) == ["ledger"]
    assert released.finds(first, *FIRSTS, *SECONDS) == list(FIRSTS)
    shown = observe.records(engine := released.open(first, "first_dev")) | observe.local_state(engine)
    assert shown == EXPECTED["first_dev"]

    (meanwhile := released.open(second, "second_dev")).remember("I also play the harp", "global")
    released.administer("add", second, "--author", "second_dev")
    assert sorted(texts(meanwhile.recall("oboe harp", "global"))) == live_texts(meanwhile, "global")
    assert live_texts(meanwhile, "global") == ["I also play the harp", "I am learning the oboe"]
    assert released.finds(second, *FIRSTS, *SECONDS) == list(SECONDS)


def test_an_author_with_a_roles_name_keeps_their_rows(released):
    first, second = share_as_the_release_said(released)
    for table in ("all_scopes", "claims", "all_actions", "all_receipts", "all_local_state"):
        released.psql("admin", f"UPDATE {table} SET owner = '{first}' WHERE owner = 'first_dev';")
    assert released.administer("setup")["members"] == sorted(["admin", first, second])
    assert live_texts(released.open(first, first), "global") == ["I keep bees on weekends"]
    assert released.finds(second, *FIRSTS) == []


def test_the_only_author_of_a_roles_own_store_keeps_their_rows(released):
    give_tables_to(released, role := released.server.new_role())
    for table in ("claims", "all_actions", "all_receipts", "all_local_state"):
        released.psql("admin", f"DELETE FROM {table} WHERE owner = 'first_dev';")
    assert released.administer("setup")["unassigned_authors"] == []
    assert "I am learning the oboe" in live_texts(released.open(role, "second_dev"), "global")


def test_a_role_that_does_not_own_old_tables_is_told_who_can_upgrade_them(released):
    role = released.server.new_role()
    grants = f"GRANT USAGE ON SCHEMA vmem TO {role}; GRANT ALL ON ALL TABLES IN SCHEMA vmem TO {role};"
    released.psql("admin", grants)
    assert "Ask an administrator to run `vmem team setup`" in released.run("list", role=role).err
    assert released.administer("setup")["members"] == ["admin", role]
    assert "ERROR" in released.psql(role, "TRUNCATE claims;")
    assert "Releases are tagged" in live_texts(released.open(role), "shop")
