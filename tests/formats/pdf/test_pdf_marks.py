"""Marks that carry the meaning: ticks, check boxes, comments, and the mark of a figure."""

import pytest
from pypdf.generic import DecodedStreamObject, DictionaryObject

from daedra.formats.pdf.text.glyphs import GlyphMap
from tests.formats.pdf.test_pdf_hidden_text import box
from tests.formats.pdf.test_pdf_tables import PROSE
from tests.support.pdf import HEIGHT, lines, markdown, pdf, read, text


def symbols(name, codes, entries=b"", x=72, y=200):
    font = b"<< /Subtype /TrueType /BaseFont /%s %s >>" % (name, entries)
    return b"BT /Symbols 10 Tf %d %d Td <%s> Tj ET " % (x, HEIGHT - y, codes), {"Symbols": font}


def path(*points, paint="S"):
    steps = " ".join(f"{x} {HEIGHT - y} {'l' if index else 'm'}" for index, (x, y) in enumerate(points))
    return f"{steps} {paint}\n".encode()


def square(left, setup="", paint="S"):
    return box(setup, left=left, top=191, width=9, height=9, paint=paint)


@pytest.mark.parametrize(
    ("name", "codes", "entries", "expected"),
    [
        (b"Wingdings-Regular", b"FCFBFEA8", b"", "✓✗☑☐"),
        (b"ABCDEF+Wingdings", b"FCFB", b"/Encoding /WinAnsiEncoding", "✓✗"),
        (b"Wingdings2", b"504F52A3", b"", "✓✗☑☐"),
        (b"Webdings", b"6172", b"", "✓✗"),
        (b"Dingbats", b"3337", b"/Encoding << /Differences [51 /a19 55 /a23] >>", "✓✗"),
        (b"ZapfDingbats", b"3337", b"", "✓✗"),
        (b"Pi", b"4142", b"/Encoding << /Differences [65 /H11349 /uni2212] >>", "≤−"),
    ],
)
def test_symbol_fonts(name, codes, entries, expected):
    shown, fonts = symbols(name, codes, entries, x=110)
    assert markdown(text("Signs:") + shown, fonts=fonts).replace("Signs:", "").strip() == expected


def test_a_list_keeps_its_ticks_and_crosses():
    assert markdown(lines(["✓ Parking", "✗ Pets"], font="Any")) == "- ✓ Parking\n- ✗ Pets"


def test_the_first_of_several_choices_is_no_bullet():
    assert markdown(text("● Yes ○ No", font="Any")) == "● Yes ○ No"


CHOICES = text("Paid", 86) + square(72) + text("Open", 134) + square(120)


@pytest.mark.parametrize(
    "mark",
    [
        path((120, 191), (129, 200)) + path((120, 200), (129, 191)),
        path((121, 196), (124, 199), (130, 190)),
        box("0 g", left=122, top=193, width=5, height=5),
        text("X", 121.5, 199, size=9),
    ],
    ids=["cross", "tick", "block", "typed"],
)
def test_drawn_check_boxes(mark):
    assert markdown(CHOICES + mark) == "☐ Paid ☒ Open"


def test_a_box_after_its_label():
    assert markdown(text("Paid") + square(96)) == "Paid ☐"


@pytest.mark.parametrize("swatch", [square(72, "1 0 0 rg", "f"), square(72, "1 0 0 rg", "B")])
def test_the_colours_of_a_legend_are_no_check_boxes(swatch):
    assert markdown(swatch + text("Exports", 86)) == "Exports"


def test_a_drawn_tick_and_an_arrowhead():
    assert markdown(path((72, 196), (75, 199), (81, 190)) + text("Done", 86)) == "- ✓ Done"
    assert markdown(path((72, 194), (76, 199), (80, 194)) + text("More", 86)) == "More"


@pytest.mark.parametrize(
    ("annotation", "expected"),
    [
        (b"/Text /T (Clerk) /Contents (Now *45* days)", "Due in thirty days.\n\n> Comment by Clerk: Now \\*45\\* days"),
        (b"/Highlight /Contents (Too long)", "Due in thirty days.\n\n> Comment on “thirty”: Too long"),
        (b"/Text /RC (<p>Fish &amp; chips</p>)", "Due in thirty days.\n\n> Comment: Fish & chips"),
        (b"/StrikeOut", "Due in ~~thirty~~ days."),
        (b"/Highlight", "Due in thirty days."),
        (b"/Text /F 2 /Contents (Hidden)", "Due in thirty days."),
    ],
)
def test_comments(annotation, expected):
    entries = b"/Annots [<< /Rect [103 589 127 601] /Subtype %s >>]" % annotation
    assert markdown(text("Due in thirty days."), page_entries=entries) == expected


def test_a_large_picture_leaves_a_mark_before_its_caption():
    page = lines(PROSE * 2, y=100) + b"q 300 0 0 200 72 300 cm /Image Do Q " + text("Figure 1: The wall", y=510)
    assert markdown(lines(PROSE), page).endswith("\n\n[Figure on page 2]\n\nFigure 1: The wall")


@pytest.mark.parametrize("size", [b"60 0 0 40", b"612 0 0 792"], ids=["a logo", "a background"])
def test_other_pictures_leave_none(size):
    assert "Figure" not in markdown(b"q %s 0 0 cm /Image Do Q " % size + lines(PROSE * 2))


SCALE = b"".join(text(str(80 - 10 * step), 72, 300 + 30 * step) for step in range(6))
BARS = b"".join(
    box("0.5 g", left=110 + 60 * index, top=447 - height, width=30, height=height)
    for index, height in enumerate([40, 130, 90])
)


@pytest.mark.parametrize("plot", [BARS, path((100, 440), (200, 320), (300, 380))], ids=["bars", "a line"])
def test_a_chart_leaves_a_mark_in_place_of_its_scale(plot):
    content = markdown(SCALE + plot + text("Tons landed", 150, 470) + text("63", 176, 312))
    assert content == "63\n\nTons landed\n\n[Figure on page 1]"


def test_falling_numbers_that_label_rows_stay():
    rows = b"".join(text(f"Grade {letter}", 150, 300 + 30 * step) for step, letter in enumerate("ABCDEF"))
    assert all(str(number) in markdown(SCALE + rows + BARS) for number in range(30, 90, 10))


def test_a_fraction_is_put_on_its_line():
    parts = [("x =", 72, 200), ("a + b", 90, 193), ("2", 100, 207), ("in all", 118, 200)]
    page = b"".join(text(*part, font="Any") for part in parts) + path((90, 197.5), (115, 197.5))
    assert markdown(page) == "x = (a + b)/2 in all"
    assert "A formula on page 1" in read(pdf(page + path((100, 186), (115, 186)))).notes[0]


def test_a_sum_below_its_rule_is_no_fraction():
    page = text("Nets") + text("1,200", 100) + text("Total", y=212) + text("3,400", 100, 212)
    assert "/" not in markdown(page + path((100, 203), (125, 203)))


@pytest.mark.parametrize(
    ("code", "width", "expected"), [(0x50, 787, "✓"), (0x52, 925, "☑"), (0x50, 768, "Π"), (0x50, 500, "�")]
)
def test_the_width_tells_which_font_open_symbol_stands_in_for(code, width, expected):
    font = {"/ToUnicode": DecodedStreamObject(), "/FirstChar": 1, "/Widths": [width]}
    font["/ToUnicode"].set_data(b"1 beginbfchar\n<01> <F0%02X>\nendbfchar" % code)
    assert GlyphMap(DictionaryObject(font), "OpenSymbol", composite=False)[1] == expected


def test_a_short_bar_with_a_point_of_a_curve_in_it_is_no_check_box():
    axis, curve = path((100, 200), (400, 200)), path((110, 199.5), (124, 195), (390, 90))
    point = path((121, 195), (124, 192), (127, 195), (124, 198), (121, 195), paint="f")
    assert markdown(text("0", 90) + axis + square(120, "1 0 0 rg", paint="B") + curve + point) == "0"
