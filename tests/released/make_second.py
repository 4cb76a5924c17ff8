"""Write the files in data/0.2.0 with that release's code. They are never made again with later code.

mkdir /tmp/release && git archive 303786d | tar -x -C /tmp/release
cp -r tests/released /tmp/release/tests && cd /tmp/release
pip install '.[postgres]' && env -i PATH="$PATH" TZ=UTC python -m tests.released.make_second OUTPUT_FOLDER
"""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest.mock import patch

from tests.released import make_first, observe, printed, second
from tests.released.make_first import ROOT, SHOP, an_hour_later, opened, write_json
from tests.support.chat import ScriptedChat
from tests.support.cli import vmem_json
from tests.support.clock import shifted
from tests.support.git import commit, git
from tests.support.postgres import Postgres
from tests.support.transcripts import write_claude_transcript
from vmem import Caller, Edit
from vmem.hosts.table import HOSTS
from vmem.ports.storage import waiting_at_most
from vmem.presentation.programs import vmem_command

AGENTS = "# Shop\n\n- Format the code with black before a review.\n- 日志一律写到标准输出。\n"
CURSOR_RULE = "---\nglobs: web/**\n---\n\n- Buttons take their colours from the theme.\n"
TEAMMATES_NOTE = "\n## Seeding\n> Commands: `make seed`\n> Guard: yes\n\nSeeding wipes the demo accounts.\n"
SERVERS = '{\n  "mcpServers": {"other": {"command": "other"}}\n}\n'
OWN_FILES = {
    "opencode": {".config/opencode/tui.json": '{\n  "theme": "nord"\n}\n'},
    "codex": {
        ".codex/config.toml": '# My own.\nmodel = "small"\n',
        ".codex/hooks.json": '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}\n',
    },
    "copilot": {".copilot/mcp-config.json": SERVERS},
    "cursor": {".cursor/mcp.json": SERVERS},
    "windsurf": {".codeium/windsurf/mcp_config.json": SERVERS},
    "devin": {".config/devin/mcp_config.json": SERVERS},
}


def minutes_in(minutes):
    moment = observe.MADE_AT + timedelta(minutes=minutes)
    os.environ["GIT_AUTHOR_DATE"] = os.environ["GIT_COMMITTER_DATE"] = moment.isoformat()
    return shifted(seconds=(moment - datetime.now(UTC)).total_seconds())


def session(name, said):
    # Each has its own reply, or it would count as a fork of the session that is purged.
    turns = [("user", said), ("assistant", f"The {name} task is finished.")]
    return write_claude_transcript(ROOT / f"{name}.jsonl", turns, name, SHOP)


@contextmanager
def new_machine():
    SHOP.mkdir(parents=True), (ROOT / "home").mkdir(), os.chdir(SHOP)
    (
        git(SHOP, "init", "-qb", "main"),
        git(SHOP, "remote", "add", "origin", "https://example.com/team/shop.git"),
    )
    try:
        yield
    finally:
        os.chdir(ROOT.parent), shutil.rmtree(ROOT)


def add_config():
    vmem_json("config", "init")
    settings = {"author": "first_dev", "learning.daily_tokens": 150_000, "ui.theme": "light"}
    for key, value in (settings | {"sync.machine": "laptop"}).items():
        vmem_json("config", "set", key, value)


def add_rule_files(engine):
    vmem_json("import", ".", "--as-rules", "--yes")
    shared = [
        engine.remember("Rebase instead of pushing by force", commands=["git push --force"], guard=True),
        engine.remember(
            "每笔退款都要带幂等键",
            title="Refunds",
            kind="fix",
            topic="billing/refunds",
            tags=["billing"],
            importance=4,
            files=["api/refunds.py"],
            commands=["make refund"],
            errors=["DuplicateRefund"],
            cues=["adding a refund"],
        ),
    ]
    engine.sharing.share([saved.memory.id for saved in shared])
    commit(SHOP, {})


def add_model_capture(engine):
    port = {"text": "Set PGPORT=5544 for the dev database.", "quote": "listens on 5544", "importance": 4}
    port |= {"kind": "fix", "commands": ["psql"], "files": ["db/**"], "errors": ["Connection refused"]}
    minor = {
        "text": "The office printer is on the second floor.",
        "quote": "printer is upstairs",
        "importance": 1,
    }
    engine.consents.record("claude-code", True)
    engine.chat_models.attach("claude-code", ScriptedChat([port, minor]))
    said = "The dev database listens on 5544, and the printer is upstairs. 灰度发布先走华东机房。"
    engine.learner.capture(session("modelled", said))
    engine.consents.record("claude-code", False)


def add_purges(engine):
    engine.eraser.purge([engine.remember("Always rinse the quokka cache before a release.").memory.id])
    engine.learner.capture(session("purged", "Never mention the marzipan launch."))
    engine.conversations.purge(["purged"])


def add_proposals(engine):
    """Give an agent, the promoter, the invalidator and the rule files something to propose."""
    agent = engine.view(Caller("agent", "codex"))
    reviews, mondays = (
        engine.remember(text, pinned=True).memory.id
        for text in ("Reviews need two approvals", "Mondays are for planning")
    )
    agent.editor.edit(reviews, Edit(text="Reviews need one approval")), agent.editor.forget([mondays])
    for scope in ("shop", "wiki"):
        engine.remember("Timestamps are written in UTC", scope)
    engine.remember("Tax rates are in api/tax.py", files=["api/tax.py"])
    engine.remember("Coupons are checked in api/coupons.py")
    with minutes_in(5):
        git(SHOP, "mv", "api/tax.py", "api/vat.py"), git(SHOP, "rm", "api/coupons.py")
        shared = (SHOP / "VMEM.md").read_text(encoding="utf-8") + TEAMMATES_NOTE
        rules = "# Shop\n\n- Format the code with ruff before a review.\n- Feature flags live in one table.\n"
        commit(SHOP, {"AGENTS.md": rules, "VMEM.md": shared})


def add_queued_work(engine, overrides):
    engine.learner.enqueue(session("queued", "Always run the linter before committing."), "queued", str(SHOP))
    engine.folder_sync.request()
    with opened("store", *overrides) as other, other._backend.transaction(), waiting_at_most(0.1):
        assert engine.context_for(files=["api/refunds.py"], session="waiting").text
        assert engine.remember("Saved while the store was busy", commands=["make drop"], guard=True).queued


def fill(engine):
    make_first.add_memories(engine), make_first.add_learning(engine), make_first.add_documents(engine)
    make_first.add_sync(engine, "store")
    add_rule_files(engine), add_model_capture(engine), add_purges(engine), add_proposals(engine)
    with minutes_in(10):
        engine.maintenance.run()
        # This session's words are kept, and it waits for a model that is then withdrawn.
        engine.consents.record("claude-code", True)
        engine.learner.enqueue(session("unread", "Never log card numbers."), "unread", str(SHOP))
        engine.maintenance.run_eager(lambda: False)
        engine.consents.record("claude-code", False), engine.consents.record("pi", True)
        make_first.add_local_state(engine, engine.context_for)
        engine.folder_sync.run()


def copy_out(out):
    left_out = shutil.ignore_patterns("logs", "backups", "*.lock", "*.taken", "*schema*", "*-wal", "*-shm")
    for path in (ROOT / "store").glob("*.db"):
        with closing(sqlite3.connect(path)) as database:
            database.execute("VACUUM")
    for name in ("store", "store-carrier"):
        shutil.copytree(ROOT / name, out / name, ignore=left_out)
    for name in ("queued", "unread", "purged"):
        shutil.copy(ROOT / f"{name}.jsonl", out)


def make_store(out, server=None):
    folder, overrides = out / ("postgres" if server else "sqlite"), server.overrides() if server else []
    if url := server and server.url():
        os.environ["VMEM_DATABASE_URL"] = url
    project = {".vmem.jsonc": '// Ours.\n{"injection": {"budget_tokens": 900}}\n', "AGENTS.md": AGENTS}
    project |= {
        ".cursor/rules/web.mdc": CURSOR_RULE,
        "api/tax.py": "RATE = 20\n",
        "api/coupons.py": "CODES = []\n",
    }
    with minutes_in(-5):
        commit(SHOP, make_first.FILES | project)
    with minutes_in(0):
        add_config()
        with opened("store", *overrides) as engine:
            fill(engine)
            with an_hour_later():
                expected = printed.records() | printed.local_state()
                usage, scope = engine.chat.usage(), engine.scopes.find().id
                for name in () if server else ("export.memdb", "export.json", "markdown"):
                    engine.exchange.export(out / name, format=name.removeprefix("export."))
            with minutes_in(15):
                add_queued_work(engine, overrides)
            own_file = engine.folder_sync._settings.load().own_file
    copy_out(folder)
    if server:
        make_first.write_dump(server, folder)
    (folder / "shop.fast-export").write_bytes(subprocess.check_output(["git", "fast-export", "main"]))
    names = second.derived_names(ROOT, url, scope, own_file)
    write_json(folder / "made.json", {"scope": scope, "own file": own_file, "names": names})
    for name in second.QUEUED:
        with suppress(NotADirectoryError):
            shutil.rmtree(ROOT / "store" / name)
    with an_hour_later():
        for candidate in printed.candidates():
            vmem_json("inbox", "approve", candidate["id"])
        spent = [usage.tokens_today, usage.calls_today]
        write_json(folder / "expected.json", {"shown": expected, "approved": printed.notes(), "spent": spent})
    os.environ.pop("VMEM_DATABASE_URL", None)


def make_hosts(out):
    hosts = {}
    for host in HOSTS:
        with new_machine():
            second.write_host_files(ROOT, own := OWN_FILES.get(host, {}))
            vmem_json("install", host, "--deadline", 20)
            files, [program] = second.files_in(ROOT / "home"), vmem_command()
        hosts[host] = {
            "own": own,
            "installed": {n: t.replace(program, second.PROGRAM) for n, t in files.items()},
        }
    write_json(out / "hosts.json", hosts)


def main(out):
    out.mkdir(parents=True)
    os.environ.update(HOME=str(ROOT / "home"), VMEM_HOME=str(ROOT / "store"), VMEM_EMBEDDER="none")
    with patch("socket.gethostname", lambda: observe.HOST):
        with new_machine():
            make_store(out)
        with new_machine(), Postgres() as server:
            make_store(out, server)
        make_hosts(out)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
