import os
import threading
from pathlib import Path

import pytest
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from tests.support.cli import refusal, vmem, vmem_json
from tests.support.embedders import WordEmbedder
from tests.support.store import bytes_under, live_texts, texts
from tests.support.sync import send
from vmem import Engine
from vmem.knowledge.chunkers import SemanticChunker
from vmem.knowledge.reader import DocumentFile
from vmem.servers.calls import Request
from vmem.servers.service import Service

GUIDE = "# Guide\n\nOtters hold hands.\n\n## 部署\n\n部署前先执行迁移。\n"
LONG = "# Manual\n\n" + "\n\n".join(
    f"Chapter {n} describes lighthouse{n} at length. " * 12 for n in range(120)
)


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def publish(engine, *paths):
    staged = engine.library.add(paths)
    engine.library.commit()
    return staged


def pdf(name, text, password=None):
    writer = PdfWriter()
    page = writer.add_blank_page(300, 300)
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    fonts = {NameObject("/F"): DictionaryObject({NameObject(k): NameObject(v) for k, v in font.items()})}
    page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): DictionaryObject(fonts)})
    (stream := DecodedStreamObject()).set_data(f"BT /F 12 Tf 20 200 Td ({text}) Tj ET".encode())
    page.replace_contents(stream)
    if password:
        writer.encrypt(password)
    writer.write(name)


@pytest.mark.both_backends
def test_staged_text_is_never_recalled_and_a_commit_can_be_undone(engine):
    engine.library.add([write("docs/guide.md", GUIDE).parent])
    assert (engine.recall("otters"), engine.context("do otters hold hands?").text) == ([], "")
    engine.library.commit()
    passage = engine.recall("迁移")[0].memory
    assert (passage.title, str(passage.citation)) == ("Guide › 部署", "docs/guide.md:7")
    assert "from docs/guide.md:3" in engine.context("do otters hold hands?").text
    assert live_texts(engine) == []
    engine.actions.undo()
    assert engine.recall("otters") == []


def test_a_discard_leaves_the_published_version(engine):
    publish(engine, write("guide.md", GUIDE))
    engine.library.add([write("guide.md", GUIDE.replace("Otters", "Seals"))])
    assert engine.library.discard() == 1
    assert sorted(texts(engine.library.search("otters seals"))) == [
        "Otters hold hands.",
        "部署前先执行迁移。",
    ]


@pytest.mark.parametrize(
    ("name", "content", "cited"),
    [
        ("a.rst", "=====\nTop\n=====\n\nSub\n---\n\nOtters swim.\n", "Top › Sub a.rst:8"),
        (
            "a.html",
            "<h1>Top</h1><script>x</script>\n<h2>Sub</h2>\n<p>Otters\n<b>swim</b>.",
            "Top › Sub a.html:3",
        ),
        ("a.md", "---\nk: v\n---\nTop\n===\n```\n# code\n```\n## Sub\nOtters swim.", "Top › Sub a.md:10"),
        ("a.txt", "\n\nOtters swim.", " a.txt:3"),
        ("a.pdf", None, " a.pdf, page 1"),
    ],
)
def test_each_format_keeps_its_headings_and_lines(engine, name, content, cited):
    write(name, content) if content else pdf(name, "Otters swim.")
    publish(engine, name)
    passage = engine.library.search("otters")[0].memory
    assert (passage.text, f"{passage.title} {passage.citation}") == ("Otters swim.", cited)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_a_file_as_people_save_it_is_the_same_document(engine, encoding):
    publish(engine, write("guide.md", GUIDE))
    assert (
        engine.library.add([write("guide.md", GUIDE.replace("\n", "\r\n").encode(encoding))]).unchanged == 1
    )


@pytest.mark.skipif(os.name == "nt", reason="links need privileges")
def test_bad_files_are_listed_ignored_ones_are_not_and_the_rest_go_in(engine, tmp_path):
    write(".git/HEAD", ""), write(".gitignore", "*.txt\n"), write("docs/.gitignore", "build/\n!kept.txt\n")
    for name in ("good.md", "kept.txt", "ignored.txt", "build/made.md"):
        write(f"docs/{name}", GUIDE)
    (
        write("docs/binary.md", b"\0\1\2\xff" * 99),
        write("docs/empty.md", ""),
        write("docs/torn.pdf", "%PDF-1.4"),
    )
    os.truncate(write("docs/huge.md", ""), 21 * 2**20)
    pdf("docs/locked.pdf", "Hidden", "password")
    Path("docs/loop").symlink_to("."), Path("docs/self.md").symlink_to("self.md")
    Path("docs/outside.md").symlink_to(write(tmp_path / "private.md", "Not for the team"))
    staged = engine.library.add(["docs"])
    assert [document.source for document in staged.documents] == ["docs/good.md", "docs/kept.txt"]
    named = sorted(Path(reason.split()[0]).name for reason in staged.skipped)
    assert named == [
        "binary.md",
        "empty.md",
        "huge.md",
        "locked.pdf",
        "loop",
        "outside.md",
        "self.md",
        "torn.pdf",
    ]
    assert "does not exist" in refusal("kb", "add", "nowhere")


def test_an_interrupted_ingest_goes_on_and_a_second_embeds_only_what_changed():
    def interrupt(progress):
        if progress.label == "Embedding":
            raise KeyboardInterrupt

    with Engine.open(embedder=(embedder := WordEmbedder())) as engine:
        with pytest.raises(KeyboardInterrupt):
            engine.library.add([write("manual.md", LONG)], None, interrupt)
        assert 0 < len(embedder.seen) < 120
        publish(engine)
        assert len(embedder.seen) == len(set(embedder.seen)) == 120
        staged = publish(engine, write("manual.md", LONG.replace("Chapter 7 ", "Chapter 900 ")))
        assert (staged.embedded, staged.conflicts, len(embedder.seen)) == (1, 0, 121)


def test_a_deleted_file_is_noticed_but_an_absent_or_empty_folder_is_no_deletion(engine):
    write("docs/a.md", GUIDE), write("docs/b.md", "Seals bark.")
    publish(engine, "docs")
    Path("docs").rename("away")
    assert "stay" in publish(engine).skipped[0]
    Path("docs").mkdir()
    assert publish(engine).documents == ()
    Path("away/a.md").rename("docs/a.md")
    assert [document.state for document in publish(engine).documents] == ["deleted"]
    assert [document.source for document in engine.library.list()] == ["docs/a.md"]


def test_two_outside_folders_of_one_name_do_not_replace_each_other(engine, tmp_path):
    for team in ("red", "blue"):
        publish(engine, write(tmp_path / team / "docs/a.md", f"Team {team}").parent)
    assert [document.source for document in engine.library.list()] == ["blue/docs/a.md", "docs/a.md"]


def test_watching_publishes_changes(engine):
    write("docs/a.md", GUIDE)
    changes = engine.library.watch(["docs"], None, threading.Event())
    next(changes)
    write("docs/a.md", "Seals bark.")
    next(staged for staged in changes if staged.documents)
    changes.close()
    assert texts(engine.library.search("seals")) == ["Seals bark."]


def test_an_agent_opens_a_passages_whole_section(engine):
    publish(engine, write("manual.md", LONG))
    [found] = vmem_json("kb", "search", "lighthouse7", "--limit", "1")
    assert found["source"] == "manual.md"
    assert "lighthouse119" in vmem("kb", "expand", found["id"][:8]).out
    reply = (service := Service("host")).call("memory_get", Request({"ids": [found["id"][:8]]}))
    service.close()
    assert "lighthouse0" in reply["memories"][0]["text"]


def test_passages_cannot_crowd_memories_out(engine):
    publish(
        engine,
        write("manual.md", "\n\n".join(f"Lighthouse lamps burn oil, says {n}. " * 20 for n in range(40))),
    )
    engine.remember("Lighthouse lamps are cleaned weekly")
    block = engine.context("lighthouse lamps")
    assert block.hits[0].memory.citation is None
    assert sum(line.tokens for line in block.receipt.lines[1:]) <= 350
    assert any(hit.memory.citation is None for hit in engine.recall("lighthouse lamps burn oil", limit=3))


def test_remove_is_undoable_and_purge_erases(engine, home):
    publish(engine, write("docs/guide.md", GUIDE).parent)
    vmem_json("kb", "remove", "docs")
    assert engine.recall("otters") == []
    engine.actions.undo()
    vmem_json("kb", "remove", "docs/guide.md", "--purge", "--yes")
    assert b"otter" not in bytes_under(home).lower()
    write("docs/copy.md", GUIDE + "\nSeals bark at night.")
    assert "was purged" in publish(engine, "docs").skipped[0]
    publish(engine)
    assert (b"otter" in bytes_under(home).lower(), len(engine.library.list())) == (False, 1)
    publish(engine, "docs/guide.md")
    assert "Otters hold hands." in texts(engine.recall("otters"))


def test_a_purge_reaches_the_staged_documents_that_quote_its_text(engine, home):
    memory = engine.remember("Otters hold hands.").memory
    engine.library.add([write("guide.md", GUIDE)])
    vmem_json("purge", memory.id, "--yes")
    assert (b"otter" in bytes_under(home).lower(), engine.library.list()) == (False, [])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "<private>\n\n# Pay\n\nSeals earn more.\n\n</private>\n\nOtters swim."),
        (
            "a.html",
            "<p>&lt;private&gt;\n\n<h1>Pay</h1>\n\nSeals earn more.\n\n&lt;/private&gt;\n\n<p>Otters swim.",
        ),
    ],
)
def test_a_private_span_is_dropped_before_the_file_is_split_and_lines_keep_their_numbers(
    engine, home, name, content
):
    publish(engine, write(name, content))
    assert str(engine.library.search("otters")[0].memory.citation) == f"{name}:9"
    assert b"seals" not in bytes_under(home).lower()


def test_adding_says_when_an_unclosed_tag_hid_the_rest(engine):
    write("a.md", "Use `PKey<Private>`.\n\nOtters swim. <private> Seals earn more.")
    assert "line 3: <private> is never closed" in vmem("kb", "add", "a.md").out


def test_a_passage_is_a_whole_section_or_whole_blocks(engine):
    prose, code = "Otters float on their backs. " * 18, "```py\n" + "def f():\n    return 1\n\n" * 70 + "```"
    short, example = f"{prose}\n\n{prose.upper()}".rstrip(), f"Run this:\n\n{code}"
    publish(engine, write("a.md", f"# Short\n\n{short}\n\n# Long\n\n{prose}\n\n{example}\n\nThat is all."))
    passages = [passage.text for passage in engine.library.passages(engine.library.list()[0])]
    assert passages == [short.replace(" \n", "\n"), prose.rstrip(), example, "That is all."]


@pytest.mark.parametrize(
    ("name", "filler"),
    [("a.html", "<a "), ("a.html", '<a b="'), ("a.html", "<!-"), ("a.txt", "QUJD"), ("a.md", "![a](")],
)
def test_a_megabyte_of_unbroken_or_unclosed_text_is_read(name, filler):
    """A quadratic step would run into the time limit here."""
    file = DocumentFile(write(name, "Otters swim.\n\n" + filler * (1_000_000 // len(filler))))
    assert file.sections(SemanticChunker())[0].text.startswith("Otters swim.")


def test_another_writer_gets_in_between_the_documents_of_a_large_commit_which_is_one_action(
    engine, monkeypatch
):
    monkeypatch.setattr("vmem.knowledge.library.MOST_PASSAGES_AT_ONCE", 1)

    def save_meanwhile(progress):
        if progress.label == "Publishing" and progress.done:
            with Engine.open() as other, other._backend.transaction(wait=0):
                published.append(len(other.library.search("otters")))

    published = []
    engine.library.add([write(f"{name}.md", f"Otters {name}.") for name in ("swim", "dive")])
    assert (engine.library.commit(None, save_meanwhile).count, published) == (2, [1])
    engine.actions.undo()
    assert engine.library.search("otters") == []


def refreshed(engine):
    assert engine.maintenance.run().failures == ()
    return sorted(p.text for document in engine.library.list() for p in engine.library.passages(document))


@pytest.mark.both_backends
def test_published_documents_follow_their_files_in_the_background(engine):
    write("docs/a.md", "Otters swim."), write("docs/b.md", "Seals bark.")
    publish(engine, "docs")
    (
        write("docs/a.md", "Otters dive deep."),
        write("docs/new.md", "Nobody added this."),
        Path("docs/b.md").unlink(),
    )
    assert refreshed(engine) == ["Otters dive deep."]
    assert engine.embeddings.count_missing() == 0
    write("docs/b.md", "Seals bark.")
    assert refreshed(engine) == ["Otters dive deep.", "Seals bark."]
    Path("docs").rename("away")
    assert refreshed(engine) == ["Otters dive deep.", "Seals bark."]


@pytest.mark.skipif(os.name == "nt", reason="links need privileges")
def test_a_refresh_overrides_no_undo_or_removal_and_follows_no_link_out(engine, tmp_path):
    (
        write("docs/removed.md", "Seals bark."),
        write("docs/a.md", "Otters swim."),
        write("docs/link.md", "Here."),
    )
    publish(engine, "docs")
    engine.library.remove(engine.library.named(["docs/removed.md"]))
    publish(engine, write("docs/a.md", "Otters dive deep."))
    engine.actions.undo()
    write("docs/removed.md", "Seals bark loudly."), Path("docs/link.md").unlink()
    Path("docs/link.md").symlink_to(write(tmp_path / "diary.md", "Not for the team"))
    assert refreshed(engine) == ["Here.", "Otters swim."]


@pytest.mark.parametrize(
    ("memory", "sentence"),
    [
        ("The API listens on port 8080", "The API listens on 9090."),
        ("API 服务监听 8080 端口", "API 服务监听 9090 端口。"),
    ],
)
def test_the_real_model_catches_a_buried_contradiction_whichever_came_first(real_engine, memory, sentence):
    document = write("ops.md", f"# Ops\n\nThe office plants are watered weekly. {sentence} Lunch is at noon.")
    real_engine.remember(memory, "first")
    assert real_engine.library.add([document], "first").conflicts == 1
    real_engine.library.add([document], "second"), real_engine.library.commit("second")
    [conflict_id] = real_engine.remember(memory, "second").conflicts
    assert texts(real_engine.conflicts.get(conflict_id).sides) == [sentence, memory]


@pytest.fixture
def conflict_id(engine):
    engine.remember("The API listens on port 8080")
    engine.library.add([write("ops.md", "Plants are watered weekly. The API listens on port 9090.")])
    return engine.conflicts.list()[0].id


def told(engine):
    return " ".join(texts(engine.recall("API port")))


@pytest.mark.both_backends
@pytest.mark.parametrize(
    ("decision", "ports"),
    [
        ({"keep": "left"}, "9090"),
        ({"keep": "right"}, "8080"),
        ({"keep": "both"}, "8080 9090"),
        ({"text": "API port 7070"}, "7070"),
    ],
)
def test_a_decision_holds_when_the_document_is_added_again_and_can_be_undone(
    engine, conflict_id, decision, ports
):
    action = engine.conflicts.resolve([conflict_id], **decision)
    publish(engine)
    publish(engine, write("ops.md", "Plants are watered daily. The API listens on port 9090."))
    assert engine.conflicts.count() == 0
    assert [port for port in ("7070", "8080", "9090") if port in told(engine)] == ports.split()
    engine.actions.undo(action.id)
    engine.maintenance.run()
    assert engine.conflicts.count() == 1
    assert all(port in told(engine) for port in ("8080", "9090"))


def test_an_undecided_conflict_is_marked_once_published_and_leaks_nothing_before(engine, conflict_id):
    assert "9090" not in engine.context("which port does the API listen on?").text
    engine.library.commit()
    assert all(hit.disputed_by for hit in engine.recall("API port"))
    assert engine.context("which port does the API listen on?").text.count("disagrees with") == 2


def test_documents_and_decisions_travel(engine, conflict_id, tmp_path):
    engine.conflicts.resolve([conflict_id], "right"), engine.library.commit()
    with Engine.open(tmp_path / "other", embedder=WordEmbedder()) as other:
        send(engine, other)
        other.maintenance.run()
        assert (told(other), other.conflicts.count()) == (told(engine), 0)


def test_a_short_page_is_compared_with_its_best_matches_among_many_notes(engine):
    engine.remember_many(
        [*(f"The API of plant {n} is watered weekly" for n in range(60)), "The API listens on port 8080"]
    )
    assert engine.library.add([write("ops.md", "The API listens on port 9090.")]).conflicts == 1


def test_two_documents_that_disagree_are_caught(engine):
    publish(engine, write("a.md", "Backups are kept for 30 days."))
    assert engine.library.add([write("b.md", "Backups are kept for 90 days.")]).conflicts == 1


@pytest.mark.both_backends
def test_a_collection_is_searched_within_primed_once_and_deleted(engine):
    engine.remember_many(["Otters eat urchins", "Otters sleep afloat", "Seals eat fish"])
    publish(engine, write("guide.md", GUIDE))
    vmem_json("collection", "save", "otters", "otters")
    assert len(engine.collections.members("otters")) == 3
    assert "Seals eat fish" not in texts(engine.collections.search("otters", "eat fish"))
    engine.collections.prime("otters")
    with Engine.open(overrides=["injection.start_tokens=0"]) as later:
        assert [len(later.context("hello", session="s").hits) for _ in range(2)] == [3, 0]
    vmem_json("collection", "delete", "otters")
    assert vmem_json("collection", "list") == []
