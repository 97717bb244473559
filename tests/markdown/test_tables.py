import pytest
from hypothesis import given
from hypothesis import strategies as st

from daedra.markdown import Cell, CellSpan, Table, with_evident_head


def table_of(*rows, head_rows=None):
    """A cell is its text, or a tuple of its text, its width and its height."""
    return Table.from_cells([[Cell(*c) if isinstance(c, tuple) else Cell(c) for c in row] for row in rows], head_rows)


def test_cells_hold_pipes_and_line_breaks():
    assert Table([["a"], ["b|c", "d\r\ne"]]).to_markdown() == "| a | |\n| --- | --- |\n| b\\|c | d<br>e |"


def test_a_table_without_a_head_gets_an_empty_one():
    assert Table([["a", "b"]], head_rows=0).to_markdown() == "| | |\n| --- | --- |\n| a | b |"


def test_spans_repeat_short_text_only():
    long = "x" * 200
    table = table_of([("all", 3)], [("a", 1, 2), (long, 2)], ["b", "c"])
    assert table.filled_rows() == [["all"], ["a", long, ""], ["a", "b", "c"]]


def test_rows_and_columns_without_text_are_left_out():
    table = table_of(["", "", ""], ["a", "", "b"], ["", "", ""], ["c", "", "d"])
    assert table.to_markdown() == "| a | b |\n| --- | --- |\n| c | d |"


def test_a_title_above_the_head_is_a_paragraph():
    table = Table([["Tides", ""], ["Day", "High"], ["Mon", "4"]], [CellSpan(range(1), range(2))], head_rows=2)
    assert table.to_markdown() == "Tides\n\n| Day | High |\n| --- | --- |\n| Mon | 4 |"


DAY, LEVEL, DATA = ("Day", 1, 2), ("Level", 2), ["Mon", "4.6", "0.5"]
HEADS = {
    "a tall cell beside a divided one": (2, [DAY, LEVEL], ["a.m.", "p.m."], ["Mon", "calm", "rough"]),
    "numbers as lower headings": (2, [DAY, LEVEL], ["1", "2"], DATA),
    "an empty corner": (2, ["", LEVEL], ["Day", "High", "Low"], DATA),
    "an empty cell below a heading": (2, ["Day", LEVEL], ["", "2023", "2024"], DATA),
    "units": (2, [DAY, "High", "Low"], ["m", "m"], DATA),
    "bold": (2, ["", ("**Sea**", 2)], ["**Day**", "**a.m.**", "**p.m.**"], ["Mon", "calm", "rough"]),
    "three rows": (3, [("Day", 1, 3), ("Level", 3)], [("High", 2), ("Low", 1, 2)], ["a.m.", "p.m."], [*DATA, "1"]),
    "a title and two rows": (3, [("Tides", 3)], [DAY, LEVEL], ["High", "Low"], DATA),
    "a title and a bold row": (2, [("Tides", 3)], ["**Day**", "**High**", "**Low**"], DATA),
    "a title and data": (1, [("Tides", 3)], DATA, DATA),
    "one heading for two columns": (1, [("Name", 2), "Age"], ["Ann", "Lee", "unknown"], ["Bo", "Ek", "40"]),
    "a wide heading above amounts": (1, ["", LEVEL], DATA, DATA),
    "wide headings above words": (
        1,
        [("Name", 2), ("Home", 2)],
        ["Ann", "Lee", "Oslo", "NO"],
        ["Bo", "Ek", "Lund", "SE"],
    ),
    "a shared first cell": (1, [("Fruit", 1, 2), "apple"], ["pear"], ["Nut", "hazel"]),
    "a form with a photo": (1, [("Photo", 1, 3), ("Ann Lee", 2)], ["Born", "1990"], ["Town", "Oslo"]),
    "no row left for data": (1, [DAY, LEVEL], ["High", "Low"]),
}


@pytest.mark.parametrize("name", HEADS)
def test_the_head_is_extended_only_where_that_is_evident(name):
    count, *rows = HEADS[name]
    assert with_evident_head(table_of(*rows)).head_rows == count


@pytest.mark.parametrize(("marked", "height"), [(3, 3), (19, 20)])
def test_a_mark_on_most_rows_does_not_put_the_data_into_the_head(marked, height):
    assert with_evident_head(Table([DATA] * height, head_rows=marked)).head_rows == 1


@given(
    st.lists(st.lists(st.tuples(st.booleans(), st.integers(0, 4), st.integers(0, 4)), max_size=5), max_size=8),
    st.none() | st.integers(0, 9),
)
def test_no_spans_lose_a_cell(shape, head_rows):
    rows = [
        [Cell(f"r{row}c{column}" * has_text, *span) for column, (has_text, *span) in enumerate(cells)]
        for row, cells in enumerate(shape)
    ]
    written = with_evident_head(Table.from_cells(rows, head_rows)).to_markdown()
    assert all(cell.text in written for row in rows for cell in row)


@pytest.mark.parametrize(
    "rows",
    [
        [[Cell("a", 10**6, 10**6), Cell("b")]] * 1000,
        [[Cell("a")] * 1000, *[[Cell("b")]] * 1000],
        [[*[Cell("a")] * 1000, Cell("c", 1, 1000)], *[[Cell("b")]] * 1000],
    ],
    ids=["huge spans", "one wide row", "a tall cell far to the right"],
)
def test_a_table_grows_with_its_cells_only(rows):
    assert len(Table.from_cells(rows).to_markdown()) < 200 * 2000
