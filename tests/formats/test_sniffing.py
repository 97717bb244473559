import gzip
import random

import pytest

from daedra.errors import ExtractionError, UnsupportedError
from daedra.formats.registry import BY_EXTENSION, BY_MEDIA_TYPE, FORMATS
from daedra.formats.sniffing import sniff
from tests.support.extracting import compound_file, zip_of

NOISE = random.Random(1).randbytes(4000)
RSS = b"<?xml version='1.0'?>\n<!-- made by a script -->\n<rss version='2.0'><channel/></rss>"


def kind(body, media_type="", name=""):
    return sniff(body, media_type=media_type, charset=None, name=name).name


def test_no_media_type_or_extension_belongs_to_two_formats():
    assert len(BY_MEDIA_TYPE) == sum(len(entry.media_types) for entry in FORMATS.values())
    assert len(BY_EXTENSION) == sum(len(entry.extensions) for entry in FORMATS.values())


@pytest.mark.parametrize(
    ("body", "media_type", "name", "expected"),
    [
        (b"%PDF-1.7\n", "text/html", "a.html", "pdf"),
        (b"Warning: headers sent\n%PDF-1.4\n...\nstartxref\n9\n%%EOF\n", "text/html", "", "pdf"),
        (b"A PDF starts with %PDF-1.4 and so on.", "", "", "text"),
        (b"{\\rtf1 hi}", "application/msword", "a.doc", "rtf"),
        (b"\xef\xbb\xbf\n<!DOCTYPE html><p>Sign in", "application/pdf", "a.pdf", "html"),
        ("<html><p>wide".encode("utf-16"), "", "", "html"),
        (b"<?xml version='1.0'?><html xmlns='http://www.w3.org/1999/xhtml'/>", "application/xml", "", "html"),
        (b"<table><tr><td>1</table>", "application/vnd.ms-excel", "a.xls", "html"),
        (b"just words", "text/html", "", "html"),
        (b"<div>fragment</div>", "", "", "html"),
        (b"<div>fragment</div>", "text/plain", "a.html", "text"),
        (b"<script>let a</script>", "", "App.svelte", "text"),
        (b"<?php echo 1 ?>\n<html>", "text/plain", "index.php", "text"),
        (b"<p align=center>Logo</p>\n\n# Tool", "text/markdown", "", "markdown"),
        (b"<p align=center>Logo</p>\n\n# Tool", "text/plain", "README.MD", "markdown"),
        (b"# Site\n", "text/plain", "llms.txt", "markdown"),
        (b"# comment\nx = 1\n", "text/x-python", "a.py", "text"),
        (b'{"a": "<b>"}', "text/html", "", "json"),
        (b"[section]\nkey = 1", "", "", "text"),
        (b"{broken", "application/ld+json", "", "json"),
        (b"a,b\n1,2\n", "application/vnd.ms-excel", "a.csv", "text"),
        (b"a,b\n1,2\n", "application/octet-stream", "a.csv", "csv"),
        (b"<?xml version='1.0'?><urlset/>", "text/html", "", "xml"),
        (b"<feed><animal/></feed>", "application/xml", "", "xml"),
        (b"<feed xmlns='http://www.w3.org/2005/Atom'/>", "text/plain", "", "feed"),
        (RSS, "text/html", "", "feed"),
        (b"Not found", "application/pdf", "a.pdf", "text"),
        (b"BMW and MZ are makes of motorcycle", "", "", "text"),
        (b"\x1b[31mred\x1b[0m\x0c\x1a", "", "", "text"),
        ("text".encode("utf-32"), "", "", "text"),
    ],
)
def test_leading_bytes_outrank_the_header_and_the_header_the_name(body, media_type, name, expected):
    assert kind(body, media_type, name) == expected


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        ({"word/document2.xml": "", "word/embeddings/a.xlsx": ""}, "docx"),
        ({"xl/workbook.xml": "", "xl/vbaProject.bin": ""}, "xlsx"),
        ({"xl/workbook.bin": ""}, "xlsb"),
        ({"ppt\\presentation.xml": ""}, "pptx"),
        ({"[Content_Types].xml": "application/vnd.ms-word.document.macroEnabled.main+xml", "main.xml": ""}, "docx"),
        ({"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "content.xml": ""}, "ods"),
        ({"META-INF/container.xml": ""}, "epub"),
    ],
)
def test_a_zip_is_known_by_its_members(members, expected):
    assert kind(zip_of(members), "application/pdf", "a.odt") == expected


@pytest.mark.parametrize(
    ("streams", "expected"),
    [(["WordDocument", "Workbook"], "doc"), (["Workbook", "WordDocument"], "xls"), (["PowerPoint Document"], "ppt")],
)
def test_a_compound_file_is_known_by_its_own_stream_not_by_its_text_or_an_embedded_object(streams, expected):
    assert kind(compound_file(*streams, text="EncryptedPackage\0 Book\0")) == expected


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (compound_file("EncryptionInfo", "EncryptedPackage"), "password-protected"),
        (compound_file("WordDocument")[:1024], "truncated"),
        (compound_file("WordDocument")[:20], "truncated"),
        (compound_file("WordDocument")[:1024] + bytes(512), "damaged"),
        (zip_of({"word/document.xml": NOISE})[:2000], "truncated"),
        (NOISE, "damaged: it is said to be DOCX"),
    ],
    ids=range(6),
)
def test_a_broken_document_says_how(body, message):
    with pytest.raises(ExtractionError, match=message):
        kind(body, name="a.docx")


@pytest.mark.parametrize(
    ("body", "what"),
    [
        (b"\0\0\0\x18ftypmp42", "MP4"),
        (b"MZ" + NOISE, "Windows executable"),
        (gzip.compress(b"text", mtime=0), "gzip file"),
        (zip_of({"word/notes.txt": "a"}), "zip archive"),
        (compound_file("__properties_version1.0"), "Outlook message"),
        ("no byte-order mark".encode("utf-16-le"), "UTF-16 text"),
        (NOISE, "unknown kind .sent as text/html"),
    ],
    ids=range(7),
)
def test_other_binary_content_is_named(body, what):
    with pytest.raises(UnsupportedError, match=what):
        kind(body, "text/html")
