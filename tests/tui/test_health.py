from tests.tui.driver import running, texts
from vmem.errors import Message, ProviderError
from vmem.problems import Problems

COSTLY = "Explain every change at length, with its reasons, its alternatives and its risks"


async def test_worth_names_the_costliest_note_and_one_key_sends_it_less(store, agent):
    store.remember(COSTLY, pinned=True, kind="fact")
    store.remember("Ask first", commands=["git push"], guard=True)
    for session in ("one", "two"):
        agent.context("hello", session=session)
    agent.injection.guard("git push", session="two")
    async with running(store, (60, 24)) as ui:
        await ui.press("6")
        await ui.sees("tokens a session", "Commands stopped: 1", "Explain every change", "×2")
        assert ui.row_of("Explain every") < ui.row_of("Ask first")
        await ui.press("-", "enter")
        await ui.sees("Unpinned")
        await ui.press("d")
        await ui.until(lambda: "×2" not in ui.text())
    assert texts(store) == ["Ask first"]


async def test_an_open_screen_sees_a_failure_of_another_process_and_its_end(store):
    async with running(store) as ui:
        await ui.press("6")
        await ui.sees("1 to look at")  # The tests' model is not calibrated.
        problems = Problems(store.config.paths)
        problems.report("Hook", "The server refused.")
        await ui.sees("2 to look at", "The server refused.")
        problems.clear("Hook")
        await ui.sees("1 to look at")


async def test_an_open_screen_sees_a_model_or_a_config_that_breaks(store, monkeypatch):
    def fail():
        raise ProviderError("The server has gone.")

    monkeypatch.setattr("vmem_tui.screens.health._IDLE_SECONDS", 0)
    monkeypatch.setattr("vmem_tui.screens.health._REST_FOR_EACH_SECOND", 0)
    async with running(store) as ui:
        await ui.press("6")
        await ui.sees("1 to look at")
        monkeypatch.setattr(store.embeddings, "check", fail)
        await ui.sees("The server has gone.")
        store.config.paths.config_file.parent.mkdir(parents=True, exist_ok=True)
        store.config.paths.config_file.write_text("{ broken", encoding="utf-8")
        await ui.sees("✗ Config")


async def test_a_background_failure_is_translated_and_keeps_no_secret(store, monkeypatch):
    monkeypatch.setenv("LANGUAGE", "zh_CN")
    template, problems = (
        "Unexpected failure in {name} ({reason}). The log has more.",
        Problems(store.config.paths),
    )
    inner = Message("No kept session has the id {id}. See `vmem sessions list`.", id="abcd")
    problems.report(Message("{what} upkeep", what="Backup"), Message(template, name="x", reason=inner))
    problems.report("Capture", Message(template, name="x", reason="postgresql://me:hunter2secret@db/x"))
    async with running(store, (160, 45)) as ui:
        await ui.press("6")
        await ui.sees("备份维护", "意外出错", "abcd")
        assert "No kept session" not in ui.text()
    assert not any(b"hunter2secret" in path.read_bytes() for path in store.config.paths.logs.rglob("*.json"))
