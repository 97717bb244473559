"""Drawing a page of a PDF with pypdfium2, and scaling an image with Pillow: the extra `pictures`.

Both run in a process of their own. PDFium is not thread-safe and cannot be stopped at the deadline, and a crash in
either would end the caller's program.
"""

from __future__ import annotations

import json
import sys
from dataclasses import replace
from importlib.util import find_spec

from ..errors import ConfigError, ExtractionError, InvalidInputError, NoTextError, TooLargeError, UnsupportedError
from ..models.picture import Picture
from ..models.source import MAX_BODY_BYTES
from ..runtime.deadline import Deadline
from .picture_size import check_pixels, size_of
from .processes import run_program
from .sniffing import IMAGE_SIGNATURE, sniff

#: Models scale a picture with a longer side down themselves.
MODEL_MAX_SIDE = 1568
#: In base64 this stays under 1 MB, which is the most that some MCP hosts accept.
MODEL_MAX_BYTES = 700_000
# Enough for an A3 page at 300 dpi.
_MAX_SIDE = 5000
# The kinds of image that every browser and model reads, by their first byte.
_COMMON_TYPES = {0x89: "image/png", 0xFF: "image/jpeg", ord("G"): "image/gif", ord("R"): "image/webp"}
# The caller's own search path is passed on, since daedra and its packages may be vendored.
_START = (
    "import json, sys; sys.path[:] = json.loads(sys.argv[1]); "
    f"from {__package__}.drawing_program import main; main(json.loads(sys.argv[2]))"
)


def can_draw() -> bool:
    return bool(find_spec("pypdfium2") and find_spec("PIL"))


def picture_of(body: bytes, page: int, deadline: Deadline, *, media_type: str = "") -> Picture:
    """An image file, or a page of a PDF."""
    if len(body) > MAX_BODY_BYTES:
        raise TooLargeError(f"the content has {len(body):,} bytes; the limit is {MAX_BODY_BYTES:,}")
    if not body:
        raise NoTextError("the content is empty")
    found = sniff(body, media_type=media_type, charset=None, name="")
    if found.name == "pdf":
        task = {"page": page, "max_side": MODEL_MAX_SIDE}
        return _run("Drawing a page of a PDF", body, task, deadline)
    if not IMAGE_SIGNATURE.match(body):
        raise UnsupportedError(
            f"a picture is made of an image, a PDF or a web page at its address, and this content is {found.label}; "
            "read it as text"
        )
    if page > 1:
        raise InvalidInputError(f"an image is given as one picture, so there is no page {page}")
    check_pixels(body)
    if body[0] in _COMMON_TYPES:
        return Picture(body, _COMMON_TYPES[body[0]], *size_of(body))
    return _run("Showing a TIFF or JPEG 2000 image", body, {"max_side": _MAX_SIDE}, deadline)


def scaled_for_model(picture: Picture, deadline: Deadline) -> Picture:
    fits = max(picture.width, picture.height) <= MODEL_MAX_SIDE and len(picture.body) <= MODEL_MAX_BYTES
    # A model's vendor refuses the whole conversation for one damaged image, so with Pillow even a small one is decoded.
    if fits and not can_draw():
        return picture
    task = {"max_side": MODEL_MAX_SIDE, "max_bytes": MODEL_MAX_BYTES}
    return replace(_run("Scaling a large picture", picture.body, task, deadline), notes=picture.notes)


def page_for_ocr(pdf: bytes, page: int, deadline: Deadline, *, without_text: bool) -> bytes:
    """A PNG file. `without_text` leaves out the words that the page holds as text, so that they are not read twice."""
    task = {"page": page, "max_side": _MAX_SIDE, "for_ocr": True, "without_text": without_text}
    return _run("Drawing a page of a PDF", pdf, task, deadline).body


def page_notes(page: int, page_count: int) -> tuple[str, ...]:
    """Raises InvalidInputError for a page past the end."""
    if page > page_count:
        raise InvalidInputError(f"there is no page {page}: the last is {page_count}")
    return (f"This is page {page} of {page_count}.",) if page_count > 1 else ()


def _run(purpose: str, body: bytes, task: dict[str, int], deadline: Deadline) -> Picture:
    if not can_draw():
        raise ConfigError(f"{purpose} needs daedra's `pictures` extra; install it with: pip install pypdfium2 Pillow")
    command = [sys.executable, "-I", "-c", _START, json.dumps(list(map(str, sys.path))), json.dumps(task)]
    try:
        line, _, file = run_program(command, body, deadline).partition(b"\n")
    except ExtractionError as error:
        raise ExtractionError(f"{purpose} failed: the file is damaged, or pypdfium2 or Pillow is broken") from error
    facts = json.loads(line)
    if "error" in facts:
        raise ExtractionError(f"{purpose} failed: {facts['error']}")
    notes = page_notes(task.get("page", 1), facts.get("page_count", 1))
    width, height = facts["size"]
    return Picture(file, facts["content_type"], width, height, notes)
