"""What the legacy converter would lose by itself: raised, lowered, struck and unseen text, text boxes, hidden cells."""

import pytest

from daedra.formats.office.visibility import UNSEEN_NOTE
from tests.support.extracting import read, zip_of

from .binary_formats import DOC_RAISED, doc, ppt, xls, xlsb
from .test_legacy import ODF, epub

COLOURS = rb"{\rtf1{\colortbl;\red255\green255\blue255;\red0\green0\blue90;}"


def test_rtf_has_superscripts_and_no_unseen_text_even_beside_raw_data():
    page = read(
        COLOURS
        + rb"{\pict\bin3 }{\}10{\super 3} m\super 2\nosupersub  of H{\sub 2}O{\cf1 sacks}{\deleted 9}{\v 8}\par}"
    )
    assert (page.content, page.notes, page.partial) == ("10³ m² of H₂O", (UNSEEN_NOTE,), False)


def test_white_text_in_rtf_stays_only_on_a_dark_ground():
    row = rb"\trowd\clcbpat2\cellx900\cellx1800\pard\intbl{\cf1 Flour}\cell{\cf1 ghost}\cell\row"
    content = read(
        COLOURS + rb"{\highlight2\cf1 Rye}\par\cbpat2{\cf1 Oats}\par\pard{\cf1 ghost}\par" + row + b"}"
    ).content
    assert all(word in content for word in ("Rye", "Oats", "Flour")) and "ghost" not in content


def test_white_text_in_rtf_stays_with_an_outline_or_in_a_style_that_inherits_a_shading():
    styles = rb"{\stylesheet{\s1\cbpat2 Band;}{\s2\sbasedon1 Title;}}"
    body = rb"\pard\s2{\cf1 Rye}\par\pard{\cf1\outl Oats}{\cf1 ghost}\par}"
    assert read(COLOURS + styles + body).content == "Rye\n\nOats"


def test_the_first_colour_of_an_rtf_is_no_ground():
    assert read(rb"{\rtf1{\colortbl\red0\green0\blue0;}\cf0\highlight0\cb0 Rye}").content == "Rye"


def test_epub_has_superscripts_by_tag_and_by_class():
    css = "<style>.up{vertical-align:super} td{vertical-align:top} .w{color:#fff} .dark{background:#003}</style>"
    text = (
        "10<sup>3<a href='https://example.org/'><b>4</b></a></sup>, 1<sup>st</sup>,<br/>2<span class='x up'>n</span>"
        "<span class='w'>ghost</span></p><p class='dark'><span class='w'>H<sub>2</sub>O</span>"
    )
    content = read(epub(f"{css}<p>{text}</p>")).content
    assert content.startswith("10³[**⁴**](https://example.org/), 1st,") and content.endswith("2^n\n\nH₂O")


STYLES = {
    "up": '<style:text-properties style:text-position="super 58%"/>',
    "white": '<style:text-properties fo:color="#ffffff"/>',
    "outlined": '<style:text-properties fo:color="#ffffff" style:text-outline="true"/>',
    "wide": '<style:graphic-properties svg:stroke-width="2cm"/>',
    "struck": '<style:text-properties style:text-line-through-style="solid"/>',
    "band": '<style:paragraph-properties fo:background-color="#1f3864"/>',
    "filled": '<style:graphic-properties draw:fill="solid" draw:fill-color="#1f3864"/>',
}


def opendocument(kind, body):
    prefixes = {"office": "office", "text": "text", "style": "style", "table": "table", "draw": "drawing"}
    namespaces = "".join(f' xmlns:{prefix}="{ODF}:{name}:1.0"' for prefix, name in prefixes.items())
    styles = "".join(f'<style:style style:name="{name}">{stated}</style:style>' for name, stated in STYLES.items())
    content = (
        f'<office:document-content{namespaces} xmlns:fo="fo" xmlns:svg="svg"><office:automatic-styles>{styles}'
        f"</office:automatic-styles><office:body><office:{kind}>{body}</office:{kind}></office:body>"
        "</office:document-content>"
    )
    return zip_of({"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": content})


def span(style, text):
    return f'<text:span text:style-name="{style}">{text}</text:span>'


def test_odt_has_nested_superscripts_and_white_text_only_on_a_dark_ground():
    body = f"<text:p>10{span('up', '1' + span('other', '2') + '3')}{span('white', 'ghost')}</text:p>"
    body += f'<text:p text:style-name="band">{span("white", "Rye")}</text:p>'
    assert read(opendocument("text", body)).content == "10¹²³\n\nRye"


def test_white_text_in_opendocument_stays_with_an_outline_or_beside_a_wide_line():
    assert read(opendocument("text", f"<text:p>{span('outlined', 'Rye')}</text:p>")).content == "Rye"
    box = f"<draw:frame><draw:text-box><text:p>{span('white', 'Rye')}</text:p></draw:text-box></draw:frame>"
    slide = f'<draw:page><draw:line draw:style-name="wide"/>{box}</draw:page>'
    assert read(opendocument("presentation", slide)).content == "Rye"


def test_ods_marks_struck_numbers_and_leaves_out_white_ones():
    cells = "".join(
        f'<table:table-cell table:style-name="{style}" office:value-type="float" office:value="{number}">'
        f"<text:p>{number}</text:p></table:table-cell>"
        for number, style in enumerate(("struck", "white", "band"), 7)
    )
    body = f"<table:table><table:table-row>{cells}</table:table-row></table:table>"
    assert "| ~~7~~ |  | 9 |" in read(opendocument("spreadsheet", body)).content


def test_white_text_on_a_slide_stays_over_a_shape():
    def place(top):
        return f'svg:x="1cm" svg:y="{top}cm" svg:width="9cm" svg:height="2cm"'

    body = f'<draw:rect draw:style-name="filled" {place(1)}/>' + "".join(
        f"<draw:frame {place(top)}><draw:text-box><text:p>{span('white', text)}</text:p></draw:text-box></draw:frame>"
        for top, text in ((2, "Rye"), (5, "ghost"))
    )
    assert read(opendocument("presentation", f"<draw:page>{body}</draw:page>")).content == "Rye"


@pytest.mark.parametrize(
    ("text", "look", "expected"),
    [
        ("6", DOC_RAISED, "10⁶"),
        ("n+1", DOC_RAISED, "10^(n+1)"),
        ("-3", b"\x45\x48\x08\x00", "10⁻³"),
        ("2", b"\x48\x2a\x02", "10₂"),
        ("\x13 NOTEREF a \x144\x15", DOC_RAISED, "10⁴"),
        ("ghost", b"\x42\x2a\x08", "10"),
        ("hidden", b"\x3c\x08\x81", "10"),
        ("deleted", b"\x00\x08\x01", "10"),
    ],
)
def test_a_doc_has_its_looks_and_keeps_the_letters_that_could_stand_in_for_them(text, look, expected):
    page = read(doc(("¡ÿ£ 10", b""), (text, look)))
    assert (page.content, page.partial) == (f"¡ÿ£ {expected}", False)


def test_white_text_in_a_shaded_paragraph_of_a_doc_stays():
    navy = b"\x4d\xc6\x0a\0\0\0\xff\x1f\x38\x64\0\0\0"
    page = read(doc(("Rye", b"\x70\x68\xff\xff\xff\0"), paragraph=navy))
    assert (page.content, page.notes) == ("Rye", ())


def test_a_doc_that_leaves_no_character_free_says_that_raised_text_is_unmarked():
    page = read(doc((bytes(range(0xA1, 0x100)).decode("cp1252") + "10", b""), ("6", DOC_RAISED)))
    assert page.partial and "not marked" in page.notes[0]


def test_the_text_boxes_of_a_doc_are_read():
    content = read(doc(("Body", b""), boxes="Rye \x13PAGE\x144\x15 €\rOats\r")).content
    assert content == "Body\n\nText boxes:\n\nRye 4 €\n\nOats"


@pytest.mark.parametrize("workbook", [xls, xlsb])
def test_a_workbook_has_its_hidden_columns_and_superscripts_but_no_white_text(workbook):
    page = read(workbook(("ghost", 2), ("10", 0), ("-6", 1)))
    assert "| Rye | 10⁻⁶ |" in page.content and not page.partial
    assert set(page.notes) == {UNSEEN_NOTE, "The workbook has hidden columns, which are included."}
    assert "ghost" not in read(workbook(("ghost", 2), cell_font=2)).content
    assert "Oats" in read(workbook(("ghost", 2), ("Oats", 0), cell_font=2)).content


def test_a_white_cell_of_an_xls_stays_if_its_number_format_has_a_colour():
    red = (0x41E, "HHB6s", 164, 6, 0, b"[Red]@")
    assert "Oats" in read(xls(cell_font=2, number_format=164, more=[red], text="Oats")).content
    assert "Oats" not in read(xls(cell_font=2, number_format=164, text="Oats")).content


def test_raised_text_in_excel_95_makes_the_workbook_partial():
    page = read(xls(("10", 0), more=[(0xD6, "4H3sB", 1, 0, 0, 3, b"103", 0)]))
    assert page.partial and "Excel 95" in page.notes[0]


@pytest.mark.parametrize("workbook", [xls, xlsb])
def test_a_workbook_with_a_struck_cell_is_partial(workbook):
    page = read(workbook(("12", 0), cell_font=3))
    assert page.partial and "struck" in page.notes[0]


def test_a_ppt_has_superscripts_and_is_partial_only_with_a_table():
    page = read(ppt(("10", 0), ("6", 30), (" H", 0), ("2", -25)))
    assert (page.content, page.notes, page.partial) == ("10⁶ H₂", (), False)
    assert read(ppt(("Rye", 0), in_table=True)).partial
