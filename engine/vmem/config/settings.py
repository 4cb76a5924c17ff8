"""Every setting, with its type, default and description. The schema and default file derive from it."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, get_args, get_origin

from msgspec import Meta, Struct, field, structs

Profile = Literal["conservative", "balanced", "aggressive"]
Gate = Literal["strict", "normal", "loose"]
DecayMode = Literal["none", "exponential", "hybrid"]


class SettingGroup(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Adapter(SettingGroup, frozen=True):
    name: str
    options: dict[str, Any] = field(default_factory=dict)


class Retrieval(SettingGroup, frozen=True):
    retriever: Annotated[Adapter, Meta(description="How candidates are found: hybrid, vector or bm25.")] = (
        Adapter("hybrid")
    )
    reranker: Annotated[
        Adapter,
        Meta(description="How they are ordered: raw-score, cross-encoder, llm or identity."),
    ] = Adapter("raw-score")
    shortlist: Annotated[int, Meta(ge=1, le=1000, description="How many candidates reach the reranker.")] = 50
    decay: Annotated[
        DecayMode,
        Meta(description="Whether newer memories come first. Decay reorders results and never drops one."),
    ] = "none"
    half_life_days: Annotated[float, Meta(gt=0, description="The age at which decay halves a score.")] = 30


class Injection(SettingGroup, frozen=True):
    injector: Annotated[
        Adapter,
        Meta(
            description="tiered (pinned notes, full notes, then pointers) or plain (relevant notes in full)."
        ),
    ] = Adapter("tiered")
    budget_tokens: Annotated[
        int, Meta(ge=150, le=20_000, description="The most that one prompt is given. The profile sets it.")
    ] = 1000
    start_tokens: Annotated[
        Annotated[int, Meta(ge=0, le=100_000)] | None,
        Meta(
            description="The most that a session's first block is given. The default is twice budget_tokens."
        ),
    ] = None
    gate: Annotated[
        Gate, Meta(description="How much evidence a note needs to be injected. The profile sets it.")
    ] = "normal"


class Learning(SettingGroup, frozen=True):
    summarizer: Annotated[Adapter, Meta(description="What finds facts in a session: rules, llm or none.")] = (
        Adapter("rules")
    )
    promoter: Annotated[Adapter, Meta(description="What proposes what recurs: recurrence or none.")] = (
        Adapter("recurrence")
    )
    invalidator: Annotated[
        Adapter, Meta(description="What proposes what is out of date: staleness or none.")
    ] = Adapter("staleness")
    auto_approve: Annotated[
        bool, Meta(description="Make facts from your own words live without review. The profile sets it.")
    ] = False
    use_unreviewed: Annotated[
        bool,
        Meta(description="Send agents what you said, before you review it. The profile sets it."),
    ] = True
    daily_tokens: Annotated[int, Meta(ge=0, description="The most that the chat model may use in a day.")] = (
        200_000
    )
    lent: Annotated[
        dict[str, dict[str, Any]],
        Meta(description="Options for the model that claude-code or codex lends: model, program, timeout."),
    ] = field(default_factory=dict)
    quiet_seconds: Annotated[
        int, Meta(ge=0, description="How long a session must be quiet before the chat model reads it.")
    ] = 300
    keep_sessions_days: Annotated[
        int, Meta(ge=0, le=36_500, description="How long what was said stays searchable. 0 keeps none.")
    ] = 90


class Knowledge(SettingGroup, frozen=True):
    chunker: Annotated[
        Adapter,
        Meta(description="How documents are cut: semantic (options.size 800, options.overlap 100)."),
    ] = Adapter("semantic")
    budget_share: Annotated[
        float, Meta(ge=0, le=1, description="The most of a prompt's budget that documents may take.")
    ] = 0.35


class Sync(SettingGroup, frozen=True):
    merger: Annotated[
        Adapter,
        Meta(description="For edits made in two places: lww, or manual to apply none until you decide."),
    ] = Adapter("lww")
    machine: Annotated[
        str | None,
        Meta(description="The name by which other machines list this one. The default is its own."),
    ] = None


class Ui(SettingGroup, frozen=True):
    theme: Annotated[
        str, Meta(description="dark, light, high-contrast, or the name of a file in the themes folder.")
    ] = "dark"
    language: Annotated[
        Literal["auto", "en", "zh"], Meta(description="The language of vmem-tui. auto follows the locale.")
    ] = "auto"
    keys: Annotated[dict[str, str], Meta(description="Remapped keys, by binding id.")] = field(
        default_factory=dict
    )


class Settings(SettingGroup, frozen=True):
    profile: Annotated[
        Profile, Meta(description="A set of defaults for the gate, the budget and approval.")
    ] = "balanced"
    scope: Annotated[
        str | None, Meta(description="The scope to use instead of the one derived from the folder.")
    ] = None
    author: Annotated[
        str | None, Meta(description="The name recorded on your changes. The default is your login name.")
    ] = None
    backend: Annotated[Adapter, Meta(description="Where memories are stored: sqlite or pgvector.")] = Adapter(
        "sqlite"
    )
    embedder: Annotated[
        Adapter,
        Meta(
            description="The embedding model: granite, openai, command, callable, or none for keywords only."
        ),
    ] = Adapter("granite")
    chat: Annotated[
        Adapter, Meta(description="The chat model: none, host, openai, command, claude-code or codex.")
    ] = Adapter("none")
    retrieval: Retrieval = Retrieval()
    injection: Injection = Injection()
    learning: Learning = Learning()
    knowledge: Knowledge = Knowledge()
    sync: Sync = Sync()
    ui: Ui = Ui()
    log_level: Annotated[
        Literal["debug", "info", "warning", "error"],
        Meta(description="The least severe message that is logged."),
    ] = "info"


PROFILES: dict[Profile, dict[str, Any]] = {
    "conservative": {
        "injection.gate": "strict",
        "injection.budget_tokens": 500,
        "learning.use_unreviewed": False,
    },
    "balanced": {},
    "aggressive": {"injection.gate": "loose", "injection.budget_tokens": 2000, "learning.auto_approve": True},
}

PROJECT_KEYS = frozenset(
    {
        "scope",
        "profile",
        "retrieval.shortlist",
        "retrieval.decay",
        "retrieval.half_life_days",
        "injection.budget_tokens",
        "injection.start_tokens",
        "injection.gate",
    }
)
"""A project file arrives with a cloned repository, so it may set these, and nothing that runs code."""


class Key(Struct, frozen=True):
    name: str
    type: Any
    default: Any

    @property
    def entry_type(self) -> Any:
        """Return the type of the values, if this key holds a table whose names the user chooses."""
        table = bare(self.type)
        return get_args(table)[1] if get_origin(table) is dict else None

    @property
    def variable(self) -> str:
        return f"VMEM_{self.name.removesuffix('.name').replace('.', '_').upper()}"


def bare(annotation: Any) -> Any:
    return get_args(annotation)[0] if get_origin(annotation) is Annotated else annotation


def _keys(section: SettingGroup, prefix: str) -> Iterator[Key]:
    for info in structs.fields(section):
        value = getattr(section, info.name)
        if isinstance(value, SettingGroup):
            yield from _keys(value, f"{prefix}{info.name}.")
        else:
            yield Key(prefix + info.name, info.type, value)


KEYS = {key.name: key for key in _keys(Settings(), "")}
