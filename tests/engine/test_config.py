import json
import re

import json5
import jsonschema
import pytest

from tests.support.cli import refusal, vmem
from vmem import Engine
from vmem.config.editing import default_file, json_schema
from vmem.config.layers import load_config
from vmem.config.settings import Settings
from vmem.errors import ConfigError


@pytest.fixture
def user_file(home):
    home.mkdir()
    return home / "config.jsonc"


def budget(**options):
    [value] = [value for value in load_config(**options).values if value.key == "injection.budget_tokens"]
    return value.value, value.source


def test_each_layer_beats_those_below_and_is_named_as_the_source(user_file, tmp_path, monkeypatch):
    assert budget() == (1000, "default")
    user_file.write_text('{"profile": "aggressive"}')
    assert budget() == (2000, "profile aggressive")
    user_file.write_text('// mine\n{"profile": "aggressive", "injection": {"budget_tokens": 300,},}')
    assert budget() == (300, str(user_file))
    project_file = tmp_path / "project" / ".vmem.jsonc"
    project_file.write_text('{"injection.budget_tokens": 400}')
    assert budget() == (400, str(project_file))
    monkeypatch.setenv("VMEM_INJECTION_BUDGET_TOKENS", "500")
    assert budget() == (500, "VMEM_INJECTION_BUDGET_TOKENS")
    assert budget(overrides=["injection.budget_tokens=600"]) == (600, "--override")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_a_file_reads_the_same_however_it_was_saved(user_file, encoding):
    user_file.write_bytes('// 注释\r\n{"scope": "商店"}\r\n'.encode(encoding))
    assert load_config().settings.scope == "商店"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"injection": {"budget_token": 5}}', 'Did you mean "injection.budget_tokens"'),
        ('{"decay": "none"}', 'Did you mean "retrieval.decay"'),
        ('{"retreival": {}}', 'Did you mean "retrieval"'),
        ('{"profile": "bold"}', "conservative, balanced, aggressive"),
        ('{"injection": {"budget_tokens": "many"}}', "Expected `int`"),
        ('{"injection": 3}', "must be an object"),
        ('{\n"profile" "balanced"}', "line 2"),
        ('{"profile": "balanced"', "not valid JSONC"),
        ("[1]", "one object"),
        ("[" * 5000, "not valid JSONC"),
        (" " * 200_000, "larger than"),
        ('{"retrieval": {"retriever": "hybird"}}', 'Did you mean "hybrid"'),
        ('{"retrieval": {"retriever": {"options": {"kk": 1}}}}', 'no option "kk"'),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_named(user_file, text, message):
    user_file.write_text(text)
    with pytest.raises(ConfigError, match=re.escape(message)), Engine.open() as engine:
        engine.recall("anything")


@pytest.mark.parametrize("text", ["", "// nothing yet\n", "{}"])
def test_an_empty_file_is_the_defaults(user_file, text):
    user_file.write_text(text)
    assert load_config().settings.injection == Settings().injection


def test_a_cloned_project_cannot_choose_adapters_or_the_global_scope(tmp_path):
    wanted = {
        "backend": "evil",
        "embedder": {"options": {"folder": "/x"}},
        "scope": "Global",
        "profile": "aggressive",
    }
    (tmp_path / "project" / ".vmem.jsonc").write_text(json.dumps(wanted))
    config = load_config()
    assert (config.settings.backend.name, config.settings.embedder.options) == ("sqlite", {})
    assert (config.settings.scope, config.settings.profile, len(config.warnings)) == (None, "aggressive", 3)


def test_a_mistyped_variable_is_pointed_out_and_secret_options_are_masked(monkeypatch):
    monkeypatch.setenv("VMEM_PROFIL", "aggressive")
    config = load_config(overrides=["embedder.options.api_key=hunter2"])
    assert "VMEM_PROFILE" in config.warnings[0]
    assert "hunter2" not in repr(config.values)


def test_the_default_file_uncommented_is_the_defaults_and_fits_the_schema(user_file, monkeypatch):
    monkeypatch.delenv("VMEM_EMBEDDER")
    for text in (default_file(), default_file().replace('// "', '"')):
        user_file.write_text(text)
        assert load_config().settings == Settings()
        jsonschema.validate(json5.loads(text), json_schema())
    jsonschema.validate({"embedder": "none"}, json_schema())
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"injection": {"budget": 1}}, json_schema())


def test_a_changed_file_is_read_again_and_slashes_in_text_are_no_comment(user_file):
    for author in ("a//b", "c/*d*/,}"):
        user_file.write_text(f'{{/* "x" */ "author": "{author}", // me\n}}')
        assert load_config().settings.author == author


@pytest.mark.parametrize(
    "before",
    [
        None,
        default_file(),
        '// mine\r\n{"injection.budget_tokens": 300, /* why */ "chat": "openai",}',
        '{"injection": {\n  "budget_tokens": 300 // 注释\n}}',
    ],
    ids=["none", "default", "dotted", "nested"],
)
def test_setting_a_key_keeps_every_comment(user_file, before):
    if before:
        user_file.write_bytes(before.encode())
    changes = {"injection.budget_tokens": "700", "author": "007", "chat": "openai", "chat.options.model": "m"}
    for key, value in (changes | {"ui.keys.app.quit": "Q"}).items():
        vmem("config", "set", key, value)
    settings = load_config().settings
    assert (settings.injection.budget_tokens, settings.author, settings.ui.keys) == (
        700,
        "007",
        {"app.quit": "Q"},
    )
    assert (settings.chat.name, settings.chat.options) == ("openai", {"model": "m"})
    after = user_file.read_bytes().decode()
    assert all(comment in after for comment in re.findall(r"//.*|/\*.*?\*/", before or ""))


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("injection.budget", "700", "Did you mean"),
        ("profile", "bold", "is not one of"),
        ("retrieval.reranker", "llmm", 'Did you mean "llm"'),
        ("chat", "none", "give the whole setting"),
    ],
)
def test_a_wrong_setting_is_refused_and_the_file_is_untouched(user_file, key, value, message):
    user_file.write_text(before := '{"chat": {"name": "openai", "options": {"model": "m"}}}')
    assert (message in refusal("config", "set", key, value), user_file.read_text()) == (True, before)


def test_setting_says_what_overrides_it_and_is_not_for_agents(monkeypatch):
    assert "comes from VMEM_EMBEDDER" in vmem("config", "set", "embedder", "granite").err
    monkeypatch.setenv("CLAUDECODE", "1")
    assert "Only a person" in refusal("config", "set", "learning.auto_approve", "true")
