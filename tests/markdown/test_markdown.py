import pytest

from daedra import markdown
from daedra.markdown import Item, Run

URL = "https://example.org/"


@pytest.mark.parametrize(
    "text",
    [
        "snake_case and _private",
        "2 * 3 * 4",
        "count(*)",
        "a < b > c, <5 and x <= y",
        "$5.99 (or £4) [sic]",
        "AT&T & co",
        "~5 to ~10",
        r"C:\Users\me",
        "Name: ______ Date: ______",
        "#hashtag, -5, +3 and 1.5",
    ],
)
def test_ordinary_text_is_not_escaped(text):
    assert markdown.paragraph(markdown.escape(text)) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("*a* _b_ `c` ~~d~~", r"\*a\* \_b\_ \`c\` \~\~d\~\~"),
        ("__init__ and a_b", r"\_\_init\_\_ and a_b"),
        ("List<int> <!-- <1@a.b>", r"List\<int> \<!-- \<1@a.b>"),
        ("&amp; &#60;", r"\&amp; \&#60;"),
        ("![a](b) [^1]", r"![a]\(b) \[^1]"),
        ("a\\* b\\", "a\\\\* b\\\\"),
        ("a *\nb*", "a \\*\nb\\*"),
    ],
)
def test_text_that_looks_like_markup_is_escaped(text, expected):
    assert markdown.escape(text) == expected


def test_a_lone_delimiter_is_escaped_when_other_text_may_pair_with_it():
    assert markdown.escape("*a", part=True) == r"\*a"


@pytest.mark.parametrize(
    "line", ["# a", "> a", "- a", "+ a", "* a", "-", "---", "===", "* * *", "___", "~~~", "```py", "|--|:-:|", "[a]: b"]
)
def test_a_line_cannot_start_a_block(line):
    assert markdown.paragraph(f"    {line}") == f"\\{line}"


def test_a_paragraph_keeps_its_lines_and_its_numbers_as_text():
    assert markdown.paragraph("1984. A year\r\n\n2) b") == "1984\\. A year  \n2\\) b"


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        ([Run("a", bold=True), Run("b ", bold=True), Run("c")], "**ab** c"),
        ([Run("Note:", bold=True), Run("text")], "**Note**:text"),
        ([Run("a"), Run(" ", italic=True), Run("b")], "a b"),
        ([Run("a", bold=True), Run("b", italic=True)], "**a**b"),
        ([Run("a", bold=True, italic=True, strike=True)], "~~***a***~~"),
        ([Run("x", code=True, bold=True), Run("s")], "`x`s"),
        ([Run("see ", bold=True), Run("this", bold=True, url=URL)], f"**see [this]({URL})**"),
        ([Run("5*"), Run(" hotel", italic=True)], r"5\* *hotel*"),
        ([Run("Wow!"), Run("a", url=URL)], f"Wow\\![a]({URL})"),
        ([Run("&"), Run("amp;", url="javascript:x")], r"\&amp;"),
        ([Run("a"), Run("[^1]", markup=True), Run("(b)")], r"a[^1]\(b)"),
        ([Run("x"), Run("n", script="sup"), Run("y")], "x^(n)y"),
    ],
)
def test_styled_runs(runs, expected):
    assert markdown.inline(runs) == expected


@pytest.mark.parametrize(
    ("text", "expected"), [("6", "⁶"), ("-3", "⁻³"), ("n", "^n"), ("x+1", "^(x+1)"), ("th", "th"), ("®", "®")]
)
def test_superscript(text, expected):
    assert markdown.superscript(text) == expected


def test_subscript():
    assert [markdown.subscript(text) for text in ("2", "i", "n+1")] == ["₂", "_i", "_(n+1)"]


@pytest.mark.parametrize(
    ("label", "url", "expected"),
    [
        ("a", "/b c", "[a](/b%20c)"),
        ("a", "/b_(c)", "[a](/b_(c))"),
        ("a", "/b)<c>", "[a](/b%29%3Cc%3E)"),
        ("a", "/?b&copy;", r"[a](/?b\&copy;)"),
        ("a] [b] [", "/", r"[a\] [b] \[](/)"),
        ("`]` and `", "/", r"[`]` and \`](/)"),
        (URL, URL, f"<{URL}>"),
        ("a", " Java\tScript:alert(1)", "a"),
        ("a", "data:text/html,b", "a"),
    ],
)
def test_links(label, url, expected):
    assert markdown.link(label, url) == expected


def test_an_image_never_carries_a_payload():
    assert markdown.image("a]", "/b.png") == r"![a\]](/b.png)"
    assert markdown.image("chart", "data:image/png;base64,AAAA") == "chart"


def test_code_survives_backticks():
    assert markdown.code_span("`a` b") == "`` `a` b ``"
    assert markdown.fence("```\n  a\n", "md") == "````md\n```\n  a\n````"
    assert markdown.fence("a", "x\n# y") == "```\na\n```"


def test_a_heading_is_one_line_and_keeps_its_last_hash():
    assert markdown.heading(9, "a\nb #") == r"###### a b \#"
    assert markdown.heading(1, " ") == ""


def test_lists_nest_under_the_width_of_their_marker():
    items = [Item("a\n\nb", 0, 10), Item("c", 3), Item("", 1), Item("d", 4, 5), Item("e", 0, 11)]
    assert markdown.nested_list(items) == "10. a\n\n    b\n    - c\n\n      5. d\n11. e"


def test_indentation_is_bounded():
    lines = markdown.nested_list(Item("a", level) for level in range(500)).splitlines()
    assert len(lines) == 500
    assert max(map(len, lines)) == 2 * markdown.MAX_DEPTH + 1


def test_quotes_and_documents():
    assert markdown.document(["a", "", markdown.quote("b\n\nc")]) == "a\n\n> b\n>\n> c"
