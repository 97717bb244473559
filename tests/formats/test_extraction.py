import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from daedra.errors import CancelledError, DaedraError, ExtractionError, InvalidInputError, NoTextError, TooLargeError
from daedra.formats import text
from daedra.formats.extraction import convert, make_page
from daedra.formats.registry import BY_MEDIA_TYPE
from daedra.models.source import MAX_BODY_BYTES, Conversion, ReadOptions
from daedra.runtime.deadline import Deadline
from tests.support.extracting import compound_file, read, zip_of

OPENINGS = [
    *(b"", b"%PDF-1.4\n", b"{\\rtf1 ", b"<!doctype html>", b"<?xml ?>", b"<rss><channel><item><title>", b"\xff\xfe"),
    *(compound_file(stream) for stream in ("WordDocument", "Workbook", "PowerPoint Document")),
    b"PK\x03\x04",
]
MAIN_PARTS = ["word/document.xml", "xl/workbook.xml", "ppt/presentation.xml", "META-INF/container.xml"]
TAILS = st.binary(max_size=200) | st.text(max_size=200).map(str.encode)
BODIES = st.builds(bytes.__add__, st.sampled_from(OPENINGS), TAILS) | st.builds(
    lambda name, content: zip_of({name: content}), st.sampled_from(MAIN_PARTS), TAILS
)
CHARSETS = ["", "; charset=utf-16", "; charset=utf-7", "; charset=hex", "; charset=unicode_escape", "; charset=?"]


@settings(max_examples=300)
@given(BODIES, st.sampled_from(["", *BY_MEDIA_TYPE]), st.sampled_from(CHARSETS), st.none() | st.text(max_size=20))
def test_any_bytes_give_a_page_or_a_daedra_error(body, media_type, charset, url):
    try:
        page = read(body, media_type + charset, url)
    except DaedraError as error:
        assert str(error).encode()
    else:
        assert page.content.strip()
        assert json.dumps(page.to_dict(), ensure_ascii=False).encode()


@pytest.mark.parametrize("parameters", ["charset*=a\0'b'c", "charset*=a;charset*1=b"])
def test_a_broken_content_type_does_not_keep_a_page_from_being_read(parameters):
    assert read("<p>Text", f"text/html; {parameters}").content == "Text"


def test_a_converter_that_fails_gives_an_error_with_its_cause(monkeypatch):
    monkeypatch.setattr(text, "convert", lambda source: {}["part"])
    with pytest.raises(ExtractionError, match="could not be read as plain text") as raised:
        read("words")
    assert isinstance(raised.value.__cause__, KeyError)


def test_a_body_past_the_limit_is_refused():
    with pytest.raises(TooLargeError, match="50,000,000"):
        read(bytes(MAX_BODY_BYTES + 1))


@pytest.mark.parametrize("body", [b"", b" \r\n", b"\xef\xbb\xbf"])
def test_an_empty_body_is_an_error(body):
    with pytest.raises(NoTextError):
        read(body, "text/plain")


def test_a_cancelled_call_converts_nothing():
    deadline = Deadline(60)
    deadline.cancel()
    with pytest.raises(CancelledError):
        read("words", deadline=deadline)


@pytest.mark.parametrize(
    ("body", "options", "message"),
    [
        ("%PDF-1.4", {"selector": "main"}, "selector applies only to HTML and JSON, and this content is PDF"),
        ("<html><p>Some words.", {"pages": "1"}, "pages applies only to PDF, and this content is HTML"),
    ],
)
def test_an_option_that_does_not_fit_the_format_is_reported(body, options, message):
    with pytest.raises(InvalidInputError, match=message):
        read(body, **options)


def test_pages_may_be_meant_for_the_document_that_a_page_forwards_to():
    body = b'<html><meta http-equiv="refresh" content="0; url=/a.pdf">'
    name, conversion = convert(
        body, content_type=None, url="https://example.org/", options=ReadOptions(pages="2"), deadline=Deadline(60)
    )
    assert (name, conversion.refresh_url) == ("html", "https://example.org/a.pdf")


@pytest.mark.parametrize(
    ("format_name", "url", "title"),
    [
        ("docx", "https://example.org/a.docx", "Heading"),
        ("text", "https://example.org/my%20notes.txt?v=1#top", "my notes.txt"),
        ("text", "https://user:secret@example.org/", "example.org"),
        ("text", None, ""),
    ],
)
def test_without_a_title_the_first_heading_or_the_name_serves(format_name, url, title):
    assert make_page(Conversion("# Heading\n\nText"), format=format_name, url=url).title == title


@pytest.mark.parametrize(
    ("content", "count"),
    [
        ("# Don't re-read\n\n- [the docs](https://example.org/a/b)\n\n| a | 1.5 |\n| --- | --- |", 6),
        ("東京は晴れ。Python 3を使う", 10),
        ("안녕하세요 세계 नमस्ते दुनिया", 4),
    ],
)
def test_words_are_counted_as_a_reader_would(content, count):
    assert make_page(Conversion(content), format="markdown", url=None).word_count == count


def test_lone_surrogates_are_replaced():
    page = make_page(Conversion("a\ud800b", "t\udfff", author="\ud800"), format="pdf", url=None)
    assert (page.content, page.title, page.author) == ("a\ufffdb", "t\ufffd", "\ufffd")
