"""The program that `drawing.py` runs. It reads a file from stdin, and writes a line of JSON and then an image file."""

from __future__ import annotations

import io
import json
import sys
from typing import Any

from PIL import Image, ImageOps

from .picture_size import MAX_PIXELS

_PIXELS_PER_POINT_FOR_OCR = 300 / 72
_JPEG_QUALITY = 85
_SHRINK_STEP = 0.8


def main(task: dict[str, Any]) -> None:
    body = sys.stdin.buffer.read()
    try:
        image, facts = _draw_page(body, task) if "page" in task else (_open_image(body, task["max_side"]), {})
        file = b""
        if image:
            file, kind, size = _encode(image, task.get("max_bytes", sys.maxsize))
            facts |= {"content_type": f"image/{kind}", "size": size}
    except Exception as error:  # The libraries raise errors of many kinds for a damaged file.
        facts, file = {"error": str(error).partition(" <_io.")[0] or type(error).__name__}, b""
    sys.stdout.buffer.write(json.dumps(facts).encode() + b"\n" + file)


def _draw_page(body: bytes, task: dict[str, Any]) -> tuple[Image.Image | None, dict[str, Any]]:
    import pypdfium2 as pdfium

    document = pdfium.PdfDocument(body)
    # Without this, the values in a form's fields are not drawn.
    document.init_forms()
    facts = {"page_count": len(document)}
    if task["page"] > len(document):
        return None, facts
    page = document[task["page"] - 1]
    if task.get("without_text"):
        for text in page.get_objects(filter=[pdfium.raw.FPDF_PAGEOBJ_TEXT]):
            pdfium.raw.FPDFTextObj_SetTextRenderMode(text.raw, pdfium.raw.FPDF_TEXTRENDERMODE_INVISIBLE)
    # The size in pixels is rounded up, so half a pixel is taken off first.
    scale = (task["max_side"] - 0.5) / max(page.get_size())
    if task.get("for_ocr"):
        scale = min(scale, _PIXELS_PER_POINT_FOR_OCR)
        return page.render(scale=scale, grayscale=True, draw_annots=False, may_draw_forms=False).to_pil(), facts
    return page.render(scale=scale).to_pil(), facts


def _open_image(body: bytes, max_side: int) -> Image.Image:
    # Pillow refuses an image of twice this size.
    Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2
    opened = Image.open(io.BytesIO(body), formats=("PNG", "JPEG", "GIF", "WEBP", "TIFF", "JPEG2000", "BMP"))
    opened.draft("RGB", (max_side, max_side))
    image = ImageOps.exif_transpose(opened)
    if image.mode.startswith("I;16"):
        # Pillow would turn every shade above 255 into white.
        image = image.convert("I").point(lambda shade: shade * (1 / 256))
    image = image.convert("RGBA")
    image.thumbnail((max_side, max_side))
    # Transparent parts are shown on white, as in a page.
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")


def _encode(image: Image.Image, max_bytes: int) -> tuple[bytes, str, tuple[int, int]]:
    """As PNG, which keeps small print sharp; if that is too large, as JPEG, with fewer pixels until it fits."""
    kind = "png"
    while True:
        file = io.BytesIO()
        image.save(file, kind, quality=_JPEG_QUALITY)
        if file.tell() <= max_bytes:
            return file.getvalue(), kind, image.size
        if kind == "jpeg":
            image = ImageOps.scale(image, _SHRINK_STEP)
        kind = "jpeg"
