import random

import pytest

from daedra.errors import DaedraError
from daedra.markdown.inline_reader import count_words, plain
from daedra.markdown.outline import Layout
from daedra.runtime.deadline import Deadline
from tests.markdown.reference import expected, found

TITLES = [
    *("Usage", "C#", "a * b", "snake_case_name", "*one* and **two**", "_one_ __two__", "***both***", "~~old~~ new"),
    *("`*args`", "``a`b``", "a ` b", r"\*not\* \[this\]", "Q&amp;A &#35;1 &copyright;", "*open", "2*3", "日本語"),
    *("[a](/b)", "[[1]](/b 'c')", "[![a](b.png)](/c)", "[`a[0]`](/b_(c))", "[a] b", "<https://example.org/a_b_>"),
]
BLOCKS = [
    *("# {}", "## {} ##", "###### {}", "####### {}", "#hash", "#", " ##\t{}", "{}\n===", "{}\n-", "two\nlines\n---"),
    *("text", "text\nmore", "text\n2. no item", "***", "- - -", "    # code", "[name]: /address\n\ntext"),
    *(
        "```\n# code\n\n> # code\n```",
        "~~~ sh\n```\n# code\n~~~~",
        "````\n```\n# code\n````",
        "```\n# open",
        "```a``` b",
    ),
    *("<!--\n# hidden\n-->", "<!-- page 1 -->", "<pre>\n# hidden\n</pre>"),
    *("| a | b |\n| --- | :-: |\n| c | d |", "| a | b\n--|--\nc\n---", "| a | b |\n| --- |"),
]
# No marker is indented: that gives lines indented less than their item, where markdown-it-py departs from CommonMark.
MARKERS = ["> ", "- ", "* ", "+   ", "1. ", "10) "]


def generated(chance, depth=0):
    """Blocks, quotes and list items inside each other, with and without blank lines between them."""
    lines = []
    for _ in range(chance.randint(1, 4)):
        if depth < 4 and chance.random() < 0.4:
            marker = chance.choice(MARKERS)
            first, *others = generated(chance, depth + 1)
            lines.append(marker + first)
            lines += [(marker if marker == "> " else " " * len(marker)) + line for line in others]
        else:
            lines += chance.choice(BLOCKS).format(chance.choice(TITLES)).split("\n")
        if chance.random() < 0.6:
            lines.append("")
    return lines


@pytest.mark.parametrize("seed", range(10))
def test_the_structure_is_that_of_a_conforming_parser(seed):
    chance = random.Random(seed)
    for _ in range(100):
        text = chance.choice(["\n", "\r\n"]).join(generated(chance))
        assert found(text) == expected(text), text


@pytest.mark.parametrize("title", TITLES)
def test_inline_markup_is_shown_as_by_a_conforming_parser(title):
    assert [(0, 1, plain(title))] == expected(f"# {title}")["headings"]


def titles(text):
    return [heading.text for heading in Layout(text).headings]


def test_a_line_indented_by_four_continues_a_paragraph_even_outside_its_item():
    assert titles("10)  text\n    - # more text\n\n - # Heading") == ["Heading"]


def test_markdown_is_read_inside_tags():
    text = "<CodeGroup>\n  ```py\n  a = 1\n\n  # comment\n  ```\n</CodeGroup>\n# After"
    assert titles(text) == ["After"]


def test_an_indented_fence_ends_with_its_indentation():
    text = '=== "Tab"\n\n    ```py\n    a = 1\n# After'
    layout = Layout(text)
    assert [text[start:end] for start, end in layout.fences] == ["    ```py\n    a = 1"]
    assert titles(text) == ["After"]


def test_a_heading_in_a_quote_is_no_title():
    assert Layout("> # Warning\n> Old.\n\n# Guide").title() == "Guide"


def test_links_in_code_are_not_links():
    text = "`f[0](x)` [`a`](/a 'A') \\`[b](/b?c=1&amp;d=2)`\n\n- ```\n  g[1](y)\n- [c](/c)"
    anchors = Layout(text).anchors("https://example.org", Deadline(60))
    assert [(url.removeprefix("https://example.org"), label) for url, label in anchors] == [
        ("/a", "a"),
        ("/b?c=1&d=2", "b"),
        ("/c", "c"),
    ]


def test_marks_and_addresses_are_not_words():
    assert count_words("# One\n\n- [two three](https://example.org/a-b 'title')\n\n| four |\n| --- |") == 4


def test_nesting_past_the_limit_is_text():
    assert titles("> " * 100_000 + "# deep\n\n" + "- " * 30 + "# shallow") == ["shallow"]


def test_reading_stops_at_the_deadline():
    with pytest.raises(DaedraError, match="time"):
        Layout("- item\n" * 10, deadline=Deadline(0))
