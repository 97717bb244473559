"""From drawing instructions and fonts to text."""

import pytest

from daedra.errors import NoTextError
from tests.support.pdf import lines, markdown, pdf, plain_stream, read, string, text

START = b"BT /Plain 10 Tf 72 500 Td "


@pytest.mark.parametrize(
    ("instructions", "expected"),
    [
        (b"[(W)80(all)-280(st)-20(one)]TJ", "Wall stone"),
        (
            rb"(a \(b\) (c (d)) \101\
e) Tj",
            "a (b) (c (d)) Ae",
        ),
        (b"<48 6 9 2> Tj (there) Tj", "Hi there"),
        (b"% (hidden) Tj\n(shown) Tj", "shown"),
        (b"30 TL (One) Tj (Two) ' 0 0 (Three) \" T* (Four) Tj", "One\n\nTwo\n\nThree\n\nFour"),
        (b"(i) Tj 3 Tc (sal) Tj 0 Tc [300(ot)] TJ", "is a lot"),
        (b"2 Tc (SPACED) Tj", "SPACED"),
        (rb"[(caf\264)440(e)] TJ", "café"),
        (rb"[(fac)420(\270)-90(ade)] TJ", "façade"),
        (b"(twice) Tj 0.3 0 Td (twice) Tj", "twice"),
        (b"/Span <</ActualText <FEFF00660069>>> BDC (X) Tj EMC (ne) Tj", "fine"),
        (b"ET BI /W 9 /H 1 ID (\xff EI \xfe(x)Tj EI " + START + b"(after) Tj", "after"),
        (b"Q Q 1 Td Tf cm /Missing 10 Tf /Missing Do (still) Tj", "still"),
    ],
)
def test_instructions(instructions, expected):
    assert markdown(START + instructions + b" ET") == expected


def test_streams_need_not_be_compressed():
    assert markdown(text("Plain"), pack=plain_stream) == "Plain"


def test_ligatures_and_soft_hyphens_without_width():
    font = b"<< /Subtype /Type0 /Encoding /Identity-H /ToUnicode /Identity-H /DescendantFonts [<< /W [173 [0]] >>] >>"
    page = text("o\ufb03ce \ufb02oor har\xadbour x²", font="Any")
    assert markdown(page, fonts={"Any": font}) == "office floor harbour x²"


def test_a_soft_hyphen_that_shows_is_a_hyphen_unless_it_breaks_a_word():
    page = lines(["In months 1\xad12 it was \xad5 degrees in the har\xad", "bour."], font="Any")
    assert markdown(page) == "In months 1-12 it was -5 degrees in the harbour."


def test_glyph_names():
    font = b"<< /Subtype /Type3 /Encoding << /Differences [1 /f_i /n.sc /uni0065 28 /a28] >> >>"
    assert markdown(rb"BT /X 10 Tf (\1\2\3 \34t) Tj ET", fonts={"X": font}) == "fine fit"


def test_a_national_encoding():
    font = b"<< /Subtype /Type0 /Encoding /90ms-RKSJ-H /DescendantFonts [<< >>] >>"
    page = b"BT /X 10 Tf <%s> Tj ET" % "港のA壁".encode("cp932").hex().encode()
    assert markdown(page, fonts={"X": font}) == "港のA壁"


def test_listed_widths_decide_where_spaces_are():
    font = b"<< /Subtype /Type0 /Encoding /Identity-H /ToUnicode /Identity-H "
    font += b"/DescendantFonts [<< /DW 100 /W [97 [900] 98 99 800] >>] >>"
    page = b"".join(text(letter, x, font="X") for letter, x in zip("abca", (72, 81, 89, 101), strict=True))
    assert markdown(page, fonts={"X": font}) == "abc a"


@pytest.mark.parametrize(("word_space", "expected"), [(-2.6, "invoked"), (-1, "inv oked")])
def test_a_space_shrunk_to_nothing_is_kerning(word_space, expected):
    assert markdown(f"{word_space} Tw ".encode() + text("inv oked")) == expected


def test_forms_are_drawn_where_they_are_placed_and_may_not_draw_themselves():
    page = b"q 1 0 0 1 0 -100 cm /Form Do Q " + text("Above", y=250)
    assert markdown(page, forms={"Form": text("Below") + b"/Form Do"}) == "Above\n\nBelow"


def test_the_hidden_text_of_a_recognised_scan_is_read():
    assert markdown(b"/Image Do 3 Tr " + text("x = f(y);", font="Mono")) == "x = f(y);"


def test_fonts_without_characters_are_an_error_not_noise():
    with pytest.raises(NoTextError, match=r"no text.*fonts.*OCR"):
        markdown(text("secret", font="Unmapped"))


@pytest.mark.parametrize(("width", "expected"), [(250, "Mostly readable"), (560, "Mostly readable �")])
def test_a_font_that_holds_only_a_blank_leaves_no_mark(width, expected):
    font = b"<< /Subtype /TrueType /FirstChar 0 /LastChar 1 /Widths [0 %d] >>" % width
    assert markdown(text("Mostly readable") + b" BT /X 10 Tf 152 590 Td <01> Tj ET", fonts={"X": font}) == expected


@pytest.mark.parametrize("shown", [b"<0102>", b"<01> -110 <02>"])
def test_the_later_glyphs_of_a_joined_emoji_leave_no_mark(shown):
    font = b"<< /Subtype /Type3 /Encoding << /Differences [1 /u1F468_uni200D_u1F467 /gid7] >> >>"
    page = text("The family") + b"BT /X 10 Tf 130 590 Td [%s] TJ ET" % shown
    assert markdown(page, fonts={"X": font}) == "The family \U0001f468\u200d\U0001f467"


def test_unknown_glyphs_leave_a_mark():
    conversion = read(pdf(text("Mostly readable") + text("xy", x=148, font="Unmapped")))
    assert conversion.content == "Mostly readable �"
    assert "page 1 in full: � marks glyphs" in conversion.notes[0]


@pytest.mark.parametrize(
    ("url", "expected", "links"),
    [("https://example.org/a", "See [this](https://example.org/a)", 1), ("javascript:run()", "See this", 0)],
)
def test_links(url, expected, links):
    annotations = b"/Annots [<< /Subtype /Link /Rect [92 588 110 602] /A << /URI %s >> >>]" % string(url)
    conversion = read(pdf(text("See") + text("this", 93), page_entries=annotations))
    assert (conversion.content, conversion.links) == (expected, (url,) * links)


def test_filled_form_fields_stand_by_their_labels():
    annotations = b"/Annots [<< /Subtype /Widget /FT /Tx /Rect [110 589 300 603] /V (Seatown) >>]"
    assert markdown(text("Port:"), page_entries=annotations) == "Port: Seatown"
