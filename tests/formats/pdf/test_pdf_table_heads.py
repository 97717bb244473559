"""Each column of a table stands under its own headings."""

import pytest

from tests.formats.pdf.test_pdf_tables import PROSE, cells, grid, rule, table_rows
from tests.support.pdf import lines, markdown, text

#: Each character of this font is five points wide.
FONT = "Any"
CENTRES = [200, 250, 300, 350, 400, 450]
BODY = [["North", "11", "12", "13", "14", "15", "16"], ["South", "21", "22", "23", "24", "25", "26"]]
LOWER = ["Pond", "Wet", "Dry", "All", "Wet", "Dry", "All"]


def centred(value, centre, y):
    return text(value, centre - 2.5 * len(value), y, font=FONT)


def row(values, y):
    label, *others = values
    return text(label, 74, y, font=FONT) + b"".join(map(centred, others, CENTRES, [y] * len(others)))


def body(y):
    return row(BODY[0], y) + row(BODY[1], y + 14)


@pytest.mark.parametrize("rules", [b"", b"".join(rule(72, y, 480, y) for y in (188, 218, 250))])
def test_a_heading_over_the_middle_one_of_three_columns_spans_all_three(rules):
    page = rules + centred("Coarse", 250, 200) + centred("Fine", 400, 200) + row(LOWER, 213) + body(230)
    assert table_rows(markdown(page)) == [["Pond", *["Coarse"] * 3, *["Fine"] * 3], LOWER, *BODY]


def test_a_rule_below_a_heading_shows_its_columns():
    rules = b"".join(rule(72, y, 480, y) for y in (188, 220, 250)) + rule(230, 204, 320, 204) + rule(330, 204, 470, 204)
    page = rules + text("Coarse", 232, 200) + text("Fine", 332, 200) + row(LOWER, 215) + body(232)
    assert table_rows(markdown(page))[0] == ["Pond", "Wet", "Coarse", "Coarse", "Fine", "Fine", "Fine"]


def test_a_wrapped_heading_spans_nothing():
    page = text("Pond", 74, 212, font=FONT) + centred("Wet", 200, 212) + centred("Dry", 250, 200)
    page += centred("salt", 250, 212) + b"".join(map(centred, ["A", "B", "C", "D"], CENTRES[2:], [212] * 4))
    assert table_rows(markdown(page + body(228))) == [["Pond", "Wet", "Dry salt", "A", "B", "C", "D"], *BODY]


def test_a_title_above_a_table_is_no_heading():
    content = markdown(centred("Harvest", 266, 198) + row(LOWER, 213) + body(230))
    assert table_rows(content) == [LOWER, *BODY]


def test_vertical_rules_that_start_within_the_head_part_its_levels():
    rules = grid([72, 175, 325, 475], [188, 218, 234, 250]) + b"".join(
        rule(x, 203, x, 250) for x in (225, 275, 375, 425)
    )
    page = rules + centred("Coarse", 250, 200) + centred("Fine", 400, 200) + row(LOWER, 213) + body(230)
    assert [found[1:] for found in table_rows(markdown(page))[:2]] == [[*["Coarse"] * 3, *["Fine"] * 3], LOWER[1:]]


def test_every_level_of_the_head_is_repeated_on_the_next_page():
    first = centred("Coarse", 250, 640) + centred("Fine", 400, 640) + row(LOWER, 653) + body(670)
    more = [["East", "31", "32", "33", "34", "35", "36"], ["West", "41", "42", "43", "44", "45", "46"]]
    found = table_rows(markdown(first, row(more[0], 200) + row(more[1], 214)))
    assert found[4:] == [*found[:2], *more]


@pytest.mark.parametrize("rules", [b"", grid([72, 150, 200, 250], [140, 204, 220, 236])])
@pytest.mark.parametrize(("direction", "start"), [("0 1 -1 0", 200), ("0 -1 1 0", 160)])
def test_turned_headings_stay_over_their_columns(rules, direction, start):
    turned = text("Harvest", 175, start, direction=direction) + text("Surplus", 225, start, direction=direction)
    rows = [["North", "12", "5"], ["South", "3", "7"]]
    page = lines(PROSE[:2], y=100) + rules + text("Pond", 74, 200) + turned + cells(rows, [72, 168, 218], [216, 232])
    assert table_rows(markdown(page)) == [["Pond", "Harvest", "Surplus"], *rows]


def test_the_turned_scale_of_an_axis_is_not_fused_into_a_heading():
    scale = b"".join(text(f"0.{n}", 175, 190 - 15 * n, direction="0 1 -1 0") for n in (0, 2, 4))
    rows = [["North", "12", "5"], ["South", "3", "7"]]
    found = markdown(scale + cells(rows, [72, 150, 195], [216, 232]))
    assert sorted(word for word in found.split() if "0." in word) == ["0.0", "0.2", "0.4"]
    assert table_rows(found) == rows


def test_the_turned_label_of_an_axis_is_no_heading():
    rows = [["Pond", "Wet", "Dry"], ["North", "12", "5"], ["South", "3", "7"]]
    page = text("Tonnes", 60, 190, direction="0 1 -1 0") + cells(rows, [72, 168, 218], [216, 232, 248])
    assert table_rows(markdown(page)) == rows


def test_a_heading_that_is_wider_than_its_column():
    page = text("Variable", 72, 200, font="Bold") + text("Meaning", 130, 200, font="Bold")
    rows = [["a", "The first pond"], ["b", "The second pond"], ["c", "The third pond"]]
    rules = b"".join(rule(70, y, 260, y) for y in (188, 205, 250))
    assert table_rows(markdown(rules + page + cells(rows, [70, 96], [216, 230, 244]))) == [
        ["Variable", "Meaning"],
        *rows,
    ]


def test_headings_that_overlap_in_a_staircase_lose_no_word():
    rules = rule(80, 155, 485, 155) + rule(80, 305, 485, 305) + rule(95, 200, 95, 305) + rule(275, 155, 275, 305)
    places = {"w3x": (85, 224), "w10x": (220, 224), "w18x": (265, 252), "w19x": (355, 322), "w22x": (310, 280)}
    places["w25x"] = (85, 322)
    found = markdown(rules + b"".join(text(word, *place) for word, place in places.items()))
    assert [word for word in places if word not in found] == []
