import pytest

from vmem.text.secrets import redact, unclosed_notice


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a <private>b</private> c <PRIVATE>d\ne</Private>f", "a  c f"),
        ("a < private >b</ private > c", "a  c"),
        ("a <private reason=\"x > y\"\n  by='me' hidden>b</private\n> c", "a  c"),
        ('a <private 原因="薪资">b</private> c', "a  c"),
        ("it`s <private>b and it`s", "it`s "),
        ("a <private note>b</private> c", "a  c"),
        ("a<private>b<private>c</private>d</private>e", "ae"),
        ("a <private>b<private>c</private>d</private>e", "a e"),
        ("a <private>b PKey<Private> c</private> d", "a  d"),
        ("PKey<Private> a <private>b</private> c", "PKey<Private> a  c"),
        ("`<private>` a <private>b `</private>` c</private> d", "`<private>` a  d"),
        ("```\na <private>b</private>\n```", "```\na \n```"),
        ("a <pri<private>b</private>vate>c", "a "),
        ("PASSWORD=<private>x</private>tiger", "PASSWORD=[redacted:password]"),
    ],
)
def test_closed_spans_are_dropped(text, expected):
    assert redact(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Sign with PKey<Private> and verify with PKey<Public>.",
        "Wrap it in `<private>` and `</private>`, as in `<private>…</private>`.",
        "Write ``a `b` <private>`` there.",
        "```rust\nfn key() -> Key <Private>\n```\nThe end.",
        "Run ssh -i <private key> host, not List<PrivateKey>, <private_ip> or <private/>.",
        "Call Rsa::<Private>::new() first.",
        "a</private>b",
    ],
)
def test_a_tag_that_is_only_named_is_text(text):
    assert (redact(text), unclosed_notice(text, "a.md")) == (text, None)


@pytest.mark.parametrize("before", ["one\ntwo ", "one\n工资", "`one`\n`two` ", "```\nan unclosed fence "])
def test_an_unclosed_tag_hides_the_rest_and_is_reported(before):
    text = f"{before}<private>three `x`\nfour"
    assert redact(text) == before
    assert unclosed_notice(text, "a.md").startswith("a.md, line 2: ")


def test_lines_can_keep_their_numbers():
    assert redact("a\n<private>\nb\n</private>\nc", keep_lines=True) == "a\n\n\n\nc"
