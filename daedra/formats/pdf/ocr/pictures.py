"""A picture in a PDF as a file that tesseract reads."""

from __future__ import annotations

import struct
import tempfile
import zlib
from pathlib import Path
from typing import Any

from ....errors import ConfigError, ExtractionError, TooLargeError
from ....runtime.deadline import Deadline
from ....runtime.programs import find_program
from ...picture_size import MAX_PIXELS
from ...processes import run_program
from ..file.objects import array, dictionary, number, numbers, resolve
from ..file.pypdf_private import stored_bytes
from ..file.reader import guarded_pypdf

# Enough for a colour scan of an A4 page at 600 dpi.
_MAX_UNPACKED_BYTES = 110_000_000
# pypdf gives the data of these as a JPEG, JPEG 2000 or TIFF file.
_FILE_FILTERS = ("/DCTDecode", "/JPXDecode", "/CCITTFaxDecode")
_PNG_GREY, _PNG_COLOUR, _PNG_PALETTE = 0, 2, 3
_INVERTED = bytes(range(255, -1, -1))


def picture_file(image: Any, deadline: Deadline) -> bytes:
    """`image` is an image XObject. Call this inside `PdfFile.translating_errors`."""
    width, height = int(number(image, "/Width")), int(number(image, "/Height"))
    if width * height > MAX_PIXELS:
        raise TooLargeError(f"a picture has more than {MAX_PIXELS:,} pixels")
    filters = [resolve(name) for name in array(image, "/Filter") or [image.get("/Filter")]]
    if filters[-1] == "/JBIG2Decode":
        return _from_jbig2(image, deadline)
    with guarded_pypdf(_MAX_UNPACKED_BYTES):
        samples: bytes = image.get_data()
    # pypdf keeps what it has unpacked, which for a scanned book would be gigabytes.
    image.decoded_self = None
    return samples if filters[-1] in _FILE_FILTERS else _png(image, samples, width, height)


def _from_jbig2(image: Any, deadline: Deadline) -> bytes:
    """pypdf can run jbig2dec too, but could not stop it at the deadline."""
    program = find_program("jbig2dec")
    if program is None:
        raise ConfigError("this scan is compressed with JBIG2, which needs the program jbig2dec (apt install jbig2dec)")
    parameters = dictionary(image, "/DecodeParms") or resolve(next(iter(array(image, "/DecodeParms")), None)) or {}
    shared = resolve(parameters.get("/JBIG2Globals"))
    with tempfile.TemporaryDirectory(prefix="daedra-") as folder:
        paths = [Path(folder, name) for name in ("globals", "page", "page.pbm")]
        paths[0].write_bytes(shared.get_data() if shared else b"")
        paths[1].write_bytes(stored_bytes(image))
        run_program(
            [program, "--embedded", "--format=pbm", f"--output={paths[2]}", *map(str, paths[:2])], b"", deadline
        )
        _, size, samples = paths[2].read_bytes().split(b"\n", 2)
    width, height = map(int, size.split())
    return _png_file(samples.translate(_INVERTED), width, height, bits=1, kind=_PNG_GREY)


def _png(image: Any, samples: bytes, width: int, height: int) -> bytes:
    bits = int(number(image, "/BitsPerComponent", 1))
    colour_space = array(image, "/ColorSpace")
    if colour_space and colour_space[0] == "/Indexed":
        return _png_file(samples, width, height, bits=bits, kind=_PNG_PALETTE, palette=_palette(colour_space, bits))
    if numbers(array(image, "/Decode"))[:2] == [1, 0]:
        samples = samples.translate(_INVERTED)
    components = max(1, round(len(samples) / height / _row_bytes(width, bits)))
    if components == 4 and bits == 8:
        # Of cyan, magenta, yellow and black, dark text has much of the second or the last.
        ink = int.from_bytes(samples[1::4], "big") | int.from_bytes(samples[3::4], "big")
        samples, components = ink.to_bytes(len(samples[1::4]), "big").translate(_INVERTED), 1
    if components != 1 and (components != 3 or bits < 8):
        raise ExtractionError("the picture has an unknown kind of colours")
    return _png_file(samples, width, height, bits=bits, kind=_PNG_COLOUR if components == 3 else _PNG_GREY)


def _palette(colour_space: list[Any], bits: int) -> bytes:
    """The palette as shades of grey, in PNG's three bytes for each entry."""
    _, _, highest_index, table = map(resolve, colour_space)
    colours = table.get_data() if hasattr(table, "get_data") else table.original_bytes
    components = max(1, len(colours) // (highest_index + 1))
    entries = [colours[start : start + components] for start in range(0, len(colours), components)]
    shades = [255 - max(entry) if components == 4 else sum(entry) // components for entry in entries[: 2**bits]]
    return bytes(shade for shade in shades for _ in range(3))


def _png_file(samples: bytes, width: int, height: int, *, bits: int, kind: int, palette: bytes = b"") -> bytes:
    row_bytes = _row_bytes(width * (3 if kind == _PNG_COLOUR else 1), bits)
    # Each row starts with a byte that names its filter, here none.
    rows = b"".join(b"\0" + samples[start : start + row_bytes] for start in range(0, row_bytes * height, row_bytes))
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", width, height, bits, kind, 0, 0, 0),
        *([b"PLTE" + palette] if palette else []),
        b"IDAT" + zlib.compress(rows, 0),
        b"IEND",
    ]
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def _row_bytes(samples_per_row: int, bits: int) -> int:
    return (samples_per_row * bits + 7) // 8
