import json
import re

import json5
import jsonschema
import pytest

from vmem import Engine
from vmem.config.layers import load_config
from vmem.config.reference import default_file, json_schema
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
