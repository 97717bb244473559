"""A picture, read by OCR."""

from __future__ import annotations

from .. import markdown
from ..errors import ExtractionError, UnsupportedError
from ..models.source import Conversion, Source
from .ocr import Tesseract, find_tesseract, how_to_enable

_KIND_OF_FIRST_BYTE = {0x89: "PNG", 0xFF: "JPEG", ord("G"): "GIF", ord("R"): "WebP", 0: "JPEG 2000"}


def convert(source: Source) -> Conversion:
    what = f"the content is a {_KIND_OF_FIRST_BYTE.get(source.body[0], 'TIFF')} image"
    program = find_tesseract(source.ocr)
    if program is None:
        raise UnsupportedError(f"{what}; {how_to_enable(source.ocr)}")
    tesseract = Tesseract(program, source.ocr, source.deadline)
    try:
        text = tesseract.read(source.body, source.deadline)
    except ExtractionError as error:
        raise UnsupportedError(f"{what} that tesseract cannot read; it may be damaged") from error
    if not text.paragraphs:
        raise UnsupportedError(f"{what}, and OCR ({tesseract.languages}) found no text in it")
    notes = ["This is the text of a picture, read by OCR."]
    if text.is_doubtful:
        notes.append(tesseract.doubt_note("it"))
    content = "\n\n".join(markdown.paragraph(markdown.escape(paragraph)) for paragraph in text.paragraphs)
    return Conversion(content, notes=tuple(notes))
