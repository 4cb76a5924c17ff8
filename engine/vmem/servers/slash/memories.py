import re
from contextlib import suppress

from vmem.errors import NotFoundError
from vmem.model.ids import SHORT_ID_LENGTH
from vmem.model.revision import counted
from vmem.model.scope import GLOBAL
from vmem.presentation.words import saved_sentence
from vmem.servers.calls import Call, Reply
from vmem.servers.slash.replies import memory_lines, say, usage
from vmem.servers.tools.read import recall_here
from vmem.text.cleaning import clean, dedupe_key

_FOUND = 6
# Shorter prefixes are also words and numbers: "added", "8080".
_ID = re.compile(f"[0-9a-f]{{{SHORT_ID_LENGTH},32}}", re.IGNORECASE)


def remember(call: Call, text: str) -> Reply:
    flag = re.match(r"--global(\s+|$)", text)
    if not (text := text[flag.end() :] if flag else text):
        raise usage("memory-remember")
    saved = call.engine.remember(text, GLOBAL if flag else None)
    lines = [saved_sentence(saved)]
    lines += ["It disagrees with another note. Decide in /memory-tui."] if saved.conflicts else []
    return say(*lines, *(["A secret or private part was left out."] if saved.redacted else []))


def recall(call: Call, query: str) -> Reply:
    if not query:
        raise usage("memory-recall")
    if _ID.fullmatch(query):
        with suppress(NotFoundError):
            if (memory := call.engine.catalog.get(query)).scope_id in call.engine.scopes.visible():
                return say(f"{memory.short_id}  {memory.content}")
    hits = recall_here(call, query, _FOUND)
    if matches := [hit.memory for hit in hits if hit.strength or hit.why.words]:
        lines = memory_lines(matches)
        is_cut = any(line.endswith("…") for line in lines)
        return say(*lines, *(["/memory-recall ID shows one in full."] if is_cut else []))
    nearest = memory_lines(hit.memory for hit in hits[:3])
    return say("No memory matches that." + (" The nearest:" if nearest else ""), *nearest)


def forget(call: Call, text: str) -> Reply:
    """Forget by ids, or by the whole text of exactly one memory. All else is only a search."""
    if not text:
        raise usage("memory-forget")
    engine, words = call.engine, text.replace(",", " ").split()
    if all(map(_ID.fullmatch, words)):
        named = engine.catalog.get_many(words)
        for memory in named:
            if memory.scope_id not in engine.scopes.visible():
                raise NotFoundError(f'{memory.short_id} belongs to "{memory.scope}". Nothing was forgotten.')
    else:
        found = [hit.memory for hit in recall_here(call, text, _FOUND)]
        named = [memory for memory in found if dedupe_key(memory.text) == dedupe_key(clean(text))]
        if len(named) != 1:
            advice = "Name one with /memory-forget ID:" if found else "No memory matches that."
            return say(f"Nothing was forgotten. {advice}", *memory_lines(named or found))
    engine.editor.forget([memory.id for memory in named])
    ids = " ".join(memory.short_id for memory in named)
    return say(
        f"Forgot {counted(len(named), 'memory')}. `vmem restore {ids}` takes that back.",
        *memory_lines(named),
    )
