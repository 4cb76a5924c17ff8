"""One picture of each screen. To accept a change, run this file with `--snapshot-update`.

The clock, the ids and the time zone are fixed. What the engine words or ranks is given here as data, so that
only a change to the interface changes a picture.
"""

import time
from contextvars import ContextVar
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest.mock import Mock

import pytest

from scripts.screenshots import portable
from tests.tui.driver import Driver
from vmem import Engine
from vmem.model.candidate import Candidate, Quotation
from vmem.model.clock import as_of
from vmem.model.conflict import Conflict, Side
from vmem.model.health import Check, Finding, NoteCost, Worth
from vmem.model.ids import digest
from vmem.model.injection import AgentAction, Receipt, ReceiptLine
from vmem.model.memory import Memory
from vmem.model.plan import Incoming, Item, Plan
from vmem.model.revision import Caller
from vmem.model.session import KeptSession, Said
from vmem.model.trigger import Trigger
from vmem_tui.app import VmemApp

NOW = datetime(2026, 3, 31, 12, tzinfo=UTC)
EARLIER = NOW - timedelta(hours=3)
CENTS = "Money is stored in integer cents; never use `float`."
UTC_RULE = "Always store timestamps in UTC."

pytestmark = pytest.mark.skipif(not hasattr(time, "tzset"), reason="The time zone cannot be set")


@pytest.fixture(autouse=True)
def nothing_varies(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "UTC")
        time.tzset()
        patch.setattr("vmem.model.clock._as_of", ContextVar("as_of", default=NOW))
        patch.setattr(Memory, "short_id", property(lambda memory: digest(memory.text)[:8]))
        patch.setattr(Receipt, "text", property(lambda receipt: "\n".join(n.text for n in receipt.sent)))
        patch.setattr("vmem_tui.runtime.store_watcher.StoreWatcher._maintain", lambda _: None)
        patch.setattr("vmem_tui.screens.health.host_checks", list)
        export = VmemApp.export_screenshot
        patch.setattr(VmemApp, "export_screenshot", lambda *given, **more: portable(export(*given, **more)))
        yield
    time.tzset()


@pytest.fixture
def shop(nothing_varies, monkeypatch):
    with Engine.open(overrides=["scope=shop", "author=you"], caller=Caller("person", "tui")) as engine:
        Path("ops.md").write_text("# Backups\n\nThe database is dumped every night.\n")
        with as_of(NOW - timedelta(days=9)):
            engine.remember("退款回调可能重复，按 event_id 去重。", topic="billing/refunds")
            engine.library.add(["ops.md"])
        with as_of(NOW - timedelta(days=2)):
            engine.remember("Do not push without asking me.", commands=["git push"], guard=True)
        with as_of(EARLIER):
            cents = engine.remember(CENTS, topic="billing", files=["shop/money.py"], tags=["money"]).memory
        for name, answer in answers(cents).items():
            service, _, method = name.rpartition(".")
            monkeypatch.setattr(type(getattr(engine, service, engine)), method, Mock(return_value=answer))
        yield engine


def answers(cents):
    """Return what each of these calls of the engine answers."""
    shop = cents.scope_id
    quote = Quotation(UTC_RULE, "user", "s1", "m1", EARLIER)
    waiting = {"id": "c" * 32, "scope": "shop", "status": "waiting", "created_at": NOW, "updated_at": EARLIER}
    sides = tuple(Side(f"The API listens on port {port}.", EARLIER, "cli", "shop") for port in (9090, 8080))
    fired = Trigger("file", "shop/money.py", "shop/money.py")
    line = ReceiptLine(cents.id, cents.version, "", "strong", 21, "relevant", text=CENTS, trigger=fired)
    read = {"moment": "read", "action": AgentAction(("shop/money.py",))}
    turns = [
        Said("s1", "m1", "user", UTC_RULE, EARLIER, "opencode", shop),
        Said("s1", "m2", "assistant", "Changed to UTC.", EARLIER, "opencode", shop),
    ]
    item = Item("i" * 32, "memory", "new", "shop", "Run the linter first.", commands=("git commit",))
    return {
        "inbox.list": [Candidate(UTC_RULE, shop, "summarizer", evidence=(quote,), **waiting)],
        "inbox.count": 1,
        "inbox.nearest": [],
        "chat_models.offers": [],
        "conflicts.list": [Conflict("d" * 32, "disagree", "one value differs", sides)],
        "conflicts.count": 1,
        "conflicts.involving": {},
        "receipts.list": [
            Receipt("r2", NOW, shop, "shop", "s1", "opencode", "", 21, 600, (line,), **read),
            Receipt("r1", EARLIER, shop, "shop", "s1", "opencode", UTC_RULE, 0, 600, moment="prompt"),
        ],
        "exchange.plan": Plan(Incoming("laptop.memdb", "laptop", ()), [item], {}),
        "doctor.checks": [
            Check("Database", "green", "It reads."),
            Check("Model", "yellow", "Away.", "Wait."),
        ],
        "worth": Worth("shop", 4, 310, 520, (NoteCost(cents, 84, 4),), {"git push": 1}, 12_400, 3),
        "tidy.list": [Finding(cents, "no_file", "Its file has gone.", "drop_files", ("shop/money.py",))],
        "conversations.latest": [KeptSession("s1", "opencode", shop, EARLIER, UTC_RULE, 2)],
        "conversations.read": turns,
        "conversations.around": turns,
    }


SCREENS = {
    "memories": ([], ["your rule", "never", "billing"]),
    "inbox": (["2"], ["Changed to UTC", "1 of 3"]),
    "conflict": (["2", "j"], ["These disagree", "2 of 3"]),
    "tidy": (["2", "f", *"jjj", "enter"], ["Its file has gone"]),
    "receipts": (["3"], ["Exactly this", "Following", "3 of 3"]),
    "sessions": (["3", "escape"], ["2 messages", "1 in this session"]),
    "knowledge": (["4"], ["every night"]),
    "import": (["5", "i", "x", "enter"], ["on running"]),
    "health": (["6"], ["1 to look at", "cost most"]),
}
DIALOGS = {
    "editor": (["e", *["tab"] * 11], ["A guard refuses"]),
    "menu": (["*", "e"], ["Add tags"]),
    "question": (["D"], ["are erased"]),
}


@pytest.mark.parametrize("name", SCREENS | DIALOGS)
def test_screen(shop, snap_compare, name):
    keys, expected = (SCREENS | DIALOGS)[name]

    async def open_it(pilot):
        ui = Driver(pilot.app, pilot)
        await ui.sees("on reading or editing", "your rule", "Inbox(2)")
        await ui.until(lambda: ui.screen.places.live_total)
        await ui.press(*keys)
        await ui.sees(*expected)
        await ui.until(lambda: not any(status.display for status in ui.screen.query("Status")))
        ui.screen.refresh()  # The driver drew a dialog without what lies behind it.

    assert snap_compare(
        VmemApp(shop), terminal_size=(60, 20) if name in DIALOGS else (120, 24), run_before=open_it
    )
