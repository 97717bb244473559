"""A picture's size in pixels, from its header. A file of a few kilobytes can unpack to gigabytes."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from ..errors import ExtractionError, TooLargeError

MAX_PIXELS = 100_000_000
# The most segments, pages or frames that are followed in one file. Their offsets may form a loop.
_MAX_STEPS = 10_000
_JPEG_MARKER = re.compile(rb"\xff([^\x00\x01\xd0-\xd8\xff])")
_JPEG_FRAME_MARKERS = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_TIFF_WIDTH, _TIFF_HEIGHT = 256, 257
# The tags of a page are in ascending order, and these two are among the lowest.
_TIFF_TAGS_READ = 32
_TIFF_NUMBER_FORMATS = {1: "B", 3: "H"}

Size = tuple[int, int]


def check_pixels(picture: bytes) -> None:
    """Raise TooLargeError past MAX_PIXELS. A damaged header is left for the program that reads the picture."""
    with suppress(struct.error, IndexError):
        for width, height in islice(_sizes(picture), _MAX_STEPS):
            if width * height > MAX_PIXELS:
                raise TooLargeError(f"the picture has {width:,} x {height:,} pixels; the limit is {MAX_PIXELS:,}")


def size_of(picture: bytes) -> Size:
    """Of the first page or frame."""
    with suppress(struct.error, IndexError):
        size = next(_sizes(picture), (0, 0))
        if all(size):
            return size
    raise ExtractionError("the picture is damaged: it does not state its size")


def _sizes(picture: bytes) -> Iterator[Size]:
    """The width and height of each page or frame."""
    if picture.startswith(b"\x89PNG"):
        yield struct.unpack_from(">II", picture, 16)
    elif picture.startswith(b"\xff\xd8"):
        yield from _jpeg_sizes(picture)
    elif picture.startswith((b"II", b"MM")):
        yield from _tiff_sizes(picture)
    elif picture.startswith(b"GIF"):
        yield struct.unpack_from("<HH", picture, 6)
    elif picture.startswith(b"RIFF"):
        yield _webp_size(picture)
    elif (start := picture.find(b"\xff\x4f\xff\x51")) >= 0:  # The start of JPEG 2000's code stream.
        right, bottom, left, top = struct.unpack_from(">IIII", picture, start + 8)
        yield right - left, bottom - top


def _jpeg_sizes(picture: bytes) -> Iterator[Size]:
    position = 0
    for _ in range(_MAX_STEPS):
        marker = _JPEG_MARKER.search(picture, position)
        if marker is None:
            return
        if marker[1][0] in _JPEG_FRAME_MARKERS:
            height, width = struct.unpack_from(">HH", picture, marker.end() + 3)
            yield width, height
            return
        position = marker.end() + struct.unpack_from(">H", picture, marker.end())[0]


def _tiff_sizes(picture: bytes) -> Iterator[Size]:
    order = "<" if picture.startswith(b"II") else ">"
    (page,) = struct.unpack_from(f"{order}I", picture, 4)
    while page:
        (tag_count,) = struct.unpack_from(f"{order}H", picture, page)
        values: dict[int, int] = {}
        for index in range(min(tag_count, _TIFF_TAGS_READ)):
            tag, kind, _, value = struct.unpack_from(f"{order}HHI4s", picture, page + 2 + 12 * index)
            values.setdefault(tag, struct.unpack_from(order + _TIFF_NUMBER_FORMATS.get(kind, "I"), value)[0])
        yield values.get(_TIFF_WIDTH, 0), values.get(_TIFF_HEIGHT, 0)
        (page,) = struct.unpack_from(f"{order}I", picture, page + 2 + 12 * tag_count)


def _webp_size(picture: bytes) -> Size:
    """The extended, the lossless and the lossy kind each store it in their own way."""
    kind = picture[12:16]
    if kind == b"VP8X":
        return int.from_bytes(picture[24:27], "little") + 1, int.from_bytes(picture[27:30], "little") + 1
    if kind == b"VP8L":
        (bits,) = struct.unpack_from("<I", picture, 21)
        return (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
    width, height = struct.unpack_from("<HH", picture, 26)
    return width & 0x3FFF, height & 0x3FFF
