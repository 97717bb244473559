"""PDF files as wholes: metadata, ranges, protection, damage and limits."""

import itertools
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import daedra
from daedra.errors import (
    CancelledError,
    DaedraError,
    DeadlineError,
    ExtractionError,
    InvalidInputError,
    NoTextError,
    TooLargeError,
)
from daedra.formats.pdf import page_reader
from daedra.formats.pdf.file import pypdf_private
from daedra.runtime.deadline import Deadline
from tests.support.pdf import IMAGE, encrypted, lines, pdf, plain_stream, read, text
from tests.support.web import ROOT

BOMB = b" " * 25_000_000


def numbered(count):
    return [text(f"Text of leaf {number}.", y=300) for number in range(1, count + 1)]


def expected(*numbers):
    return "\n\n".join(f"<!-- page {number} -->\n\nText of leaf {number}." for number in numbers)


def ticking(checks):
    """A deadline that passes after it was looked at so many times."""
    return Deadline(checks, clock=itertools.count().__next__)


def convert_in_new_process(body, tmp_path, setup=""):
    (tmp_path / "file").write_bytes(body)
    script = f"import sys; {setup}\nimport daedra\nprint(daedra.extract(open(sys.argv[1], 'rb').read()).content)"
    return subprocess.run([sys.executable, "-c", script, tmp_path / "file"], capture_output=True, text=True)


def test_metadata():
    info = {"Title": "Überblick 港", "Author": "Port Office", "CreationDate": "D:20240305120000Z"}
    page = daedra.extract(pdf(text("Spring 2024"), info=info, catalog=b"/Lang (de)"), content_type="text/html")
    assert (page.format, page.title, page.author) == ("pdf", "Überblick 港", "Port Office")
    assert (page.published, page.language, page.content) == ("2024-03-05", "de", "Spring 2024")


@pytest.mark.parametrize("opening", ["Read in May 1962", "Printed in 1962, scanned in 2024", "No date at all"])
def test_the_date_of_a_file_is_not_that_of_its_text(opening):
    assert read(pdf(text(opening), info={"CreationDate": "D:20240305"})).published is None


SECTION = text("Repairs", y=400, size=13) + text("The wall is sound again, says the mason.", y=430)
OPENING_PROSE = lines(
    ["the tide came in and went out again, as it had on all the days before this one, and"] * 6, y=100
)


@pytest.mark.parametrize(
    ("pages", "wanted", "title"),
    [
        ([SECTION], None, "Repairs"),
        ([b"", SECTION], None, "Repairs"),
        ([OPENING_PROSE + text("Harbour", y=300, size=20)], None, "Harbour"),
        ([OPENING_PROSE + SECTION], None, "the wall.pdf"),
        ([text("A few words."), SECTION], None, "the wall.pdf"),
        ([text("A few words."), SECTION], "2", "the wall.pdf"),
    ],
)
def test_a_title_comes_only_from_the_opening(pages, wanted, title):
    assert daedra.extract(pdf(*pages), url="https://example.org/the%20wall.pdf?a=b/c", pages=wanted).title == title


@pytest.mark.parametrize("title", ["", "untitled", "Microsoft Word - draft3", "report.dvi"])
def test_a_placeholder_title_gives_way_to_the_heading(title):
    page = text("Harbour", y=100, size=20) + text("The wall is sound.")
    conversion = read(pdf(page, info={"Title": title, "CreationDate": "D:20249999"}))
    assert (conversion.title, conversion.published) == ("Harbour", None)


@pytest.mark.parametrize(
    ("typed", "numbers"),
    [
        ("3", [3]),
        ("2-4", [2, 3, 4]),
        ("1,4-5", [1, 4, 5]),
        ("24-", [24, 25]),
        ("-2", [1, 2]),
        (" 11 – 12 , 20 ,", [11, 12, 20]),
        ("9 2 2-3", [2, 3, 9]),
        ("２－３", [2, 3]),
        ("25-99", [25]),
    ],
)
def test_pages(typed, numbers):
    conversion = read(pdf(*numbered(25)), typed)
    assert conversion.content == expected(*numbers)
    assert conversion.notes[0].startswith("The PDF has 25 pages; this is page")


@pytest.mark.parametrize("typed", ["0", "4", "4-", "3-1", "two", "1-2-3", "-", ",", "1.5", "9" * 5000, "1" * 10])
def test_wrong_pages_name_the_page_count(typed):
    with pytest.raises(InvalidInputError, match="has 3 pages"):
        read(pdf(*numbered(3)), typed)


def test_a_range_does_not_pay_for_the_other_pages():
    conversion = read(pdf(*numbered(1000)), "777", ticking(300))
    assert (conversion.content, conversion.partial) == (expected(777), False)


def test_a_wrong_page_count_loses_nothing():
    assert read(pdf(*numbered(3)).replace(b"/Count 3", b"/Count 1"), "3").content == expected(3)


def test_bytes_around_the_file_do_no_harm():
    assert read(b"\r\n\r\n" + pdf(*numbered(2)) + b"\0" * 5000).content == expected(1, 2)


@pytest.mark.parametrize("algorithm", ["RC4-128", "AES-128", "AES-256"])
def test_an_empty_password_opens_the_file_and_another_is_named(algorithm):
    body = pdf(text("Open to all."))
    assert read(encrypted(body, "", algorithm)).content == "Open to all."
    with pytest.raises(ExtractionError, match="password-protected"):
        read(encrypted(body, "secret", algorithm))


@pytest.mark.parametrize("algorithm", ["AES-128", "AES-256"])
def test_a_missing_cipher_package_is_named(algorithm, tmp_path):
    body = encrypted(pdf(text("Open to all.")), "", algorithm)
    done = convert_in_new_process(body, tmp_path, "sys.modules.update(cryptography=None, Crypto=None, Cryptodome=None)")
    assert "ConfigError" in done.stderr
    assert "pip install pycryptodome" in done.stderr


def test_a_missing_pypdf_is_named(tmp_path):
    assert "pip install pypdf" in convert_in_new_process(pdf(b""), tmp_path, "sys.modules['pypdf'] = None").stderr


@pytest.mark.parametrize(
    "change",
    [
        "del pypdf._cmap.get_encoding",
        "del pypdf._codecs.charset_encoding['/Symbol']",
        "sys.modules['pypdf._codecs.core_font_metrics'] = None",
        "pypdf.generic.StreamObject.__init__ = lambda self: None",
        "del pypdf.apply_configuration",
    ],
)
def test_a_pypdf_without_the_names_that_we_use_is_a_config_error(change, tmp_path):
    done = convert_in_new_process(pdf(text("Words.")), tmp_path, f"import pypdf._cmap; {change}")
    assert "ConfigError: Reading PDF does not work with pypdf" in done.stderr
    assert 'pip install --upgrade "pypdf>=7,<8"' in done.stderr


def test_the_advised_pypdf_is_the_one_that_the_package_requires():
    bounds = pypdf_private.REQUIREMENT.removeprefix("pypdf")
    assert f"pypdf[cryptodome]{bounds}" in (ROOT / "setup.cfg").read_text(encoding="utf-8").split()


def test_one_module_imports_the_private_parts_of_pypdf():
    private = re.compile(r"\bpypdf(?:\.\w+)*(?:\.| import .*\b)_")
    users = {path.name for path in (ROOT / "daedra").rglob("*.py") if private.search(path.read_text(encoding="utf-8"))}
    assert users == {"pypdf_private.py"}


@pytest.mark.parametrize(
    "handler", [b"/Filter /Adobe.PubSec", b"/Filter /Standard /SubFilter /adbe.pkcs7.s5", b"/Filter /Standard /V 9"]
)
def test_protection_other_than_a_password_is_named(handler):
    body = pdf(text("Closed.")).replace(b"/Root", b"/Encrypt << %s >> /Root" % handler)
    with pytest.raises(ExtractionError, match="certificate or a rights manager"):
        read(body)


def test_words_in_an_error_of_pypdf_do_not_decide_its_kind():
    with pytest.raises(ExtractionError, match="damaged"):
        read(pdf(text("Words."), pack=lambda content: plain_stream(content, b"/Filter /Encryption")))


def test_a_repaired_file_is_read_in_silence(tmp_path):
    done = convert_in_new_process(pdf(text("Mended.")).replace(b"startxref\n", b"startxref\n1"), tmp_path)
    assert (done.stdout.strip(), done.stderr) == ("Mended.", "")


def test_a_scan_needs_ocr():
    with pytest.raises(NoTextError, match=r"no text.*scan.*OCR"):
        read(pdf(IMAGE, IMAGE))


def test_a_mixed_file_names_its_scanned_pages_but_not_its_blank_ones():
    conversion = read(pdf(*numbered(1), IMAGE, IMAGE, b"", IMAGE))
    assert conversion.content == expected(1)
    assert conversion.notes == (
        "Could not read pages 2-3, 5: only pictures and no text, as in a scan; "
        "needs OCR (OCR is turned off by DAEDRA_OCR).",
    )
    assert not conversion.partial


@pytest.mark.parametrize("share", [0.1, 0.5, 0.8])
def test_a_truncated_file_says_so(share):
    body = pdf(*numbered(5))
    with pytest.raises(ExtractionError, match="truncated"):
        read(body[: int(len(body) * share)])


def test_a_damaged_file_says_so():
    with pytest.raises(ExtractionError, match="damaged"):
        read(b"%PDF-1.7\n" + b"noise " * 100 + b"\n%%EOF\n")


def test_a_damaged_page_is_named_and_the_others_are_read():
    def pack(content):
        return plain_stream(content, b"/Filter /FlateDecode" * content.startswith(b"noise"))

    conversion = read(pdf(*numbered(1), b"noise" * 20, pack=pack))
    assert (conversion.content, conversion.notes) == (expected(1), ("Could not read page 2 in full: damaged.",))


def test_a_page_tree_with_a_loop_ends():
    body = pdf(*numbered(2))
    tree = body.split(b"/Parent ")[1].split(b" /")[0]
    assert read(body.replace(b"/Kids [", b"/Kids [" + tree + b" ")).content == expected(1, 2)


def test_a_stream_bomb_is_refused_or_named():
    with pytest.raises(TooLargeError, match="20 MB"):
        read(pdf(BOMB))
    conversion = read(pdf(*numbered(1), BOMB))
    assert conversion.content == expected(1)
    assert "page 2 in full: past the limit" in conversion.notes[0]


def test_text_past_the_limit_is_said_to_be_left(monkeypatch):
    monkeypatch.setattr(page_reader, "MAX_CHARS", 20)
    conversion = read(pdf(*numbered(5)))
    assert conversion.content == expected(1, 2)
    assert "before pages 3-5; use pages" in conversion.notes[0]


@pytest.mark.parametrize(
    "endless",
    [b"0 0 m 1 1 l S " * 500_000, b"[" + b"(a)" * 1_000_000, b"(" * 1_000_000, b"/A Do"],
    ids=["drawing", "one array", "one string", "nested forms"],
)
def test_the_deadline_holds_inside_a_page(endless):
    forms = {name: b"/%s Do " % inner.encode() * 50 for name, inner in itertools.pairwise("ABCDEFG")}
    first, second, third = numbered(3)
    conversion = read(pdf(first, second + endless, third, forms=forms | {"G": text(" ")}), deadline=ticking(400))
    assert (conversion.content, conversion.partial) == (expected(1, 2), True)
    assert conversion.notes == (
        "Could not read page 2 in full: out of time.",
        "Time ran out before page 3; use pages to read on.",
    )


def test_a_deadline_before_any_text_is_an_error():
    with pytest.raises(DeadlineError, match="after 200 s"):
        read(pdf(b"q Q " * 500_000), deadline=ticking(200))


def test_cancelling_is_not_a_partial_result():
    ticks = itertools.count()

    def clock():
        if next(ticks) == 300:
            deadline.cancel()
        return 0

    deadline = Deadline(10, clock=clock)
    with pytest.raises(CancelledError):
        read(pdf(*numbered(200)), deadline=deadline)


SOUND = pdf(lines(["• One", "2. Two"]) + text("ab", 300, font="Any"), *numbered(1), outline=["One"], pack=plain_stream)


@given(st.lists(st.tuples(st.integers(0, len(SOUND) - 1), st.sampled_from(b"09-.()[]<>/ R\0")), max_size=6))
def test_any_damage_gives_text_or_our_own_error(changes):
    body = bytearray(SOUND)
    for position, byte in changes:
        body[position] = byte
    try:
        assert read(bytes(body)).content
    except DaedraError as error:
        assert "PDF" in str(error)
