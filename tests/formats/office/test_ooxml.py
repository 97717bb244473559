"""What holds for Word, Excel and PowerPoint files alike."""

import itertools
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from daedra.errors import CancelledError, DaedraError, DeadlineError, ExtractionError, TooLargeError
from daedra.formats.office import docx, pptx, xlsx
from daedra.formats.office.ooxml import normalize, output
from daedra.runtime.deadline import Deadline
from tests.formats.office import excel, powerpoint, word
from tests.formats.office.package import members_of, rewritten, source, without, xml, zipped

LINES = [f"line{number}" for number in range(60)]
FILES = {
    docx: word.docx("".join(map(word.paragraph, LINES))),
    xlsx: excel.xlsx_of([[line] for line in LINES]),
    pptx: powerpoint.pptx(*(powerpoint.Slide(powerpoint.shape(line)) for line in LINES)),
}
ODD_RELATIONSHIPS = '<Relationship Id="x" Type="a/theme" Target="NULL" Extra="1"/><Relationship Id="y"/>'
each_format = pytest.mark.parametrize(("converter", "body"), FILES.items(), ids=["docx", "xlsx", "pptx"])


def lines_in(conversion):
    return re.findall(r"line\d+", conversion.content)


def strict(name, content):
    if name != "[Content_Types].xml":
        content = re.sub(r"schemas.openxmlformats.org/(?!package)(\w+)/2006", r"purl.oclc.org/ooxml/\1", content)
    return name, content


@each_format
@pytest.mark.parametrize(
    "change",
    [
        strict,
        lambda name, content: (name, strict(name, content)[1].replace("UTF-8", "UTF-16").encode("utf-16")),
        lambda name, content: (name, content.replace("><", "><!-- a comment --><?an instruction?><")),
        lambda name, content: (name.replace("[Content_Types].xml", "lost"), content),
        lambda name, content: (name, content.replace("</Relationships>", f"{ODD_RELATIONSHIPS}</Relationships>")),
        lambda name, content: (name, content.replace(".main+xml", ".macroEnabled.template.main+xml")),
        lambda name, content: (name, re.sub(r"\b([wpar])(?=:\w|=\"http)", r"ns\1", content)),
        lambda name, content: (name, content.replace("UTF-8", "UTF-16").encode("utf-16")),
        lambda name, content: (name, content.replace("><", ">\r\n  <").encode("utf-8-sig")),
        lambda name, content: (name.upper().replace("/", "\\"), content),
        lambda name, content: (name.replace("_rels/.rels", "lost"), content),
    ],
    ids=[
        "strict",
        "strict-utf-16",
        "comments",
        "no-content-types",
        "odd-relationships",
        "template",
        "prefixes",
        "utf-16",
        "indented",
        "windows-names",
        "no-root-relationships",
    ],
)
def test_other_ways_to_save_a_file_read_the_same(converter, body, change):
    changed = zipped(dict(itertools.starmap(change, members_of(body).items())))
    assert lines_in(converter.convert(source(changed))) == LINES


@each_format
def test_properties(converter, body):
    core = xml("core", "<dc:title>Tides</dc:title><dc:creator>Harbour board</dc:creator><dc:language>cy</dc:language>")
    result = converter.convert(source(zipped(members_of(body) | {"docProps/core.xml": core})))
    assert (result.title, result.author, result.language) == ("Tides", "Harbour board", "cy")


@each_format
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_entities_are_never_resolved(converter, body, encoding):
    doctype = f'<!--{" " * 70_000}--><!DOCTYPE x [<!ENTITY e "expanded">]>'
    members = {
        name: content.replace(' encoding="UTF-8"?>', f"?>{doctype}").replace("line1<", "&e;<").encode(encoding)
        for name, content in members_of(body).items()
    }
    with pytest.raises(ExtractionError, match="entities are never resolved"):
        converter.convert(source(zipped(members)))


@each_format
def test_the_deadline_leaves_what_was_read(converter, body):
    clock = itertools.count()
    converter.convert(source(body, Deadline(10_000, clock=clock.__next__)))
    seconds = next(clock) - 20
    result = converter.convert(source(body, Deadline(seconds, clock=clock.__next__)))
    read = lines_in(result)
    assert 0 < len(read) < len(LINES)
    assert read == LINES[: len(read)]
    assert result.partial
    assert result.notes == (f"Reading timed out after {seconds} s, so the text ends early.",)


@each_format
def test_no_time_at_all_and_cancellation_are_errors(converter, body):
    with pytest.raises(DeadlineError):
        converter.convert(source(body, Deadline(0)))
    cancelled = Deadline(60)
    cancelled.cancel()
    with pytest.raises(CancelledError):
        converter.convert(source(body, cancelled))


@each_format
def test_a_cut_at_the_limit_is_said(converter, body, monkeypatch):
    monkeypatch.setattr(output, "MAX_CHARACTERS", 52)
    result = converter.convert(source(body))
    assert lines_in(result) == LINES[:10]
    assert "cut at the limit" in result.notes[0]


def test_a_huge_body_reads_like_a_small_one(monkeypatch):
    body = word.docx(word.paragraph("a", style="Heading1") * 50 + word.table([word.cell("b"), word.cell("c")]))
    whole = docx.convert(source(body))
    monkeypatch.setattr(normalize, "MAX_TREE_BYTES", 10_000)
    assert docx.convert(source(body)) == whole


def test_one_huge_element_is_refused(monkeypatch):
    monkeypatch.setattr(normalize, "MAX_TREE_BYTES", 100_000)
    assert docx.convert(source(word.docx(word.paragraph("a") * 5000))).content.count("a") == 5000
    with pytest.raises(TooLargeError):
        docx.convert(source(word.docx(word.paragraph("a" * 200_000))))


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (without(FILES[docx], "word/document.xml"), "word/document.xml is missing"),
        (rewritten(FILES[docx], "</w:body>", ""), "not well-formed"),
        (word.docx("<w:sdt>" * 5000 + "</w:sdt>" * 5000), "nested too deeply"),
    ],
    ids=range(3),
)
def test_damage_is_named(body, cause):
    with pytest.raises(ExtractionError, match=f"damaged.*{cause}"):
        docx.convert(source(body))


@each_format
@given(st.data())
def test_a_corrupted_byte_gives_true_text_or_our_own_error(converter, body, data):
    at = data.draw(st.integers(0, len(body) - 1))
    try:
        result = converter.convert(source(body[:at] + bytes([body[at] ^ 0xFF]) + body[at + 1 :]))
    except DaedraError:
        return
    assert lines_in(result) == LINES or result.notes


def test_a_strict_namespace_may_be_split_between_chunks(monkeypatch):
    monkeypatch.setattr("daedra.formats.archive._CHUNK_BYTES", 7)
    body = zipped(dict(itertools.starmap(strict, members_of(FILES[docx]).items())))
    assert lines_in(docx.convert(source(body))) == LINES


@pytest.mark.parametrize(
    ("converter", "missing", "expected"),
    [
        (docx, "docx", "pip install python-docx"),
        (xlsx, "openpyxl", "pip install openpyxl"),
        (pptx, "lxml", "pip install lxml"),
        (xlsx, "lxml", "line59"),
        (pptx, "docx", "line59"),
    ],
)
def test_a_format_needs_only_its_own_package(converter, missing, expected):
    program = f"import sys, daedra; sys.modules[{missing!r}] = None\n"
    program += "print(daedra.extract(sys.stdin.buffer.read()).content)"
    done = subprocess.run([sys.executable, "-c", program], input=FILES[converter], capture_output=True)
    assert expected in (done.stdout + done.stderr).decode()


def test_the_deadline_holds_in_a_document_without_text():
    with pytest.raises(DeadlineError):
        docx.convert(source(word.docx("<w:p/>" * 100), Deadline(45, clock=itertools.count().__next__)))
