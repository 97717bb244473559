"""Long documents, converted in several runs. Time passes by one second whenever a deadline is looked at."""

import itertools
import re
import sys
from functools import partial

import pytest

from daedra import Client, Settings
from daedra import client as client_module
from daedra.errors import DeadlineError, InvalidInputError
from daedra.formats.ocr import RecognizedText
from daedra.formats.pdf import page_reader
from daedra.formats.pdf.ocr import scans
from daedra.mcp.framing import RULE
from daedra.mcp.page_replies import page_reply
from daedra.runtime.deadline import Deadline
from tests.formats.office.excel import Sheet, rows_of, xlsx
from tests.formats.pdf.test_scans import scan
from tests.support.pdf import Builder, stream, string, text

PAGES = 120
SHORT = 400
LONG = 80_000


@pytest.fixture(autouse=True)
def ticking_clock(monkeypatch):
    monkeypatch.setattr(client_module, "Deadline", partial(Deadline, clock=itertools.count().__next__))


@pytest.fixture
def client():
    with Client(Settings(allow_private=True)) as client:
        yield client


def manual(blank_pages=0):
    """A chapter on every tenth page. Its bookmark names the page directly, or through a named destination."""
    builder = Builder()
    tree, pages, following, names = builder.add(), [], b"null", b""
    for number in range(1, PAGES + blank_pages + 1):
        content = text("Harbour manual", y=40, size=8) + text(f"This is the text of leaf {number}.", y=300)
        if number % 10 == 1:
            content += text(f"Dock {chr(65 + number // 10)}", y=250, size=18, font="Bold")
        contents = builder.add(stream(content if number <= PAGES else b""))
        pages.append(builder.add(b"<< /Type /Page /Parent %s /Contents %s >>" % (tree, contents)))
    for chapter in reversed(range(PAGES // 10)):
        target = b"/Dest [%s /Fit]" % pages[10 * chapter]
        if chapter % 2:
            names += b"(c%d) << /D [%s /Fit] >> " % (chapter, pages[10 * chapter])
            target = b"/A << /S /GoTo /D (c%d) >>" % chapter
        following = builder.add(
            b"<< /Title %s %s /Next %s >>" % (string(f"Dock {chr(65 + chapter)}"), target, following)
        )
    entries = (len(pages), b" ".join(pages), builder.resources({}, {}))
    builder.fill(tree, b"<< /Type /Pages /Count %d /Kids [%s] /MediaBox [0 0 612 792] /Resources %s >>" % entries)
    destinations = b"/Names << /Dests << /Kids [<< /Names [%s] >>] >> >>" % names
    catalog = b"<< /Type /Catalog /Pages %s /Outlines << /First %s >> %s >>" % (tree, following, destinations)
    return builder.save(b"/Root " + builder.add(catalog))


def all_parts(read, **options):
    parts = [read(start_index=0, **options)]
    while parts[-1].part.next_index is not None:
        assert len(parts) < 200
        parts.append(read(start_index=parts[-1].part.next_index, **options))
    return parts


def whole(body):
    return Client(Settings()).extract(body, timeout=LONG).content


@pytest.fixture
def pages_read(monkeypatch):
    numbers, read_page = [], page_reader.read_page

    def counting(file, number, *rest):
        numbers.append(number)
        return read_page(file, number, *rest)

    monkeypatch.setattr(page_reader, "read_page", counting)
    return numbers


@pytest.mark.parametrize("headers", [{}, {"Cache-Control": "no-store"}])
def test_the_parts_of_a_long_pdf_join_to_the_whole(client, serve, pages_read, headers):
    body = manual()
    server = serve(lambda exchange: exchange.reply(body, headers={"Content-Type": "application/pdf", **headers}))
    parts = all_parts(partial(client.fetch, server.url), max_length=1500, timeout=SHORT * 2)
    assert len(pages_read) < 2 * PAGES
    assert "".join(part.content for part in parts) == whole(body)
    assert (parts[0].partial, parts[-1].partial, len(server.requests)) == (True, False, 1)
    assert parts[-1].notes == (f"This text starts on page {parts[-1].positions.pages[0].number}.",)


def test_visit_page_reads_to_the_end_and_lists_what_is_ahead(serve):
    body = manual()
    url = serve(lambda exchange: exchange.reply(body, headers={"Content-Type": "application/pdf"})).url
    headers, texts, start = [], [], 0
    with Client(Settings(allow_private=True, timeout=SHORT * 2)) as client:
        while start is not None:
            reply = page_reply(client, url, {"start_index": int(start), "max_length": 900, "fallback": False}, 36_000)
            header, _, content = reply.partition(RULE)
            headers.append(header)
            texts.append(content)
            start = next(iter(re.findall(r"start_index=(\d+)", header)), None)
    assert "".join(texts) == whole(body)
    assert "read so far" in headers[0]
    assert "- Dock L (page 111)" in headers[0]
    assert "read so far" not in headers[-1]


def test_a_repeated_call_for_all_the_text_carries_on(client):
    body = manual()
    texts = [client.extract(body, timeout=SHORT * 2)]
    while texts[-1].partial:
        assert "carries on" in texts[-1].notes[-1]
        texts.append(client.extract(body, timeout=SHORT * 2))
        assert texts[-1].content.startswith(texts[-2].content)
        assert len(texts) < 30
    assert len(texts) > 1
    assert texts[-1].content == whole(body)


def test_a_section_is_found_by_its_bookmark_without_the_pages_before_it(client, pages_read):
    page = client.extract(manual(), section="dock j", timeout=SHORT * 4)
    assert page.content.startswith("# Dock J")
    assert re.findall(r"leaf (\d+)", page.content) == [str(number) for number in range(91, 101)]
    assert not page.partial
    assert 60 not in pages_read


def test_an_unknown_section_says_that_not_all_was_read(client):
    with pytest.raises(InvalidInputError, match="Only a part of the document was read"):
        client.extract(manual(), section="Lighthouse", timeout=SHORT)


def test_an_index_that_is_not_reached_in_time_is_reached_by_repeating(client):
    body = manual()
    expected = whole(body)
    read = partial(client.extract, body, start_index=len(expected) - 50, max_length=100, timeout=SHORT)
    with pytest.raises(DeadlineError, match="repeat the call"):
        read()
    assert read(timeout=LONG).content == expected[-50:]


def test_blank_pages_at_the_end_give_an_empty_last_part(client):
    body = manual(blank_pages=400)
    first = client.extract(body, max_length=10**6, timeout=3000)
    last = client.extract(body, start_index=first.part.next_index, max_length=10**6, timeout=LONG)
    assert (first.content, last.content, last.part.next_index, last.partial) == (whole(body), "", None, False)


def test_without_a_cache_the_last_part_says_to_use_pages():
    page = Client(Settings(cache_bytes=0)).extract(manual(), max_length=10**6, timeout=SHORT)
    assert (page.partial, page.part.next_index) == (True, None)
    assert "use pages" in page.notes[0]


def test_a_range_of_pages_has_its_running_header_once(client):
    content = client.extract(manual(), pages="55", timeout=LONG).content
    assert content == "<!-- page 55 -->\n\nHarbour manual\n\nThis is the text of leaf 55."


def test_the_parts_of_a_workbook_join_to_the_whole(client):
    rows = [[f"boat {number}", number] for number in range(300)]
    body = xlsx(Sheet(rows_of(rows)), Sheet("", "Unused"), Sheet(rows_of(rows), "Second"))
    parts = all_parts(partial(client.extract, body), max_length=2000, timeout=250)
    assert "".join(part.content for part in parts) == whole(body)
    assert (parts[0].partial, parts[-1].partial, parts[-1].notes) == (True, False, ("Empty sheets: Unused.",))


def test_a_workbook_that_is_read_in_parts_keeps_its_links_and_merged_cells(client):
    rows = [["Quay", "Boat", "Berth"], ["North", "Heron", 0], *([None, f"boat {n}", n] for n in range(300))]
    after = '<mergeCells><mergeCell ref="A2:A302"/></mergeCells>'
    after += '<hyperlinks><hyperlink ref="B2" r:id="a"/><hyperlink ref="B300" r:id="a"/></hyperlinks>'
    body = xlsx(Sheet(rows_of(rows), after=after, related=[("a", "hyperlink", "https://example.org/")]))
    parts = all_parts(partial(client.extract, body), max_length=2000, timeout=250)
    assert parts[0].partial and "| North | [Heron](https://example.org/) | 0 |" in parts[0].content
    assert "".join(part.content for part in parts) == whole(body)


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for tesseract is a shell script")
def test_ocr_carries_on_at_the_page_that_it_had_no_time_for(tmp_path, monkeypatch):
    program = tmp_path / "tesseract"
    program.write_text('#!/bin/sh\nprintf "List\\neng\\n"\n')
    program.chmod(0o755)
    calls = itertools.count(1)

    def slow_on_the_third_call(pictures, tesseract, deadline):
        if next(calls) == 3:
            raise DeadlineError("timed out")
        return RecognizedText(["Scanned words."], is_doubtful=False)

    monkeypatch.setattr(scans, "_read_pictures", slow_on_the_third_call)
    monkeypatch.setattr(scans, "MAX_PROCESSES", 1)
    read = partial(Client(Settings(ocr=program)).extract, scan(b"/Filter /DCTDecode", b"x", *[b""] * 5), timeout=LONG)
    first = read(max_length=10)
    assert (first.partial, first.notes[1]) == (True, "Time ran out before pages 3-5; use pages to read on.")
    second = read()
    assert (second.partial, re.findall(r"page (\d)", second.content)) == (False, list("12345"))
    assert second.notes == ("The text of pages 1-5 was read by OCR, and may have mistakes.",)


def test_the_page_starts_of_a_continued_pdf_are_those_of_the_whole(client):
    body = manual()
    assert client.extract(body, max_length=500, timeout=SHORT * 2).partial
    page = client.extract(body, timeout=LONG)
    markers = [page.content[marker.start : marker.end] for _, marker, _ in page.positions.pages]
    assert markers == [f"<!-- page {number} -->" for number in range(1, PAGES + 1)]
