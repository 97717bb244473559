import struct
import sys
import threading

import anydoc
import pytest

from daedra.errors import ConfigError, DeadlineError, ExtractionError, TooLargeError
from daedra.excerpts.view import View, narrow
from daedra.formats.office import legacy_gaps
from daedra.formats.office.compound_file import CompoundFile
from daedra.runtime.deadline import Deadline
from tests.support.extracting import compound_file, read, zip_of

RTF = rb"{\rtf1\ansi Caf\'e9 \{ is {\b open}.\par Second paragraph.\par}"
ODF = "urn:oasis:names:tc:opendocument:xmlns"


def odt(body, **members):
    content = (
        f"<o:document-content xmlns:o='{ODF}:office:1.0' xmlns:t='{ODF}:text:1.0'>"
        f"<o:body><o:text>{body}</o:text></o:body></o:document-content>"
    )
    return zip_of({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content, **members})


def epub(chapter):
    return zip_of(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": "<container><rootfiles><rootfile full-path='a.opf'/></rootfiles></container>",
            "a.opf": "<package><manifest><item id='c' href='c.xhtml' media-type='application/xhtml+xml'/></manifest>"
            "<spine><itemref idref='c'/></spine></package>",
            "c.xhtml": f"<html><body>{chapter}</body></html>",
        }
    )


def test_rtf():
    page = read(RTF)
    assert (page.format, page.content, page.notes) == ("rtf", "Café { is **open**.\n\nSecond paragraph.", ())


def test_opendocument_text():
    page = read(odt("<t:h t:outline-level='1'>Plan</t:h><t:p>Dig.</t:p>"), "application/zip")
    assert (page.format, page.title, page.content) == ("odt", "Plan", "# Plan\n\nDig.")


def test_an_inner_link_of_a_book_leads_to_its_section():
    page = read(
        epub("<h1>One</h1><p><a href='#b'>On</a> <a href='https://example.org/'>out</a></p><h1 id='b'>Two</h1>")
    )
    assert "<a " not in page.content
    assert page.links == ("https://example.org/",)
    target = page.content.partition("[On](")[2].partition(")")[0]
    assert narrow(page, View(section=target)).content == "# Two"


def test_truncated_rtf_keeps_its_text_and_says_so():
    page = read(RTF[:-15])
    assert page.content.startswith("Café")
    assert "truncated" in page.notes[0]


def test_a_chapter_that_cannot_be_unpacked_is_not_skipped():
    body = bytearray(epub("<p>Some words to spoil.</p>"))
    body[body.index(b"c.xhtml") + 12] ^= 0xFF
    with pytest.raises(ExtractionError, match="damaged"):
        read(bytes(body))


MANIFEST = f"<m:manifest xmlns:m='{ODF}:manifest:1.0'><m:file-entry><m:encryption-data/></m:file-entry></m:manifest>"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (odt("", **{"META-INF/manifest.xml": MANIFEST}), "password-protected"),
        (odt("<t:p>Dig.</t:p>")[:-30], "truncated"),
        (rb"{\rtf1{\fonttbl{\f0 Ari", "truncated"),
        (compound_file("WordDocument")[:-100], "truncated"),
        (compound_file("Workbook"), "damaged: it cannot be read as XLS"),
    ],
    ids=range(5),
)
def test_a_broken_file_says_how(body, message):
    with pytest.raises(ExtractionError, match=message):
        read(body)


def test_a_zip_bomb_never_reaches_the_converter(monkeypatch):
    monkeypatch.delattr(anydoc, "to_markdown_bytes")
    with pytest.raises(TooLargeError):
        read(odt(" " * 25_000_000))


def test_without_the_package_the_error_names_the_format_and_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "anydoc", None)
    with pytest.raises(ConfigError, match=r"Reading RTF .* pip install firecrawl-anydoc .*legacy"):
        read(RTF)


def test_the_deadline_holds_while_the_converter_is_busy(monkeypatch, clock):
    release = threading.Event()

    def slow(body, parser):
        clock.advance(31)
        release.wait()

    monkeypatch.setattr(anydoc, "to_markdown_bytes", slow)
    try:
        with pytest.raises(DeadlineError):
            read(RTF, deadline=Deadline(30, clock=clock))
    finally:
        release.set()


def test_rtf_has_superscripts_and_no_white_text():
    page = read(
        rb"{\rtf1{\colortbl;\red255\green255\blue255;}10{\super 3} m\super 2\nosupersub  of rye{\cf1 sacks}\par}"
    )
    assert page.content == "10³ m² of rye"
    assert "left out" in page.notes[0]


def test_white_text_stays_where_it_may_have_a_dark_ground():
    page = read(rb"{\rtf1{\colortbl;\red255\green255\blue255;\red0\green0\blue0;}{\highlight2\cf1 sacks}\par}")
    assert page.content == "sacks" and "white" in page.notes[0]


def test_epub_has_superscripts():
    assert read(epub("<p>10<sup>3</sup> on the 1<sup>st</sup>, 2<sup>n</sup></p>")).content == "10³ on the 1st, 2^n"


def test_opendocument_has_superscripts_and_no_white_text():
    styles = (
        f'<o:document-styles xmlns:o="{ODF}:office:1.0" xmlns:style="{ODF}:style:1.0" xmlns:fo="fo"><o:styles>'
        '<style:style style:name="up"><style:text-properties style:text-position="super 58%"/></style:style>'
        '<style:style style:name="white"><style:text-properties fo:color="#ffffff"/></style:style>'
        "</o:styles></o:document-styles>"
    )
    body = (
        f'<text:p xmlns:text="{ODF}:text:1.0">10<text:span text:style-name="up">3</text:span>'
        '<text:span text:style-name="white">sacks</text:span></text:p>'
    )
    assert read(odt(body, **{"styles.xml": styles})).content == "10³"


def with_streams(**streams):
    """A compound file: a sector for the table of sectors, one for the directory, and eight for each stream."""
    end, none = 0xFFFFFFFE, 0xFFFFFFFF

    def entry(name, kind, right, child, start, size):
        stored = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBBIII36xII4x", stored, len(stored), kind, 1, none, right, child, start, size)

    table, directory = [end, end], entry("Root Entry", 5, none, 1, end, 0)
    for number, name in enumerate(streams, 1):
        directory += entry(name, 2, number + 1 if number < len(streams) else none, none, len(table), 4096)
        table += [*range(len(table) + 1, len(table) + 8), end]
    header = struct.pack("<30xH12xII4xIIIII109I", 9, 1, 1, 4096, end, 0, end, 0, 0, *[none] * 108)
    sectors = struct.pack(f"<{len(table)}I", *table).ljust(512, b"\xff") + directory.ljust(512, b"\0")
    return header + sectors + b"".join(stream.ljust(4096, b"\0") for stream in streams.values())


def test_the_text_boxes_of_a_doc_are_read():
    body, boxes = "Body\r", "Rye \x13PAGE\x144\x15 €\rОвёс\r"
    stream = bytearray(1024) + (body + boxes).encode("utf-16-le")
    struct.pack_into("<H", stream, 2, 0xC1)
    struct.pack_into("<8I", stream, 0x4C, len(body), 0, 0, 0, 0, 0, len(boxes), 0)
    pieces = struct.pack("<BIII2xI2x", 2, 16, 0, len(body + boxes), 1024)
    doc = with_streams(WordDocument=bytes(stream), **{"0Table": pieces})
    assert legacy_gaps.text_box_paragraphs(doc, Deadline(60)) == ["Rye 4 €", "Овёс"]


def test_the_hidden_columns_of_an_xls_are_shown():
    def columns(flags):
        return struct.pack("<8H", 0x7D, 12, 1, 1, 900, 0, flags, 0)

    shown, notes = legacy_gaps.with_cells_unhidden(with_streams(Workbook=columns(3)), Deadline(60))
    assert CompoundFile(shown).read("Workbook").startswith(columns(2))
    assert notes == ["The workbook has hidden columns, which are included."]


@pytest.mark.parametrize("look", [b"\x03\x48\x2a\x01", b"\x04\x45\x48\x08\x00"])
@pytest.mark.parametrize(("power", "expected", "has_note"), [("3", "10³", False), ("6", "106", True)])
def test_a_docs_raised_number_is_replaced_if_its_encoding_has_the_character(look, power, expected, has_note):
    stream = bytearray(2048)
    struct.pack_into("<2xH", stream, 0, 0xC1)
    struct.pack_into("<II", stream, 0xFA, 21, 12)
    stream[1024:1027] = f"10{power}".encode()
    struct.pack_into("<3I2B", stream, 1536, 1024, 1026, 1027, 0, 100)
    stream[1736 : 1736 + len(look)], stream[2047] = look, 2
    table = struct.pack("<BI2I2xI2x3I", 2, 16, 0, 3, 1 << 30 | 2048, 1024, 1027, 3)
    doc = with_streams(WordDocument=bytes(stream), **{"0Table": table})
    changed, notes = legacy_gaps.with_numbers_raised(doc, Deadline(5))
    assert CompoundFile(changed).read("WordDocument")[1024:1027].decode("cp1252") == expected
    assert bool(notes) == has_note
