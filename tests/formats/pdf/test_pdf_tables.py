"""Tables from rules, fills, tags and alignment, and what must not become one."""

import random
import re
from itertools import chain

import pytest

from daedra.runtime.deadline import Deadline
from tests.support.pdf import HEIGHT, lines, markdown, pdf, read, text

PROSE = [
    "The salt works stand on a flat shelf of",
    "clay behind the sea wall, and they have",
    "been worked by the same families for",
    "three generations. Sea water is let in",
    "on the spring tides and led through a",
    "chain of shallow ponds, where the wind",
    "and the sun dry it, until the crystals",
    "can be raked to the edge of the last.",
]


def rule(x1, y1, x2, y2):
    return f"{x1} {HEIGHT - y1} m {x2} {HEIGHT - y2} l S\n".encode()


def thin_rectangle(x1, y1, x2, y2):
    return f"{x1} {HEIGHT - y2} {x2 - x1 + 0.5} {y2 - y1 + 0.5} re f\n".encode()


def fill(x1, y1, x2, y2):
    return f"q 0.8 g {x1} {HEIGHT - y2} {x2 - x1} {y2 - y1} re f Q\n".encode()


def grid(xs, ys, draw=rule):
    return b"".join([draw(xs[0], y, xs[-1], y) for y in ys] + [draw(x, ys[0], x, ys[-1]) for x in xs])


def cells(rows, xs, baselines, **style):
    """A cell is a string, or the list of its lines."""
    return b"".join(
        lines([cell] if isinstance(cell, str) else cell, x + 2, y, **style)
        for row, y in zip(rows, baselines, strict=True)
        for cell, x in zip(row, xs, strict=False)
        if cell
    )


def table_rows(content):
    rows = [line for line in content.splitlines() if line.startswith("|") and "---" not in line]
    return [[cell.strip() for cell in row.split("|")[1:-1]] for row in rows]


WRAPPED = [["Pond", "State"], [["North", "Shelf"], ["Mended in", "May"]], ["South", ""], ["East", "Dry"]]
UNWRAPPED = [["Pond", "State"], ["North Shelf", "Mended in May"], ["South", ""], ["East", "Dry"]]
XS, YS, BASELINES = [72, 160, 260], [200, 212, 236, 248, 260], [209, 221, 245, 257]


@pytest.mark.parametrize("draw", [rule, thin_rectangle])
@pytest.mark.parametrize("turn", [b"", b"0 1 -1 0 700 0 cm\n"])
def test_rules_tell_rows_from_wrapped_lines(draw, turn):
    assert table_rows(markdown(turn + grid(XS, YS, draw) + cells(WRAPPED, XS, BASELINES))) == UNWRAPPED


def test_horizontal_rules_are_enough():
    rules = b"".join(rule(72, y, 260, y) for y in YS)
    assert table_rows(markdown(rules + cells(WRAPPED, XS, BASELINES))) == UNWRAPPED


def test_stripes_are_enough():
    stripes = fill(72, 200, 260, 212) + fill(72, 236, 260, 248)
    assert table_rows(markdown(stripes + cells(WRAPPED, XS, BASELINES))) == UNWRAPPED


def test_rows_without_rules_between_them():
    rows = [["Pond", "Tonnes"], ["North", "12"], ["South", "3"], ["East", "5"]]
    assert table_rows(markdown(grid(XS, [200, 212, 250]) + cells(rows, XS, [209, 222, 234, 246]))) == rows


def test_merged_cells_are_repeated_and_empty_ones_are_not():
    rules = grid([72, 140, 260], [200, 228, 242, 256]) + rule(140, 214, 260, 214) + rule(200, 214, 200, 256)
    head = text("Pond", 74, 217) + text("Harvest", 182, 210) + text("Coarse", 142, 224) + text("Fine", 202, 224)
    body = cells([["North", "12", ""], ["South", "", "3"]], [72, 140, 200], [238, 252])
    assert table_rows(markdown(rules + head + body)) == [
        ["Pond", "Harvest", "Harvest"],
        ["Pond", "Coarse", "Fine"],
        ["North", "12", ""],
        ["South", "", "3"],
    ]


def test_a_rule_separates_cells_that_nearly_touch():
    xs, rows = [72, 105, 150], [["Harbor", "Tonnes"], ["Harbor", "12"]]
    assert table_rows(markdown(grid(xs, [200, 214, 228]) + cells(rows, xs, [210, 224]))) == rows


def test_alignment_separates_cells_that_nearly_touch():
    rows = [["Pond", "State"], ["Northern", "Mended"], ["East", "Dry"]]
    assert table_rows(markdown(cells(rows, [72, 116], [210, 224, 238]))) == rows


def test_a_table_keeps_its_place_in_a_column():
    left = lines(PROSE, 72, 90) + grid(XS, YS) + cells(WRAPPED, XS, BASELINES)
    content = markdown(left + lines(["Right " + line for line in PROSE * 2], 320, 90))
    assert table_rows(content) == UNWRAPPED
    assert content.index("of the last.") < content.index("| Pond") < content.index("Right")


@pytest.mark.parametrize("repeats_head", [False, True])
def test_a_table_that_runs_on_has_its_head_on_each_page(repeats_head):
    head, first, second, third = ["Pond", "Tonnes"], ["North", "12"], ["South", "3"], ["East", "5"]
    rest = [head, second, third] if repeats_head else [second, third]
    pages = [
        grid(XS, range(top, top + 14 * len(rows) + 1, 14)) + cells(rows, XS, range(top + 10, top + 14 * len(rows), 14))
        for rows, top in (([head, first], 500), (rest, 200))
    ]
    assert table_rows(markdown(*pages)) == [head, first, head, second, third]


@pytest.mark.parametrize("last_cell_is_tagged_second", [False, True])
@pytest.mark.parametrize("last_row_is_drawn_first", [False, True])
def test_tags_give_the_cells(last_row_is_drawn_first, last_cell_is_tagged_second):
    """The rows are as close as the lines of a cell, and the empty cell has no tag."""
    rows = [[["Pond"], ["Crew"], ["State"]], [["North", "Shelf"], ["Ann", "Bo"], ["Dry"]], [["South"], [], ["Wet"]]]
    content, elements, parents = b"", {}, []
    # The helper numbers its objects in order, and these come after the three simple and three composite fonts.
    table, first_row, first_cell = 7, 8, 11
    elements["Table"] = b"<< /S /Table >>"
    cell_elements = {}
    for index, (row, y) in enumerate(zip(rows, [200, 212, 236], strict=True)):
        kids = []
        for cell, x in zip(row, [72, 160, 260], strict=True):
            if cell:
                drawn = b"/P <</MCID %d>> BDC %s EMC\n" % (len(parents), lines(cell, x, y))
                content = drawn + content if last_row_is_drawn_first and index == 2 else content + drawn
                cell_elements[f"Cell{len(parents)}"] = b"<< /S /TD /P %d 0 R >>" % (first_row + index)
                parents.append(b"%d 0 R" % (first_cell + len(parents)))
                kids.append(parents[-1])
        if last_cell_is_tagged_second and index == 0:
            kids.insert(1, kids.pop())
        elements[f"Row{index}"] = b"<< /S /TR /P %d 0 R /K [%s] >>" % (table, b" ".join(kids))
    tree = b"/StructTreeRoot << /ParentTree << /Nums [0 [%s]] >> >>" % b" ".join(parents)
    parts = {"fonts": elements | cell_elements, "catalog": tree}
    expected = [[" ".join(cell) for cell in row] for row in rows]
    assert table_rows(markdown(content, page_entries=b"/StructParents 0", **parts)) == expected


def test_contents_are_lines():
    rows = [["Introduction", "iv"], ["The salt works", "3"], ["The harvest", "11"]]
    assert markdown(cells(rows, [72, 400], [200, 214, 228])) == "Introduction iv\n\nThe salt works 3\n\nThe harvest 11"


def test_rising_numbers_under_a_head_are_a_table():
    rows = [["Name of the pond", "Tonnes"], ["Northern shelf", "3"], ["Southern shelf", "11"]]
    assert table_rows(markdown(cells(rows, [72, 400], [200, 214, 228]))) == rows


LOOKALIKES = {
    "chart": cells([["30", "", "28"], ["20", "17", ""], ["10", "", "", "9"]], [72, 120, 170, 220], [200, 220, 240])
    + b"".join(fill(x, top, x + 20, 260) for x, top in [(120, 224), (170, 204), (220, 244)]),
    "footnotes": cells([["7", PROSE[:3]], ["8", PROSE[3:5]], ["9", PROSE[5:]]], [72, 100], [200, 236, 260]),
    "equations": cells([["a = b + c", "(1)"], ["d = 2a", "(2)"], ["e = d - c", "(3)"]], [200, 400], [200, 216, 232]),
    "framed prose": grid([70, 300, 530], [188, 300]) + lines(PROSE, 74) + lines(PROSE, 304),
    "prose between a header's rule and a footer's": rule(72, 188, 500, 188)
    + rule(72, 300, 500, 300)
    + lines(PROSE, 72)
    + lines(PROSE, 304),
    "justified text": cells([["salt", "crystals", "are", "raked"]], [72, 102, 152, 183], [200])
    + cells([["from", "shallow", "clay", "ponds"]], [72, 105, 156, 181], [212])
    + cells([["at", "summer's", "very", "end"]], [72, 92, 160, 190], [224]),
    "boxed note": grid([70, 300], [188, 300]) + lines(PROSE, 74),
}


@pytest.mark.parametrize("name", LOOKALIKES)
def test_no_false_table(name):
    content = markdown(LOOKALIKES[name])
    assert content
    assert table_rows(content) == []


@pytest.mark.parametrize("seed", range(40))
def test_no_drawing_loses_a_word(seed):
    chance = random.Random(seed)
    xs, ys = (sorted(chance.sample(range(80, 500, 15), 6)) for _ in range(2))
    drawn = [rule(chance.choice(xs[:2]), y, chance.choice(xs[-2:]), y) for y in ys]
    drawn += [rule(x, chance.choice(ys[:3]), x, chance.choice(ys[3:])) for x in xs if chance.random() < 0.7]
    drawn += [fill(xs[0], ys[1], chance.choice(xs[1:]), ys[2])]
    places = chance.sample([(x, y) for x in range(85, 480, 45) for y in range(210, 480, 14)], 60)
    words = [f"w{index}x" for index in range(len(places))]
    content = markdown(b"".join(drawn + [text(word, x, y) for word, (x, y) in zip(words, places, strict=True)]))
    assert [word for word in words if word not in content] == []


def test_a_dense_drawing_does_not_hide_the_text():
    hatching = b"".join(rule(x / 10, 300, x / 10 + 5, 300 + x % 97) for x in range(30_000))
    assert read(pdf(hatching + text("Map of the ponds")), deadline=Deadline(600)).content == "Map of the ponds"


@pytest.mark.parametrize(
    "row",
    [
        b"(%s" + b" " * 12 + b"%s) Tj",
        b"(%s) Tj " + b"( ) Tj " * 12 + b"(%s) Tj",
        b"30 Tw (%s %s) Tj",
        b"30 Tw [(%s )(%s)] TJ",
    ],
)
def test_spaces_between_cells_are_not_ink(row):
    values = [(b"1400", b"1200"), (b"3100", b"4500"), (b"2700", b"8800")]
    page = b"".join(
        b"q BT /Plain 10 Tf 72 %d Td %s ET Q\n" % (600 - 14 * index, row % pair) for index, pair in enumerate(values)
    )
    assert table_rows(markdown(page)) == [["1400", "1200"], ["3100", "4500"], ["2700", "8800"]]


def test_numbers_that_are_one_space_apart_part_where_other_rows_do():
    rows = cells([["Pond", "Wet", "Dry"], ["North", "12", "5"]], [72, 170, 205], [200, 214])
    page = rows + cells([["South", "1,180.5 2,218.4"]], [72, 170], [228])
    assert table_rows(markdown(page))[2] == ["South", "1,180.5", "2,218.4"]


def test_a_typed_table_with_dot_leaders():
    typed = ["Pond          Wet    Dry", "-" * 24, "North ..... 1,200    900", "South .....    34     12"]
    assert table_rows(markdown(lines([*typed, "East ......     5      7"], font="Mono"))) == [
        ["Pond", "Wet", "Dry"],
        ["North", "1,200", "900"],
        ["South", "34", "12"],
        ["East", "5", "7"],
    ]


def test_a_program_s_output_among_prose_stays_code():
    output = lines(["a    1.5    2", "b    2.5    3", "c    3.5    4"], y=320, font="Mono")
    assert "```\na    1.5    2\n" in markdown(lines(PROSE) + output)


def test_numbers_that_cannot_be_parted_are_shown_as_laid_out():
    rows = [["Pond", "Wet Dry"], ["North", "12.5 30.25"], ["South", "113.5 7.5"]]
    assert markdown(cells(rows, [72, 170], [200, 214, 228])).split() == ["```", *" ".join(chain(*rows)).split(), "```"]


def test_contents_whose_titles_are_years_are_no_table():
    rows = [[f"9.{index}", f"{2000 + index} {'. ' * 20}", "34"] for index in range(1, 5)]
    assert table_rows(markdown(cells(rows, [72, 110, 300], [200, 214, 228, 242]))) == []


def test_signs_and_brackets_in_a_right_to_left_table():
    drawn = [["חווט", "יוניש", "הכירב"], [")3.1–2.3(", "12.5-", "תינופצ"], ["(4–5)", "7.25", "תימורד"]]
    assert table_rows(markdown(cells(drawn, [72, 160, 260], [200, 214, 228], font="Any")))[1:] == [
        ["צפונית", "-12.5", "(2.3–3.1)"],
        ["דרומית", "7.25", "(4–5)"],
    ]


def word_by_word(rows, y=200):
    """As TeX draws a listing: its spaces are gaps."""
    return b"".join(
        text(word[0], 72 + 6 * word.start(), y + 12 * index, font="Mono")
        for index, row in enumerate(rows)
        for word in re.finditer(r"\S+", row)
    )


def test_a_program_s_output_that_fills_the_page_stays_code():
    output = [
        "## Mean depth of each pond",
        "##          May   June",
        *(f"## pond{n}   1.{n}5   2.{n}5" for n in range(5)),
    ]
    assert markdown(word_by_word(output)) == "\n".join(["```", *output, "```"])


def test_a_sentence_with_wide_spaces_is_no_row_of_the_listing_above_it():
    output = ["north       0.25", "south       0.75"]
    sentence = text("These are", 72, 230) + text("the depths.", 144, 230)
    assert markdown(word_by_word(output) + sentence) == "\n".join(["```", *output, "```", "", "These are the depths."])


def test_the_spaces_in_code_make_no_columns():
    calls = [f"{' ' * 12}dry(pan = {name}, fast)" for name in ("aa", "bb", "cc", "dd")]
    content = markdown(
        cells([["North"], ["South"], ["East"], ["West"]], [70], [200, 212, 224, 236]) + word_by_word(calls)
    )
    assert table_rows(content)[1] == ["South", "`dry(pan = bb, fast)`"]


def test_rows_in_lower_case_between_two_rules_stay_apart():
    rows = [["Pan", "State"], ["north", "dry"], ["south", "wet"], ["east", "full"], ["west", "empty"], ["old", "shut"]]
    rules = b"".join(rule(72, y, 240, y) for y in (188, 204, 232, 260, 276))
    assert table_rows(markdown(rules + cells(rows, [72, 160], [200, 215, 227, 243, 255, 271]))) == rows
