"""Where a table and each of its rows start and end, also across a page break."""

import pytest

from tests.formats.pdf.test_pdf_tables import PROSE, cells, fill, grid, rule, table_rows
from tests.support.pdf import lines, markdown, text

XS = [72, 160, 360]
HEAD = ["Pond", "State", "Keeper"]
COLUMNS = [*XS, 440]


def head(y):
    return cells([HEAD], XS, [y], font="Bold")


def ruled(top, *, with_top_rule=False):
    ys = [top + 16, top + 32, top + 48] + ([top] if with_top_rule else [])
    body = cells([["North", "Dry", "Ada"], ["South", "Wet", "Ben"]], XS, [top + 28, top + 44])
    return b"".join(rule(72, y, 440, y) for y in ys) + head(top + 12) + body


RULED = [HEAD, ["North", "Dry", "Ada"], ["South", "Wet", "Ben"]]


@pytest.mark.parametrize("with_top_rule", [False, True])
def test_a_heading_between_two_tables_is_in_neither(with_top_rule):
    heading = text("Winter", 72, 270, size=13, font="Bold")
    content = markdown(ruled(200, with_top_rule=with_top_rule) + heading + ruled(280, with_top_rule=with_top_rule))
    assert "\n# Winter\n" in content
    assert table_rows(content) == RULED + RULED


def test_a_line_of_text_between_two_tables_is_in_neither():
    content = markdown(ruled(200) + text("And in winter:", 72, 266) + ruled(276))
    assert table_rows(content) == RULED + RULED


def test_rows_of_wrapped_cells_between_two_rules():
    rows = [["North", PROSE[:3], "Ada"], ["South", "Wet", "Ben"]]
    more = [["East", PROSE[3:6], "Cho"], ["West", "Dry", "Dee"], ["Low", "Dry", "Eli"]]
    rules = b"".join(rule(72, y, 440, y) for y in (200, 216, 270, 336))
    found = table_rows(markdown(rules + head(212) + cells(rows + more, XS, [228, 264, 282, 318, 330])))
    assert [row[0] for row in found] == ["Pond", "North", "South", "East", "West", "Low"]


def test_a_wrapped_row_below_the_last_stripe():
    rows = [["North", "Dry", "Ada"], ["South", "Wet", "Ben"], ["East", "Dry", "Cho"], ["West", PROSE[:2], "Dee"]]
    stripes = fill(72, 216, 440, 232) + fill(72, 248, 440, 264)
    content = markdown(stripes + head(212) + cells(rows, XS, [228, 244, 260, 276]))
    assert table_rows(content)[-1] == ["West", " ".join(PROSE[:2]), "Dee"]


def test_cells_that_are_set_at_the_bottom_of_their_row():
    wrapped = lines(["Shelf by the", "sea wall"], 74, 232) + text("Wet", 162, 244) + text("Ben", 362, 244)
    page = (
        head(200) + cells([["North", "Dry", "Ada"]], XS, [216]) + wrapped + cells([["East", "Dry", "Cho"]], XS, [260])
    )
    assert table_rows(markdown(page))[2] == ["Shelf by the sea wall", "Wet", "Ben"]


def test_a_first_cell_that_is_centred_beside_two_rows():
    def pair(pond, y):
        return text(pond, 74, y + 8) + cells([["", "Dry", "Ada"], ["", "Wet", "Ben"]], XS, [y, y + 16])

    found = table_rows(markdown(head(200) + pair("North", 216) + pair("South", 248)))
    assert found[1:] == [
        ["North", "Dry", "Ada"],
        ["North", "Wet", "Ben"],
        ["South", "Dry", "Ada"],
        ["South", "Wet", "Ben"],
    ]


def test_a_row_with_only_its_label_does_not_end_the_table():
    rows = [["Name", "Ada"], ["Boat", "Engine"], ["Phone", ""], ["Length", "12"], ["Port", "Hull"]]
    assert table_rows(markdown(cells(rows, XS, range(200, 350, 30)))) == rows


def test_headings_that_are_centred_over_two_columns():
    xs = [72, 160, 200, 260, 300]
    rows = [
        ["Pond", "Wet", "Dry", "Wet", "Dry"],
        ["North", "111", "222", "333", "444"],
        ["South", "555", "6", "7", "8"],
    ]
    years = text("Year 2023", 168, 200) + text("Year 2024", 268, 200)
    found = table_rows(markdown(years + cells(rows, xs, [216, 232, 248])))
    assert found == [["Pond", "Year 2023", "Year 2023", "Year 2024", "Year 2024"], *rows]


def test_an_account_with_subheadings_and_currency_signs():
    rows = [
        ["", "", "2024", "", "2023"],
        ["Assets"],
        ["Cash", "$", "1,200", "$", "900"],
        ["Stock", "", "340", "", "12"],
    ]
    assert table_rows(markdown(cells(rows, [72, 200, 230, 300, 330], [200, 216, 232, 248]))) == [
        ["", "2024", "2023"],
        ["Assets", "", ""],
        ["Cash", "$ 1,200", "$ 900"],
        ["Stock", "340", "12"],
    ]


CUT = grid(COLUMNS, [640, 656, 672, 700]) + head(652)
CUT += cells([["North", "Dry", "Ada"], ["South", PROSE[:2], "Ben"]], XS, [668, 684])
WHOLE = ["South", " ".join(PROSE[:4]), "Ben"]


@pytest.mark.parametrize("repeats_head", [False, True])
def test_a_row_that_crosses_the_page_break_is_one_row(repeats_head):
    rest = grid(COLUMNS, [84, 100, 128, 144]) + head(96) if repeats_head else grid(COLUMNS, [100, 128, 144])
    rest += cells([["", PROSE[2:4], ""], ["East", "Wet", "Cho"]], XS, [112, 140])
    assert table_rows(markdown(CUT, rest))[2:] == [WHOLE, HEAD, ["East", "Wet", "Cho"]]


@pytest.mark.parametrize("repeated_head", [b"", head(96)])
def test_the_end_of_the_last_row_alone_on_the_next_page(repeated_head):
    content = markdown(CUT, repeated_head + lines(PROSE[2:4], 162, 112) + text("That is all.", 72, 150))
    assert table_rows(content)[2:] == [WHOLE]
    assert content.endswith("<!-- page 2 -->\n\nThat is all.")


def test_the_last_row_alone_on_the_next_page():
    content = markdown(CUT, cells([["East", "Wet", "Cho"]], XS, [112]) + text("That is all.", 72, 150))
    assert table_rows(content)[3:] == [HEAD, ["East", "Wet", "Cho"]]


def test_a_row_that_shares_its_first_cell_across_the_page_break_stays_a_row():
    rest = grid(COLUMNS, [100, 116, 132]) + cells([["", "Wet", "Cho"], ["East", "Dry", "Dee"]], XS, [112, 128])
    assert table_rows(markdown(CUT, rest))[3:] == [HEAD, ["", "Wet", "Cho"], ["East", "Dry", "Dee"]]


def test_a_head_alone_at_the_end_of_a_page():
    start = lines(PROSE) + grid(COLUMNS, [680, 696]) + cells([HEAD], XS, [692])
    rest = grid(COLUMNS, [100, 116, 132]) + cells(RULED[1:], XS, [112, 128])
    assert table_rows(markdown(start, rest)) == [HEAD, *RULED]


def test_the_first_entry_of_a_list_of_terms_is_not_repeated_as_its_head():
    terms = [[name, f"Rakes the {name} pond dry."] for name in ["north", "south", "east", "west", "high", "low"]]
    content = markdown(cells(terms[:3], XS, [660, 676, 692]), cells(terms[3:], XS, [100, 116, 132]))
    assert table_rows(content) == terms


def test_a_head_at_the_top_of_every_page_is_no_running_header():
    def page(pond):
        return head(72) + cells([[pond, PROSE[:4], "Ada"], ["Low", PROSE[4:], "Ben"]], XS, [94, 150])

    assert table_rows(markdown(page("North"), page("South"), page("East")))[0] == HEAD


def test_a_cell_that_fills_a_whole_page():
    content = markdown(CUT, lines(PROSE[2:5], 162, 112), lines(PROSE[5:], 162, 112))
    assert table_rows(content)[2:] == [["South", " ".join(PROSE), "Ben"]]


@pytest.mark.parametrize("drawing", ["none", "rules", "stripes"])
@pytest.mark.parametrize("line_count", [2, 3])
def test_first_cells_that_are_centred_beside_wrapped_ones(drawing, line_count):
    page = cells([HEAD[:2]], XS, [212], font="Bold")
    height = 12 * line_count + 10
    for index, pond in enumerate(["North", "South", "East", "West"]):
        top = 218 + height * index
        if drawing == "rules":
            page += rule(72, top, 360, top)
        elif drawing == "stripes" and index % 2 == 0:
            page += fill(72, top, 360, top + height)
        page += text(pond, 74, top + 8 + 6 * line_count) + lines(PROSE[:line_count], 162, top + 14)
    state = " ".join(PROSE[:line_count])
    assert table_rows(markdown(page)) == [HEAD[:2], *([pond, state] for pond in ["North", "South", "East", "West"])]


@pytest.mark.parametrize("has_rules", [False, True])
def test_a_subheading_right_below_the_head(has_rules):
    rules = b"".join(rule(72, y, 440, y) for y in range(208, 320, 24)) if has_rules else b""
    body = text("Upper", 74, 224, font="Bold") + cells([*RULED[1:], ["East", "Dry", "Cho"]], XS, [248, 272, 296])
    assert table_rows(markdown(rules + head(200) + body))[:3] == [HEAD, ["Upper", "", ""], RULED[1]]


def test_rows_of_numbers_in_one_band_stay_apart_however_they_were_drawn():
    rows = [["North", "Ada", "12.50"], ["South", "Ben", "3.75"], ["East", "Cho", "8.00"]]
    body = b"".join(
        text(row[at], XS[at] + 2, y) for row, y in zip(rows, [228, 240, 252], strict=True) for at in (2, 1, 0)
    )
    page = grid(COLUMNS, [200, 216]) + head(212) + body + rule(72, 258, 440, 258)
    assert table_rows(markdown(page)) == [HEAD, *rows]


@pytest.mark.parametrize("subheading", ["Lower", "Lower ponds behind the wall"])
def test_a_bold_subheading_is_a_row_of_its_own(subheading):
    upper, lower = [["North", "12", "5"], ["South", "3", "7"]], [["East", "8", "1"], ["West", "9", "2"]]
    page = (
        head(200) + cells(upper, XS, [212, 224]) + text(subheading, 74, 236, font="Bold") + cells(lower, XS, [248, 260])
    )
    assert table_rows(markdown(page)) == [HEAD, *upper, [subheading, "", ""], *lower]


def test_rows_below_the_last_rule_however_widely_they_are_spaced():
    rows = [["North", "12", "5"], ["South", "3", "7"], ["East", "8", "1"]]
    page = rule(72, 198, 440, 198) + head(212) + rule(72, 220, 440, 220) + cells(rows, XS, [234, 258, 282])
    assert table_rows(markdown(page)) == [HEAD, *rows]


DEPTHS = [["Pond", "May", "June"], ["North", "1.5", "2.5"], ["South", "3.5", "4.5"]]


def between_three_rules(rows, top, xs=(72, 160, 220), right=260):
    baselines = [top + 12, *(top + 16 + 12 * index for index in range(1, len(rows)))]
    return b"".join(rule(72, y, right, y) for y in (top, top + 16, baselines[-1] + 4)) + cells(rows, xs, baselines)


def test_a_wider_table_between_two_that_are_equally_wide():
    wide = [[*row, last] for row, last in zip(DEPTHS, ["July", "5.5", "6.5"], strict=True)]
    middle = between_three_rules(wide, 280, (72, 160, 220, 300), right=340)
    content = markdown(between_three_rules(DEPTHS, 200) + middle + between_three_rules(DEPTHS, 360))
    assert table_rows(content) == DEPTHS + wide + DEPTHS


def test_tables_between_shaded_listings():
    page = b""
    for top in (200, 278):
        code = lines(["x <- read(ponds)", "show(x)"], 74, top + 12, font="Mono")
        page += fill(72, top, 540, top + 29) + code + between_three_rules(DEPTHS, top + 32)
    content = markdown(page + fill(72, 356, 540, 372) + text("quit()", 74, 368, font="Mono"))
    assert table_rows(content) == DEPTHS * 2
    assert content.count("```\nx <- read(ponds)\nshow(x)\n```") == 2


def test_numbers_with_only_empty_cells_beside_them_are_rows():
    rows = [["Day", "Depth"], ["11", "1.5"], ["12", ""], ["13", ""], ["14", "2.5"], ["15", "3.5"]]
    assert table_rows(markdown(between_three_rules(rows, 200))) == rows


def test_a_row_of_amounts_is_not_repeated_as_a_head():
    first, rest = ([[f"Pond {name}", f"{n}.5", f"{n}.7"] for n, name in enumerate(names)] for names in ("ABC", "DEF"))
    pages = cells(first, XS, [400, 412, 424]), cells(rest, XS, [200, 212, 224])
    assert table_rows(markdown(*pages)) == first + rest


def test_labels_in_the_middle_of_their_groups_are_shown_as_laid_out():
    labels = ["", "North", "", "", "South", ""]
    rows = [[label, f"Pan {name}", f"{n}.5"] for n, (label, name) in enumerate(zip(labels, "ABCDEF", strict=True))]
    content = markdown(head(188) + cells(rows, XS, range(200, 272, 12)))
    assert content.startswith("```") and not table_rows(content)


def test_key_words_in_the_margin_make_no_table():
    page = b"".join(
        text(word, 40, 200 + 12 * index, size=7) + text(line, 100, 200 + 12 * index)
        for index, (word, line) in enumerate(zip(["shelf", "wall", "families"], PROSE, strict=False))
    )
    assert not table_rows(markdown(page))
