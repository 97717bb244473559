"""Text as the page shows it: clipped, struck out, spaced, numbered in the margin or written downwards."""

import pytest

from tests.formats.pdf.test_pdf_tables import PROSE, rule, table_rows
from tests.support.pdf import lines, markdown, text

PARAGRAPH = " ".join(PROSE)


def shown(array, setup=""):
    return f"BT /Plain 10 Tf {setup} 72 500 Td [{array}] TJ ET\n".encode()


def test_text_outside_the_box_is_dropped():
    page = text("Inside") + text("Other half", x=400) + text("Proof 3", y=20)
    assert markdown(page, page_entries=b"/CropBox [0 0 306 700]") == "Inside"


def test_a_line_that_runs_off_the_page_is_kept_whole():
    page = b"BT /Plain 10 Tf 590 500 Td (A long) Tj ( line) Tj ET"
    assert markdown(page) == "A long line"


@pytest.mark.parametrize(
    ("drawn", "expected"),
    [
        (rule(106, 197, 130, 197), "Due in ~~thirty~~ sixty days."),
        (rule(106, 201.5, 130, 201.5), "Due in thirty sixty days."),
        (rule(20, 197, 500, 197), "Due in thirty sixty days."),
    ],
    ids=["struck", "underlined", "on a chart's grid"],
)
def test_struck_text(drawn, expected):
    assert markdown(text("Due in thirty sixty days.") + drawn) == expected


@pytest.mark.parametrize(
    "page",
    [
        shown(" -250 ".join(f"({letter})" for letter in "ANNUAL REPORT")),
        shown(
            " -250 ".join(f"({letter})" for letter in "ANNUAL") + " -550 " + " -250 ".join(map("({})".format, "REPORT"))
        ),
        shown("(AN) 10 (NUAL REPOR) 20 (T)", "3 Tc"),
    ],
)
def test_letter_spacing(page):
    assert markdown(page) == "ANNUAL REPORT"


def test_an_alphabet_is_not_a_word():
    assert markdown(shown(" -330 ".join(f"({letter})" for letter in "abcdef"))) == "a b c d e f"


def test_the_spaces_of_a_tight_line():
    assert markdown(shown("(Rain) -110 (on) -110 (the) -110 (ro) 20 (of)")) == "Rain on the roof"


def test_wide_kerning_is_no_space():
    assert markdown(shown("(Rain on the ro) -80 (of of the sto) -80 (re)")) == "Rain on the roof of the store"


@pytest.mark.parametrize("x", [40, 300])
def test_line_numbers_are_dropped(x):
    numbers = lines([str(number) for number in range(11, 19)], x)
    assert markdown(lines(PROSE) + numbers) == PARAGRAPH


def test_the_numbers_of_rows_stay():
    names = ["The northern shelf by the old sluice", "The southern shelf by the new sluice"] * 3
    page = b"".join(text(str(n), 40, 200 + 12 * n) + text(name, 72, 200 + 12 * n) for n, name in enumerate(names, 1))
    assert [row[0] for row in table_rows(markdown(page))] == list("123456")


def test_vertical_writing_by_position():
    columns = ["海の水を浅い池に", "引き入れて乾かす"]
    page = b"".join(
        text(character, 400 - 16 * column, 200 + 10 * row, font="Any")
        for column, characters in enumerate(columns)
        for row, character in enumerate(characters)
    )
    assert "".join(markdown(page).split()) == "".join(columns)


def test_a_wrapped_heading_is_one():
    page = lines(["Salt Works of the", "North Coast"], y=150, size=16) + lines([PARAGRAPH[:100]] * 6)
    assert markdown(page).startswith("# Salt Works of the North Coast\n\n")


def test_a_narrow_gutter_still_separates_columns():
    left = [f"left line number {number} of eight" for number in range(8)]
    right = [f"right line number {number} of eight" for number in range(8)]
    content = markdown(lines(left, 72) + lines(right, 186))
    assert content.index(left[-1]) < content.index(right[0])
