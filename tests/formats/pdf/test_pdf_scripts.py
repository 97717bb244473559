"""Characters and words as they are read: overprinted, right to left, East Asian, in TeX's fonts or beside numbers."""

import textwrap

import pytest

from daedra.formats.pdf.text.direction import logical_order, logical_order_of_cell
from tests.support.pdf import lines, markdown, text


@pytest.mark.parametrize(
    "pieces",
    [
        [("Lot 4417", 0), ("Lot 4417", 0.3)],
        [("Lot ", 0), ("Lot 4417", 0.3), ("4417", 20), ("4417", 20.3)],
        [("Lot 44", 0), ("17", 30), ("Lot", 0.3), (" 4417", 15.3)],
        [(letter, 5 * index + offset) for offset in (0, 0.3) for index, letter in enumerate("Lot 4417")],
    ],
)
def test_overprinted_text_is_read_once(pieces):
    assert markdown(b"".join(text(piece, 72 + x, font="Any") for piece, x in pieces)).lstrip("# ") == "Lot 4417"


def test_equal_narrow_letters_are_no_overprint():
    assert markdown(text("a", 72) + text("l", 77.5) + text("l", 79.2)) == "all"


@pytest.mark.parametrize(
    ("drawn_from_the_right", "expected"),
    [
        (["מס", "17%", "כלול"], "מס 17% כלול"),
        (["מחיר", "₪250", "חום", "25°", "בצל"], "מחיר ₪250 חום 25° בצל"),
        (["יתרה", "-5.5", "היום"], "יתרה -5.5 היום"),
        (["خصم", "%15", "حتى", "15-03-2024"], "خصم 15% حتى 2024-03-15"),
        (["بين", "20-10", "و", "٣٫٥"], "بين 10-20 و ٣٫٥"),
        (["משקל", "kg 12", "בלבד"], "משקל 12 kg בלבד"),
        (["חום", "C° 25", "בצל"], "חום 25 °C בצל"),
        (["טווח", "km 20–10", "ליום"], "טווח 10–20 km ליום"),
        (["טווח", "10–20", "או", "20–10", "ליום"], "טווח 10–20 או 10–20 ליום"),
        (["بين", "2.5-1.5", "متر"], "بين 1.5-2.5 متر"),
        (["עם", "Windows 11", "חדש"], "עם Windows 11 חדש"),
        (["עם", "Debian GNU Linux", "חדש"], "עם Debian GNU Linux חדש"),
    ],
)
def test_numbers_and_latin_words_in_right_to_left_text(drawn_from_the_right, expected):
    drawn = [word[::-1] if word.isalpha() and not word.isascii() else word for word in drawn_from_the_right]
    assert logical_order(" ".join(reversed(drawn))) == expected


@pytest.mark.parametrize(
    ("drawn", "expected"),
    [
        ("kg 12.5", "12.5 kg"),
        ("20–10", "10–20"),
        ("2019–20", "2019–20"),
        ("–12.0(", "(12.0–"),
        (")16.0", "16.0)"),
        ("USB 3", "USB 3"),
    ],
)
def test_a_cell_without_letters_in_a_right_to_left_table(drawn, expected):
    assert logical_order_of_cell(drawn) == expected


def test_a_date_that_is_drawn_from_the_right():
    parts = [("28", 112), ("/", 107), ("02", 97), ("/", 92), ("1402", 72)]
    assert markdown(b"".join(text(part, x, font="Any") for part, x in parts)) == "1402/02/28"


def test_glyphs_on_whole_pixels():
    words = "salt and sand in pans"
    page = b"".join(text(each, 72 + 5.4 * index + 0.45 * (index % 2), font="Any") for index, each in enumerate(words))
    assert markdown(page) == words


def test_a_tight_phrase_in_a_loose_line():
    page = (
        b"BT /Plain 10 Tf 72 500 Td [(Yield)-120(of)-120(the)-120(pans.)-400(It)-330(is)-330(a)-330(good)-330(one)]TJ"
    )
    assert markdown(page) == "Yield of the pans. It is a good one"


@pytest.mark.parametrize(
    "wrapped",
    [
        ["盐田每年春天引入海水，经过", "12个浅池逐渐变浓，最后结", "晶成盐。"],
        ["염전은 봄마다 바닷물", "을 끌어들이며, 소금이 됩", "니다."],
    ],
)
def test_east_asian_lines_are_joined_without_spaces(wrapped):
    assert markdown(lines(wrapped, font="Any")) == "".join(wrapped)


def test_korean_lines_that_end_between_words():
    assert (
        markdown(lines(["염전은 봄마다 바닷물을", "끌어들이며, 여름에 소금", "생산을 한다."], font="Any")).count(" ")
        == 7
    )


@pytest.mark.parametrize("space", ["", " "], ids=["spaces dropped", "spaces kept"])
def test_korean_lines_that_end_within_words(space):
    wrapped = [
        "작업자는 새벽부터 결정",
        "지를 살피고, 조합은 수확",
        f"량을 기록하며 가격을{space}",
        "정한 다음에 창고로 운",
        "반한다.",
    ]
    expected = "작업자는 새벽부터 결정지를 살피고, 조합은 수확량을 기록하며 가격을 정한 다음에 창고로 운반한다."
    assert markdown(lines(wrapped, font="Any")) == expected


def test_a_chinese_poem_keeps_its_lines():
    poem = ["春水初生满小池，风来细浪起参差。", "渡头日暮无人问，一叶轻舟自在移。"]
    assert markdown(lines(poem, font="Any")) == "\n\n".join(poem)


COLUMNS = ["春の朝に川を渡り、", "畑で麦の種をまく。", "夕方には家へ帰る。"]
FULL_WIDTH = {"Wide": b"<< /Subtype /Type0 /Encoding /Identity-H /DescendantFonts [<< >>] /ToUnicode /Identity-H >>"}


@pytest.mark.parametrize("spacing", [None, 6, 12], ids=["each character", "spaced rows", "widely spaced rows"])
def test_vertical_text_that_is_drawn_row_by_row(spacing):
    page = f"{spacing or 0} Tc ".encode()
    for index, row in enumerate(zip(*reversed(COLUMNS + COLUMNS), strict=True)):
        pieces = ["".join(row)] if spacing else row
        page += b"".join(
            text(each, 300 + 17 * place, 200 + 10.5 * index, font="Wide") for place, each in enumerate(pieces)
        )
    assert markdown(page, fonts=FULL_WIDTH).replace("\n", "") == "".join(COLUMNS * 2)


def test_horizontal_text_in_a_grid_stays_horizontal():
    page = b"".join(
        text(each, 72 + 10 * place, 200 + 14 * index, font="Wide")
        for index, row in enumerate(COLUMNS * 2)
        for place, each in enumerate(row)
    )
    assert markdown(page, fonts=FULL_WIDTH).replace("\n", "") == "".join(COLUMNS * 2)


def bitmap_font(codes, name):
    differences = b" ".join(b"%d /%s" % (code, name(code)) for code in sorted(set(codes)))
    widths = b" ".join(b"%d" % (400 + code) for code in range(128))
    entries = b"/Subtype /Type3 /FontMatrix [.001 0 0 .001 0 0] /FirstChar 0 /Widths [%s]" % widths
    return {"Tex": b"<< %s /Encoding << /Differences [%s] >> >>" % (entries, differences)}


def in_base_36(code):
    return bytes(b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[digit] for digit in divmod(code + 360, 36))


@pytest.mark.parametrize(
    ("name", "codes", "expected"),
    [
        (b"CMMI10", b"\x0b3:5;7", "α3.5,7"),
        (b"CMSY10", b"\x14\x06", "≤±"),
        (b"CMBX12", b'\\10{20"', "“10–20”"),
        (b"CMTT10", b'{"a"}', '{"a"}'),
    ],
)
def test_a_tex_font_whose_encoding_is_only_in_its_program(name, codes, expected):
    font = b"<< /Subtype /Type1 /BaseFont /ABCDEF+%s /FontDescriptor << /FontFile3 << >> >> >>" % name
    page = b"BT /Tex 10 Tf 72 500 Td <%s> Tj ET" % codes.hex().encode()
    assert expected in markdown(page, fonts={"Tex": font})


@pytest.mark.parametrize("name", [in_base_36, lambda code: b"a%d" % code])
@pytest.mark.parametrize("codes", [b"o\x0eces10{20", b"o\x1eces10\x1520"], ids=["OT1", "T1"])
def test_the_bitmap_fonts_of_tex(name, codes):
    page = b"BT /Tex 10 Tf 72 500 Td <%s> Tj ET" % codes.hex().encode()
    assert markdown(page, fonts=bitmap_font(codes, name)) == "offices10–20"


VERSE = textwrap.wrap("The tide comes in across the flats and fills the pans before the sun is up. " * 9, 45)


@pytest.mark.parametrize("count", [11, len(VERSE)])
@pytest.mark.parametrize("x", [40, 302, 500])
def test_numbers_on_every_fifth_line(count, x):
    verse = [line.capitalize() for line in VERSE[:count]]
    page = b""
    for number, line in enumerate(verse, 1):
        page += text(line, y=200 + 12 * number, font="Any")
        page += b"" if number % 5 else text(str(number), x, 200 + 12 * number, size=8)
    assert markdown(page).split() == " ".join(verse).split()


@pytest.mark.parametrize("columns", [1, 2])
def test_numbers_on_every_line_in_a_narrow_gutter(columns):
    page = b""
    for column in range(columns):
        for index, line in enumerate(VERSE):
            x, y = 72 + 234 * column, 200 + 12 * index
            page += text(str(10 + index + column * len(VERSE)), x - 7, y, size=5) + text(line, x, y, font="Any")
    assert markdown(page).split() == " ".join(VERSE * columns).split()


@pytest.mark.parametrize("item", [VERSE[:2], ["https://example.org/salt/pans/north/2024"]], ids=["paragraphs", "notes"])
def test_the_numbers_of_paragraphs_and_footnotes_stay(item):
    page = b"".join(
        text(str(n), 65, 13 * len(item) * n + 99) + lines(item, y=13 * len(item) * n + 99) for n in range(5, 10)
    )
    assert [word for word in markdown(page).replace("h", " ").split() if len(word) == 1 and word.isdigit()] == list(
        "56789"
    )


def test_a_listing_with_numbered_lines_is_code():
    code = ["for pan in pans:", "  fill(pan)", "  dry(pan)", "  rake(pan)", "rest()"]
    numbers = b"".join(text(str(n + 1), 64, 200 + 12 * n, size=6) for n in range(5))
    assert markdown(numbers + lines(code, font="Mono")) == "\n".join(["```", *code, "```"])


def test_widely_spaced_prose_above_closely_set_notes():
    prose = textwrap.wrap("The tide comes in across the flats of Holm and fills the pans before dawn. " * 5, 80)
    prose[2] = prose[2].capitalize()
    page = b"".join(text(line, 90, 100 + 18 * n, font="Any") for n, line in enumerate(prose))
    notes = lines(VERSE, y=400, size=8, font="Any")
    assert markdown(page + notes).split("\n\n")[0].split() == " ".join(prose).split()


def test_multiples_of_five_that_count_no_lines_stay():
    page = lines([line.capitalize() for line in VERSE]) + b"".join(
        text(str(5 * step), 500, 200 + 24 * step) for step in range(1, 6)
    )
    assert all(str(5 * step) in markdown(page).split() for step in range(1, 6))


def test_the_styles_of_a_cover_take_no_levels_from_a_long_document():
    cover = b"".join(text(f"Cover line {size}x", y=900 - 20 * size, size=size) for size in (36, 32, 28, 24, 21))
    chapter = text("Tides", y=100, size=18) + text("Spring tides", y=160, size=14) + lines(VERSE)
    headings = [line for line in markdown(cover, *[chapter] * 9).splitlines() if "ides" in line and line[0] == "#"]
    assert headings == ["## Tides", "### Spring tides"] * 9


@pytest.mark.parametrize(("word", "encoding"), [("моря", "cp1251"), ("fjörður", "latin-1")])
def test_a_bitmap_font_in_cyrillic_is_told_from_one_in_icelandic(word, encoding):
    codes = word.encode(encoding)
    page = b"BT /Tex 10 Tf 72 500 Td <%s> Tj ET" % codes.hex().encode()
    assert markdown(page, fonts=bitmap_font(codes, lambda code: b"a%d" % code)) == word


def test_quotation_marks_in_a_bitmap_typewriter_font():
    codes = b'\x10salt\x11="{}"'
    page = b"BT /Tex 10 Tf 72 500 Td <%s> Tj ET" % codes.hex().encode()
    assert markdown(page, fonts=bitmap_font(codes, in_base_36)) == '“salt”="{}"'


def test_an_accented_symbol_keeps_the_space_before_it_on_a_page_with_a_column_of_numbers():
    numbers = lines(list("1234"), y=300)
    symbol = text("ˆ", 109, 197.5, font="Any") + text("β", 107.5, font="Any")
    assert "size of β\u0302" in markdown(text("size of", 69, font="Any") + symbol + numbers)
