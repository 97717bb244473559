import sys
import threading

import anydoc
import pytest

from daedra.errors import ConfigError, DeadlineError, ExtractionError, TooLargeError
from daedra.excerpts.view import View, narrow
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
