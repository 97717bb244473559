"""OCR with the real tesseract, on pages that Pillow draws."""

import io
import itertools
import shutil
import struct
import sys
import zlib
from types import SimpleNamespace

import pytest
from PIL import Image, ImageDraw, ImageFont, TiffImagePlugin

from daedra import Client, Settings
from daedra.errors import ConfigError, DeadlineError, ExtractionError, UnsupportedError
from daedra.formats.ocr import RecognizedText
from daedra.formats.pdf.ocr import scans
from daedra.runtime.deadline import Deadline
from tests.support.pdf import HEIGHT, Builder, lines, plain_stream, read, stream, text

LINES = [
    "The miller opens the sluice when the tide",
    "has left the pond, and the wheel turns",
    "for five hours before the sea comes back.",
]
SENTENCE = " ".join(LINES)
needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="the program tesseract is not installed")


def picture(repeats=1):
    image = Image.new("L", (900, 60 + 150 * repeats), 255)
    ImageDraw.Draw(image).multiline_text(
        (30, 30), "\n".join(LINES * repeats), font=ImageFont.load_default(36), spacing=12
    )
    return image


def saved(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def scan(entries, data, *pages, size=(900, 210)):
    """A PDF whose pages draw one image; each of `pages` is further content."""
    builder = Builder()
    image = builder.add(plain_stream(data, b"/Subtype /Image /Width %d /Height %d %s" % (*size, entries)))
    font = builder.add(b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>")
    resources = b"/Resources << /XObject << /Scan %s >> /Font << /Plain %s >> >>" % (image, font)
    contents = [b"q 612 0 0 792 0 0 cm /Scan Do Q " + page for page in pages or [b""]]
    tree = builder.page_tree(contents, b"/MediaBox [0 0 612 792] " + resources, b"", stream)
    return builder.save(b"/Root " + builder.add(b"<< /Type /Catalog /Pages %s >>" % tree))


def extract(body, timeout=100, **settings):
    return Client(Settings(**settings)).extract(body, timeout=timeout)


def flate(mode, entries):
    return scan(b"/Filter /FlateDecode " + entries, zlib.compress(picture().convert(mode).tobytes()))


SCANS = {
    "jpeg": lambda: saved(picture(), "PDF"),
    "ccitt": lambda: saved(picture().point(lambda shade: 255 * (shade > 128)).convert("1"), "PDF"),
    "palette": lambda: saved(picture().convert("P"), "PDF"),
    "rgb": lambda: flate("RGB", b"/ColorSpace /DeviceRGB /BitsPerComponent 8"),
    "cmyk": lambda: flate("CMYK", b"/ColorSpace /DeviceCMYK /BitsPerComponent 8"),
    "upside down": lambda: saved(picture(3).rotate(180), "PDF"),
    "sideways": lambda: saved(picture(3).rotate(90, expand=True), "PDF"),
    "png": lambda: saved(picture(), "PNG"),
}


@needs_tesseract
@pytest.mark.parametrize("kind", SCANS)
def test_a_scan_is_read_and_says_so(kind):
    page = extract(SCANS[kind]())
    assert SENTENCE in " ".join(page.content.split())
    assert len(page.notes) == 1 and "read by OCR" in page.notes[0]


@needs_tesseract
def test_scans_keep_their_place_among_pages_with_text():
    typed = b"".join(text(f"Typed line {n} of a page that has its own text.", y=700 - 14 * n) for n in range(9))
    body = scan(b"/Filter /DCTDecode", saved(picture(), "JPEG"), b"", typed, text("Stamped copy"))
    page = extract(body)
    _, first, second, third = page.content.split("<!-- page ")
    assert "miller" in first and "miller" not in second and "Stamped copy" in third and "miller" in third
    assert "pages 1, 3" in page.notes[0] or "pages 1 and 3" in page.notes[0]


@needs_tesseract
def test_data_that_is_no_picture_is_never_given_to_tesseract(tmp_path):
    """tesseract would take it for a list of files to read."""
    picture().save(tmp_path / "private.png")
    with pytest.raises(ExtractionError, match="picture is damaged"):
        extract(scan(b"/Filter /DCTDecode", f"{tmp_path / 'private.png'}\n".encode()))


@needs_tesseract
def test_a_language_that_is_not_installed_is_named():
    with pytest.raises(ConfigError, match=r"names xyz, but tesseract has .*eng"):
        extract(SCANS["jpeg"](), ocr_languages="eng+xyz")


def test_without_the_programs_the_error_says_how_to_install_them(monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr("daedra.runtime.programs._USUAL_FOLDERS", {})
    with pytest.raises(ExtractionError, match="apt install tesseract-ocr"):
        extract(SCANS["jpeg"]())
    with pytest.raises(UnsupportedError, match=r"PNG image.*apt install tesseract-ocr"):
        extract(SCANS["png"]())
    stamped = extract(scan(b"/Filter /DCTDecode", saved(picture(), "JPEG"), text("Stamped copy")))
    assert "any text in them is not read" in stamped.notes[0]


def jbig2(image):
    """A page segment and a generic region in MMR coding, which is CCITT group 4 with ones for black."""
    tiff = saved(image.point(lambda shade: 255 * (shade < 128)).convert("1"), "TIFF", compression="group4")
    tags = Image.open(io.BytesIO(tiff)).tag_v2
    (start,), (length,) = tags[TiffImagePlugin.STRIPOFFSETS], tags[TiffImagePlugin.STRIPBYTECOUNTS]
    page = struct.pack(">IIIIBH", *image.size, 0, 0, 0, 0)
    region = struct.pack(">IIIIBB", *image.size, 0, 0, 0, 1) + tiff[start : start + length]
    page_type, region_type = 48, 38
    return b"".join(
        struct.pack(">IBBBI", number, segment_type, 0, 1, len(data)) + data
        for number, (segment_type, data) in enumerate([(page_type, page), (region_type, region)])
    )


@needs_tesseract
@pytest.mark.skipif(not shutil.which("jbig2dec"), reason="the program jbig2dec is not installed")
def test_a_jbig2_scan_is_read():
    page = extract(scan(b"/Filter /JBIG2Decode /ColorSpace /DeviceGray /BitsPerComponent 1", jbig2(picture())))
    assert SENTENCE in " ".join(page.content.split())


@pytest.fixture
def without_drawing(monkeypatch):
    monkeypatch.setattr(scans, "can_draw", lambda: False)


@needs_tesseract
def test_a_jbig2_scan_names_the_missing_program(monkeypatch, without_drawing):
    program = shutil.which("tesseract")
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr("daedra.runtime.programs._USUAL_FOLDERS", {})
    with pytest.raises(ExtractionError, match="apt install jbig2dec"):
        extract(scan(b"/Filter /JBIG2Decode", b"data"), ocr=program)


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for tesseract is a shell script")
def test_the_program_is_ended_at_the_deadline_and_the_rest_is_kept(tmp_path):
    program = tmp_path / "tesseract"
    program.write_text('#!/bin/sh\n[ "$1" = --list-langs ] && printf "List\\neng\\n" || exec sleep 600\n')
    program.chmod(0o755)
    jpeg = saved(picture(), "JPEG")
    with pytest.raises(DeadlineError):
        extract(scan(b"/Filter /DCTDecode", jpeg), timeout=0.5, ocr=program)
    page = extract(scan(b"/Filter /DCTDecode", jpeg, text("Stamped copy"), b""), timeout=2, ocr=program)
    assert (page.partial, "Stamped copy" in page.content) == (True, True)
    assert "Time ran out before OCR" in page.notes[0]


def page_of_strips(count):
    builder = Builder()
    entries = b"/Subtype /Image /Width 900 /Height 210 /Filter /DCTDecode"
    strips = {f"S{n}": plain_stream(saved(picture(), "JPEG"), entries) for n in range(count)}
    content = b"".join(b"q 612 0 0 30 0 %d cm /S%d Do Q " % (30 * n, n) for n in range(count))
    resources = b"/MediaBox [0 0 612 792] /Resources << /XObject << %s >> >>" % builder.named(strips)
    tree = builder.page_tree([content], resources, b"", stream)
    return builder.save(b"/Root " + builder.add(b"<< /Type /Catalog /Pages %s >>" % tree))


@needs_tesseract
def test_a_page_stored_in_strips_says_what_that_costs(without_drawing):
    assert "read one by one" in extract(page_of_strips(2)).notes[-1]
    with pytest.raises(ExtractionError, match="stored as 17 pictures"):
        extract(page_of_strips(17))


def test_a_scan_at_the_start_is_read_although_time_runs_out_on_later_pages(monkeypatch):
    words = RecognizedText(["Scanned cover."], is_doubtful=False)
    monkeypatch.setattr(scans, "find_tesseract", lambda settings: "tesseract")
    monkeypatch.setattr(scans, "Tesseract", lambda *args: SimpleNamespace(read=lambda picture, deadline: words))
    text_page = lines(["Spelt is ground on Mondays."] * 12)
    body = scan(b"/Filter /DCTDecode", b"x", b"", *[text_page] * 200)
    conversion = read(body, deadline=Deadline(2000, clock=itertools.count().__next__))
    assert conversion.content.startswith("<!-- page 1 -->\n\nScanned cover.\n\n<!-- page 2 -->")
    assert 2 < conversion.remainder.next_page < 200


def drawn_page(content, **images):
    builder = Builder()
    font = builder.add(b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>")
    resources = b"/Resources << /XObject << %s >> /Font << /Plain %s >> >>" % (builder.named(images), font)
    tree = builder.page_tree([content], b"/MediaBox [0 0 300 90] " + resources, b"", stream)
    return builder.save(b"/Root " + builder.add(b"<< /Type /Catalog /Pages %s >>" % tree))


def jpeg_object(image):
    entries = b"/Subtype /Image /Width %d /Height %d /ColorSpace /DeviceGray /BitsPerComponent 8 /Filter /DCTDecode"
    return plain_stream(saved(image, "JPEG"), entries % image.size)


PAGES_TO_DRAW = {
    "mirrored": lambda: drawn_page(
        b"q -300 0 0 70 300 0 cm /A Do Q", A=jpeg_object(picture().transpose(Image.Transpose.FLIP_LEFT_RIGHT))
    ),
    "cut through a line": lambda: drawn_page(
        b"q 300 0 0 35 0 35 cm /A Do Q q 300 0 0 35 0 0 cm /B Do Q",
        A=jpeg_object(picture().crop((0, 0, 900, 105))),
        B=jpeg_object(picture().crop((0, 105, 900, 210))),
    ),
    "inline": lambda: drawn_page(
        b"q 300 0 0 70 0 0 cm BI /W 900 /H 210 /CS /G /BPC 8 /F /AHx ID %s> EI Q" % picture().tobytes().hex().encode()
    ),
}


@needs_tesseract
@pytest.mark.parametrize("kind", PAGES_TO_DRAW)
def test_the_drawn_page_is_read_where_the_stored_picture_cannot_be(kind):
    pytest.importorskip("pypdfium2")
    page = extract(PAGES_TO_DRAW[kind]())
    assert SENTENCE in " ".join(page.content.split())
    assert len(page.notes) == 1 and "read by OCR" in page.notes[0]


@needs_tesseract
def test_a_stamp_on_a_drawn_page_is_given_once():
    pytest.importorskip("pypdfium2")
    strips = b"q 300 0 0 45 0 45 cm /A Do Q q 300 0 0 45 0 0 cm /B Do Q "
    blank, words = jpeg_object(Image.new("L", (900, 135), 255)), jpeg_object(picture())
    content = extract(drawn_page(strips + text("Stamped copy", 20, HEIGHT - 60), A=blank, B=words)).content
    assert (content.count("Stamped"), "miller" in content) == (1, True)
