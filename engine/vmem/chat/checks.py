"""The doctor's checks of the chat models: what was spent, on what, and what is failing."""

from collections.abc import Collection, Iterator

from vmem.chat.budget import ChatUsage
from vmem.chat.consent import LENDERS
from vmem.chat.models import CONFIGURED
from vmem.chat.tries import failures
from vmem.errors import Message
from vmem.model.health import Check
from vmem.ports.storage import VectorBackend

_SPENT = {
    "sessions": "{model}: {tokens} tokens today on reading sessions.",
    "triggers": "{model}: {tokens} tokens today on the triggers of notes.",
    "judging": "{model}: {tokens} tokens today on comparing notes.",
    "other": "{model}: {tokens} tokens today on advice and reranking.",
}


def chat_checks(
    backend: VectorBackend, usage: ChatUsage, configured: str, lenders: Collection[str]
) -> Iterator[Check]:
    names = {CONFIGURED: configured, **LENDERS}
    in_use = [*([CONFIGURED] if configured != "none" else []), *lenders]
    if not in_use and not usage.calls_today:
        return
    total = Message(
        "{spent} of {budget} tokens today. Calls: {calls}. Models: {models}.",
        spent=f"{usage.tokens_today:,}",
        budget=f"{usage.daily_tokens:,}",
        calls=usage.calls_today,
        models=", ".join(names[model] for model in in_use) or "-",
    )
    yield Check("Chat", "green", total)
    for use, tokens in sorted(usage.by_use.items()):
        model, _, purpose = use.partition("/")
        yield Check("Chat", "green", Message(_SPENT[purpose], model=names[model], tokens=f"{tokens:,}"))
    for use, failure in sorted(failures(backend).items()):
        if (model := use.partition("/")[0]) in in_use:
            detail = Message(
                "{model} is failing. Failures in a row: {count}. {error}",
                model=names[model],
                count=failure.count,
                error=failure.error,
            )
            yield Check("Chat", "yellow", detail, "Its work is kept. `vmem maintain` tries again.")
