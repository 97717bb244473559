import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from daedra.errors import InvalidInputError
from daedra.excerpts.view import View, narrow
from daedra.models.page import Heading
from tests.support.extracting import markdown_page, read

PIECES = [
    "\n",
    "\n\n",
    "\r\n",
    "\r",
    "# Title\n",
    "```\n",
    "| a | b |\n",
    "- item\n",
    "  ",
    "word. ",
    "e\u0301",
    "===\n",
]
CODE = "```py\none = 1\n\n# two\ntwo = 2\n```\n\n"


def parts(page, max_length):
    found, start = [], 0
    while start is not None:
        piece = narrow(page, View(start_index=start, max_length=max_length))
        found.append(piece.content)
        assert (piece.part.start_index, piece.part.total_length) == (start, len(page.content))
        start = piece.part.next_index
    return found


@settings(max_examples=200)
@given(
    st.lists(st.sampled_from(PIECES), max_size=40), st.integers(1, 60), st.sampled_from(["text/markdown", "text/csv"])
)
def test_parts_are_never_empty_or_too_long_and_join_to_the_whole(pieces, max_length, content_type):
    text = "".join(pieces) + "end"
    found = parts(read(text, content_type), max_length)
    assert "".join(found) == text
    assert all(0 < len(part) <= max_length for part in found)


@pytest.mark.parametrize(
    ("expected", "max_length"),
    [
        (["Intro.\n\n", CODE, "The end, at last."], 36),
        (["Some first words.\n\n", "## Next\n\nIts own text."], 30),
        (["Some first words.\n\n", "Then run:\n\n`make all`"], 32),
        (["Some first words.\n\nThen run:\n\n", "`make all tests docs check`"], 32),
        (["# Top\n\n## Sub\n\nOne sentence. ", "And then another one."], 38),
        (["Short.\n\n", "| a |\n| - |\n| 1 |\n| 2 |\n"], 26),
        (["Hi.\n\n| a |\n| - |\n| 1 |\n", "| 2 |\n| 3 |\n| 4 |\n"], 25),
        (["- one\n  - a\n", "- two\n  - b\n"], 20),
        (["```\nline one\n", "line two\n```"], 16),
        (["One sentence here. ", "And another one."], 28),
        (["one\r\n\r\n", "two\r\nsix"], 12),
        (["abc", "e\u0301f"], 4),
    ],
)
def test_cuts_fall_at_the_largest_break_that_helps(expected, max_length):
    assert parts(markdown_page("".join(expected)), max_length) == expected


def outline(text, content_type="text/markdown", start_index=0):
    return narrow(read(text, content_type), View(start_index=start_index)).part.outline


def test_the_outline_has_headings_but_no_comments():
    text = f"---\nk: v\n# no\n---\nTop\n===\n\n{CODE}- ~~~\n  # code\n  ~~~\n\n---\n\n## [C#](c) `a_b` ##\n#tag\n"
    assert outline(text) == (Heading(1, "Top", text.index("Top")), Heading(2, "C# a_b", text.index("## [")))


def test_a_longer_fence_holds_a_shorter_one():
    assert [each.text for each in outline("````md\n```\n# no\n```\n````\n# yes")] == ["yes"]


def test_other_formats_have_no_outline():
    assert outline("# comment\nx = 1\n", "text/x-python") == ()


def test_a_long_outline_keeps_the_highest_headings_and_those_ahead():
    text = "# Top\n" + "".join(f"## {number} {'x' * 100}\n### Deep\n" for number in range(200))
    headings = outline(text, start_index=text.index("## 100 "))
    assert [each.text.split()[0] for each in headings] == ["Top", *map(str, range(100, 139))]
    assert max(len(each.text) for each in headings) == 80


def test_a_start_past_the_end_gives_the_length():
    with pytest.raises(InvalidInputError, match="has 4 characters"):
        narrow(markdown_page("text"), View(start_index=4))
