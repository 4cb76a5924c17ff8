import pytest

from vmem.errors import InvalidInputError
from vmem.text.front_matter import split_front_matter


def split(entries):
    return split_front_matter(f"---\n{entries}\n---\nBody\n", "rule.mdc")


def test_cursors_front_matter_is_read_though_it_is_not_yaml():
    front = split("description:\nglobs: *.ts,src/**/*.{js,jsx}\nalwaysApply: false")
    assert (front.value("description"), front.value("alwaysApply")) == (None, "false")
    assert (front.items("globs"), front.body, front.lines) == (("*.ts", "src/**/*.{js,jsx}"), "Body\n", 5)


@pytest.mark.parametrize(
    "globs",
    [
        " *.ts, !gen/**",
        ' "*.ts, !gen/**"',
        ' "*.ts", "!gen/**"',
        " [*.ts, !gen/**]",
        ' ["*.ts", "!gen/**"]',
        ' [\n  "*.ts",\n  "!gen/**"\n]',
        "\n  - *.ts\n  - !gen/**",
        "\n- '*.ts'\n- '!gen/**'",
    ],
)
def test_a_list_is_read_however_it_is_written(globs):
    assert split(f"globs:{globs}\nnext: 1").items("globs") == ("*.ts", "!gen/**")


def test_one_entry_that_is_not_yaml_leaves_the_others_whole():
    front = split("# A comment\ndescription: Fix: the port\nmetadata:\n  type: user\nabout: |\n  one\n  two")
    assert front.fields == {
        "description": "Fix: the port",
        "metadata": {"type": "user"},
        "about": "one\ntwo\n",
    }


@pytest.mark.parametrize(
    "text", ["---\nA paragraph under a rule.\n\n---\nMore", "# Title\n---\na: b\n---\n", ""]
)
def test_other_text_is_all_body(text):
    assert split_front_matter(text, "a.md").body == text


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("---\nglobs: *.ts\n\n# Rules\nUse tabs.\n", 1),
        ('---\nname: a\nglobs: ["*.ts"\n---\n', 3),
        ('---\nname: "a\nglobs: b\n---\n', 2),
        ("---\nname: a\n\nstray words\n---\n", 4),
    ],
)
def test_broken_front_matter_names_its_line(text, line):
    with pytest.raises(InvalidInputError, match=f"a.md, line {line}: "):
        split_front_matter(text, "a.md")


@pytest.mark.parametrize(
    ("globs", "expected"),
    [
        ("web/*.{css,{js,jsx}}, a.py", ("web/*.{css,{js,jsx}}", "a.py")),
        ('["*.vue,*.{a,b}", "*.html"]', ("*.vue", "*.{a,b}", "*.html")),
        ("[web/*.{css,js}, a.py]", ("web/*.{css,js}", "a.py")),
        ("\n  - a.py, b.py", ("a.py", "b.py")),
        *((null, ()) for null in ("null", "~", "NULL", "[null]", "[]", "null # none")),
    ],
)
def test_globs_are_cut_at_each_comma_outside_braces_and_null_is_no_value(globs, expected):
    front = split(f"globs: {globs}\ndescription: null")
    assert (front.items("globs"), front.value("description")) == (expected, None)
