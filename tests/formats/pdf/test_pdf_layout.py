"""From positions on a page to Markdown."""

import pytest

from tests.support.pdf import lines, markdown, pdf, read, text

PROSE = [
    "The harbour wall was inspected in the spring of this year, and the crack near the eastern",
    "stairs has grown by several millimetres since the last visit of the engineers from the town",
    "council.",
]
SENTENCE = " ".join(PROSE)
LEFT = [
    "The left column begins its story here and",
    "carries on down the page for a few more",
    "lines until the reader gets to the end of it.",
]
RIGHT = [
    "The right column has another story that is",
    "told only after the first one has ended and",
    "the reader has gone back to the top again.",
]
BOTH = f"{' '.join(LEFT)}\n\n{' '.join(RIGHT)}"


def table(rows, y=200, pitch=16):
    return b"".join(
        lines(cell.split("\n"), 72 + 150 * column, y + pitch * index)
        for index, row in enumerate(rows)
        for column, cell in enumerate(row)
    )


def test_a_gap_parts_paragraphs():
    assert markdown(lines(PROSE) + lines(PROSE, y=245)) == f"{SENTENCE}\n\n{SENTENCE}"


def test_an_indent_parts_paragraphs():
    full = PROSE[1].replace("town", "town.")
    page = lines([PROSE[0], full]) + text(PROSE[0], 90, 224) + lines(PROSE[1:], y=236)
    assert markdown(page) == f"{PROSE[0]} {full}\n\n{SENTENCE}"


def test_double_spaced_lines_are_one_paragraph():
    wrapped = [PROSE[0], PROSE[1], *PROSE]
    assert markdown(b"".join(text(line, y=200 + 24 * n) for n, line in enumerate(wrapped))) == " ".join(wrapped)


def test_short_lines_stay_apart():
    assert markdown(lines(["Port Office", "Quay Street", "Seatown"])) == "Port Office\n\nQuay Street\n\nSeatown"


@pytest.mark.parametrize(
    ("end", "start", "elsewhere", "expected"),
    [
        ("inspec-", "tion", "", "inspection"),
        ("INSPEC-", "TION", "", "INSPECTION"),
        ("sea-", "wall", "A sea-wall.", "sea-wall"),
        ("high-", "lights", "The highlights.", "highlights"),
        ("well-", "known", "", "well-known"),
        ("Anglo-", "Saxon", "", "Anglo-Saxon"),
        ("state-of-", "the-art", "", "state-of-the-art"),
        ("pre-", "and post-war", "", "pre- and post-war"),
        ("1914-", "1918", "", "1914-1918"),
        ("https://www.", "example.org/a", "", "https://www.example.org/a"),
        ("in", "12. Then", "", "in 12. Then"),
    ],
)
def test_line_ends_are_mended(end, start, elsewhere, expected):
    page = lines([f"{PROSE[0]} {end}", f"{start} again."]) + text(elsewhere, y=300)
    assert f"eastern {expected} again." in markdown(page)


def test_headings_by_size_and_weight():
    page = text("Report", y=100, size=24) + text("Walls", y=150, size=16) + text("East side", y=180, font="Bold")
    conversion = read(pdf(page + lines(PROSE)))
    assert conversion.content == f"# Report\n\n## Walls\n\n### East side\n\n{SENTENCE}"
    assert conversion.title == "Report"


def test_a_heading_of_two_lines_is_one():
    page = lines(["A report on the state of the harbour", "and Its Walls"], y=100, size=22, font="Bold") + lines(PROSE)
    assert markdown(page).startswith("# A report on the state of the harbour and Its Walls\n\nThe")


def test_the_outline_gives_levels_where_type_does_not():
    page = text("1 Walls", y=150, size=14) + text("1.1 East", y=175, size=14) + lines(PROSE) + text("Stairs", y=260)
    content = markdown(page, outline=[("Walls", [("East", ["Stairs"])])])
    assert content == f"# 1 Walls\n\n## 1.1 East\n\n{SENTENCE}\n\n### Stairs"


def test_a_table_of_contents_is_not_headings():
    page = lines(["Walls . . . . . . . . . . 2", "Stairs . . . . . . . . . . 3"], y=100, font="Bold") + lines(PROSE)
    assert markdown(page, outline=["Walls", "Stairs"]).startswith("Walls … 2\n\nStairs … 3\n\n")


def test_an_entry_with_room_for_few_dots_is_no_heading():
    page = text("Walls and stairs . . 2", y=100, size=14, font="Bold") + lines(PROSE)
    assert markdown(page) == f"Walls and stairs … 2\n\n{SENTENCE}"


def test_the_label_above_a_chapter_is_no_heading():
    page = text("CHAPTER", y=80, size=12) + text("TWO", y=110, size=16) + text("Walls", y=150, size=24)
    assert markdown(page + lines(PROSE)) == f"CHAPTER\n\nTWO\n\n# Walls\n\n{SENTENCE}"


@pytest.mark.parametrize(("first", "mark"), [("Notes from the coast", ""), ("2 Notes from the coast", "## ")])
def test_a_first_line_above_a_larger_heading_is_no_heading_unless_it_is_numbered(first, mark):
    page = text(first, y=100, size=14) + text("The harbour wall", y=150, size=22) + lines(PROSE)
    assert markdown(page) == f"{mark}{first}\n\n# The harbour wall\n\n{SENTENCE}"


@pytest.mark.parametrize(("dates", "mark"), [(["3 May 2021"], ""), (["3 May 2021", "9 June 2021"], "# ")])
def test_dates_are_headings_only_in_a_log(dates, mark):
    entries = [text(date, y=100 * at, size=14) + lines(PROSE, y=100 * at + 25) for at, date in enumerate(dates, 1)]
    assert markdown(b"".join(entries)) == "\n\n".join(f"{mark}{date}\n\n{SENTENCE}" for date in dates)


def test_lists_nest_and_wrap():
    page = text("•", 72) + lines(PROSE, 90) + text("–", 90, 236) + text("lime", 108, 236)
    page += lines(["3. Third", "4) Fourth", "(a) Lettered"], y=248)
    assert markdown(page) == f"- {SENTENCE}\n  - lime\n3. Third\n4. Fourth\n- (a) Lettered"


def test_text_stays_text():
    page = lines(["# not a heading", "> <b>no</b> *stars* [a](b)", "<!-- page 9 -->"])
    assert markdown(page) == "\\# not a heading\n\n\\> \\<b>no\\</b> \\*stars\\* [a]\\(b)\n\n\\<!-- page 9 -->"


def test_code_keeps_its_lines_and_indents():
    code = text("def f(x):", y=250, font="Mono") + text("y  = x", 96, 262, font="Mono")
    code += text("    return y", y=286, font="Mono")
    assert markdown(lines(PROSE) + code).endswith("\n\n```\ndef f(x):\n    y  = x\n\n    return y\n```")


def test_typewritten_prose_is_not_code():
    assert markdown(lines(PROSE, 20, font="Mono")) == SENTENCE


def test_code_and_raised_text_within_a_line():
    page = b"BT 72 500 Td /Plain 10 Tf (Call ) Tj /Mono 10 Tf (f_x) Tj /Plain 10 Tf ( 10) Tj /Plain 7 Tf 4 Ts (6) Tj"
    assert markdown(page + b" /Plain 10 Tf 0 Ts ( times.) Tj ET") == "Call `f_x` 10⁶ times."


def test_a_table_with_empty_and_wrapped_cells():
    rows = [["Item", "Cost", "Remark"], ["a|b", "", "none"], ["Rail and\nposts", "450", "of\nsteel"]]
    assert markdown(table(rows) + lines(PROSE, y=280)) == (
        "| Item | Cost | Remark |\n| --- | --- | --- |\n| a\\|b |  | none |\n| Rail and posts | 450 | of steel |\n\n"
        + SENTENCE
    )


def test_a_table_drawn_column_by_column():
    page = lines(["Item", "Rail", "Paint"]) + lines(["Cost", "450", "30"], 250)
    assert markdown(page) == "| Item | Cost |\n| --- | --- |\n| Rail | 450 |\n| Paint | 30 |"


def test_cells_that_nearly_touch():
    rows = [("Item", "Cost", "Remark"), ("Rail", "4500", "steel"), ("Oil", "3000", "thick")]
    page = b"".join(
        text(cell, x, 200 + 14 * index, font="Any")
        for index, row in enumerate(rows)
        for cell, x in zip(row, (72, 200, 225), strict=True)
    )
    assert "| Rail | 4500 | steel |" in markdown(page)


@pytest.mark.parametrize(
    "columns",
    [
        lines(LEFT) + lines(RIGHT, 320),
        lines(RIGHT, 320) + lines(LEFT),
        lines(LEFT) + lines(RIGHT, 320, 205),
        b"".join(text(LEFT[n], y=200 + 12 * n) + text(RIGHT[n], 320, 200 + 12 * n) for n in range(3)),
    ],
    ids=["in order", "right first", "uneven baselines", "line by line"],
)
def test_two_columns_between_full_width_text(columns):
    assert markdown(lines(PROSE, y=140) + columns + lines(PROSE, y=270)) == f"{SENTENCE}\n\n{BOTH}\n\n{SENTENCE}"


def test_three_columns():
    page = lines(LEFT, 10) + lines(RIGHT, 210) + lines(LEFT, 410)
    assert markdown(page) == f"{BOTH}\n\n{' '.join(LEFT)}"


def test_a_paragraph_goes_on_in_the_next_column():
    page = lines([*LEFT[:2], "lines until the reader gets to the next col-"]) + lines(
        ["umn, where it goes on for a line or two and", *RIGHT[1:]], 320
    )
    assert "to the next column, where" in markdown(page)


def test_a_sentence_is_finished_before_the_page_marker():
    first = lines([PROSE[0], PROSE[1] + " coun-"])
    assert markdown(first, text("cil. Work starts soon.")) == (
        f"<!-- page 1 -->\n\n{SENTENCE}\n\n<!-- page 2 -->\n\nWork starts soon."
    )


@pytest.mark.parametrize("count", [2, 3, 12])
def test_running_headers_are_kept_once_and_page_numbers_dropped(count):
    def page(number):
        return text("Harbour report 2024", y=40) + lines(PROSE) + text(f"Page {number} of {count}", 280, 760)

    content = markdown(*map(page, range(1, count + 1)))
    expected = "\n\n".join(f"<!-- page {number} -->\n\n{SENTENCE}" for number in range(1, count + 1))
    assert content == expected.replace("-->", "-->\n\nHarbour report 2024", 1)


def test_a_running_header_is_on_the_first_page_that_is_asked_for():
    body = pdf(*[text("Amounts in thousands", y=40) + lines(PROSE)] * 6)
    assert read(body, pages="3-5").content.split("Amounts in thousands")[:-1] == ["<!-- page 3 -->\n\n"]


def test_a_running_header_that_repeats_a_title_is_dropped():
    first = text("Harbour walls", y=120, size=18) + lines(PROSE)
    assert markdown(first, *[text("Harbour walls", y=40) + lines(PROSE)] * 4).count("Harbour walls") == 1


def test_a_header_that_changes_beside_the_page_number_is_kept_once_for_each_wording():
    topics = ["Account 5512", "Account 5512", "Account 7733", "Account 7733"]
    pages = [text(topic, y=40) + text(str(n), 530, 40) + lines(PROSE) for n, topic in enumerate(topics, 17)]
    assert [markdown(*pages).count(word) for word in ("5512", "7733", "18")] == [1, 1, 0]


@pytest.mark.parametrize(
    ("page", "kept"),
    [
        (lambda n: text(f"Entry {n}", y=72), "Entry"),
        (lambda n: text(f"Chapter {n}", y=72, size=18) + lines(PROSE), "Chapter"),
        (lambda n: lines(PROSE) + text(f"Total {n * 37}", y=740), "Total"),
        (lambda n: lines(PROSE) + text(str(n), y=740) + text(f"See {'abcde'[n]}.", 90, 740), "See"),
        (lambda n: table([["Item", "Cost"], *[["Rail", str(n * k)] for k in range(9, 29)]], 60, 20), "Item"),
    ],
    ids=["the only text", "headings", "other numbers", "footnotes", "table heads"],
)
def test_what_only_resembles_a_header_is_kept(page, kept):
    assert markdown(*map(page, range(1, 5))).count(kept) == 4


@pytest.mark.parametrize(
    ("direction", "step"), [("0 1 -1 0", (12, 0)), ("0 -1 1 0", (-12, 0)), ("-1 0 0 -1", (0, -12))]
)
def test_turned_pages_read_in_order(direction, step):
    page = b"".join(
        text(line, 400 + step[0] * n, 400 + step[1] * n, direction=direction) for n, line in enumerate(PROSE)
    )
    assert markdown(page) == SENTENCE


def test_a_stamp_in_the_margin_stays_out_of_the_text():
    assert markdown(text("Draft copy", 30, 212, direction="0 1 -1 0") + lines(PROSE)) == f"{SENTENCE}\n\nDraft copy"


def test_japanese_lines_join_without_a_space():
    wrapped = ["港の壁は春に点検されました" * 6, "東の階段のひびは広がっています。"]
    assert markdown(lines(wrapped, font="Any")) == "".join(wrapped)


def test_vertical_lines_read_from_the_right():
    page = text("二行目です。", 388, font="Vertical") + text("一行目です。", 400, font="Vertical")
    assert markdown(page) == "一行目です。\n\n二行目です。"


@pytest.mark.parametrize(
    ("drawn", "expected"),
    [
        (".םלוע 123 (םולש) New York לש", "של New York (שלום) 123 עולם."),
        ("He said םלוע םולש and left", "He said שלום עולם and left"),
        ("\ufee1\ufefc\ufeb3", "سلام"),
    ],
)
def test_right_to_left_text_is_in_reading_order(drawn, expected):
    assert markdown(text(drawn, font="Any")) == expected


def test_right_to_left_text_drawn_glyph_by_glyph():
    page = b"".join(text(letter, 400 - 5 * n, font="Any") for n, letter in enumerate("שלום עולם"))
    assert markdown(page) == "שלום עולם"


@pytest.mark.parametrize("spacing", [9, 12])
def test_a_note_in_the_margin_follows_the_text_beside_it(spacing):
    note = ["See the report of the", "year before for more."]
    beside = b"".join(text(line, 500, 200 + spacing * index, size=7) for index, line in enumerate(note))
    page = text(PROSE[0]) + beside + lines(PROSE[1:], y=212)
    assert markdown(page) == f"{SENTENCE}\n\n{' '.join(note)}"


def test_a_raised_ring_is_a_degree_sign():
    page = text("At 20", font="Any") + text("◦", 97, 196, size=7, font="Any") + text("C", 100.5, font="Any")
    assert markdown(page) == "At 20°C"


@pytest.mark.parametrize("number_y", [40, 760])
def test_a_running_header_is_dropped_above_small_type_too(number_y):
    pages = [text("Harbour survey", y=40) + text(str(n), 500, number_y) + lines(PROSE, size=6 + n) for n in range(1, 5)]
    assert markdown(*pages).count("Harbour survey") == 1


def test_a_numbered_title_above_small_type_is_no_running_header():
    content = markdown(*(text(f"Exhibit {n}", y=40, size=12) + lines(PROSE, size=8) for n in range(1, 5)))
    assert all(f"Exhibit {n}" in content for n in range(1, 5))
