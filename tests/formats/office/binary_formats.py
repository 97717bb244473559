"""The smallest DOC, XLS, XLSB and PPT files that the legacy converter reads. Text is given as runs."""

import struct
from itertools import accumulate

from tests.support.extracting import zip_of

DOC_RAISED = b"\x48\x2a\x01"


def with_streams(streams):
    """A compound file: a sector for the table of sectors, one for the directory, and eight for each stream."""
    end, none = 0xFFFFFFFE, 0xFFFFFFFF

    def entry(name, kind, right, child, start, size):
        stored = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBBIII36xII4x", stored, len(stored), kind, 1, none, right, child, start, size)

    table, directory = [0xFFFFFFFD, end], entry("Root Entry", 5, none, 1, end, 0)
    for number, name in enumerate(streams, 1):
        directory += entry(name, 2, number + 1 if number < len(streams) else none, none, len(table), 4096)
        table += [*range(len(table) + 1, len(table) + 8), end]
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack("<16x5H10xII4x", 0x3E, 3, 0xFFFE, 9, 6, 1, 1)
    header += struct.pack("<114I", 4096, end, 0, end, 0, 0, *[none] * 108)
    sectors = struct.pack(f"<{len(table)}I", *table).ljust(512, b"\xff") + directory.ljust(512, b"\0")
    return header + sectors + b"".join(stream.ljust(4096, b"\0") for stream in streams.values())


def doc(*runs, boxes="", paragraph=b""):
    """One paragraph, in one byte a character as Word stores Western text. A run is its text and its properties."""
    runs = [*runs, ("\r" + boxes, b"")]
    text = "".join(text for text, _ in runs)
    stream = bytearray(3072)
    struct.pack_into("<2H", stream, 0, 0xA5EC, 0xC1)
    struct.pack_into("<8I", stream, 0x4C, len(text) - len(boxes), 0, 0, 0, 0, 0, len(boxes), 0)
    struct.pack_into("<4I", stream, 0xFA, 21, 12, 33, 12)
    struct.pack_into("<2I", stream, 0x1A2, 0, 21)
    stream[1024 : 1024 + len(text)] = text.encode("cp1252")
    bounds = list(accumulate((len(text) for text, _ in runs), initial=1024))
    places = [100 + 12 * index for index in range(len(runs))]
    struct.pack_into(f"<{len(bounds)}I{len(runs)}B", stream, 2048, *bounds, *places)
    for place, (_, properties) in zip(places, runs, strict=True):
        struct.pack_into(f"B{len(properties)}s", stream, 2048 + 2 * place, len(properties), properties)
    struct.pack_into(
        f"<2IB192xB2x{len(paragraph)}s", stream, 2560, 1024, bounds[-1], 100, 2 + len(paragraph) // 2, paragraph
    )
    stream[2559], stream[3071] = len(runs), 1
    table = struct.pack("<BI2I2xI2x6I", 2, 16, 0, len(text), 1 << 30 | 2048, 1024, bounds[-1], 4, 1024, bounds[-1], 5)
    return with_streams({"0Table": table, "WordDocument": bytes(stream)})


def _string_runs(runs):
    starts = accumulate((len(text) for text, _ in runs), initial=0)
    return b"".join(struct.pack("<HH", start, font) for start, (_, font) in zip(starts, runs, strict=False))


def xls(*runs, cell_font=0, number_format=0, more=(), text=""):
    """A cell in a hidden column, beside `Rye`. The fonts are plain, raised, white and struck.

    The cell's last character is in a record of its own, and takes two bytes.
    """

    def record(kind, layout="", *values):
        return struct.pack(f"<HH{layout}", kind, struct.calcsize(f"<{layout}"), *values)

    text = text or "".join(text for text, _ in runs)
    first = struct.pack("<IIHB3sHBH", 2, 2, 3, 0, b"Rye", len(text), 8, len(runs)) + text[:-1].encode("latin-1")
    second = b"\1" + text[-1].encode("utf-16-le") + _string_runs(runs)
    book = record(0x809, "HH12x", 0x600, 5)
    for flags, colour, script in ((0, 8, 0), (0, 8, 1), (0, 9, 0), (8, 8, 0)):
        book += record(0x31, "5H6x", 200, flags, colour, 400, script)
    book += record(0xE0, "20x") + record(0xE0, "HH16x", cell_font, number_format)
    book += b"".join(record(*each) for each in more)
    book += record(0xFC, f"{len(first)}s", first) + record(0x3C, f"{len(second)}s", second)
    book += record(0x85, "I2xBxc", len(book) + 17, 1, b"S") + record(0x0A)
    book += record(0x809, "HH12x", 0x600, 16) + record(0x7D, "6H", 1, 1, 900, 0, 1, 0)
    book += record(0xFD, "3HI", 0, 0, 0, 0) + record(0xFD, "3HI", 0, 1, 1, 1) + record(0x0A)
    return with_streams({"Workbook": book})


def xlsb(*runs, cell_font=0):
    """As `xls`."""

    def record(kind, data=b""):
        return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(data)]) + data

    def string(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    def relationships(*targets):
        kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
        found = (f'<Relationship Id="{kind}" Type="{kinds}/{kind}" Target="{name}"/>' for kind, name in targets)
        namespace = "http://schemas.openxmlformats.org/package/2006/relationships"
        return f'<Relationships xmlns="{namespace}">{"".join(found)}</Relationships>'

    styles = b"".join(
        record(43, struct.pack("<4H4xB3x4Bx", 200, flags, 400, script, 5, *[grey] * 3, 255) + string("Arial"))
        for flags, grey, script in ((0, 0, 0), (0, 0, 1), (0, 255, 0), (8, 0, 0))
    )
    styles += (
        record(617, bytes(4)) + record(47, bytes(16)) + record(47, struct.pack("<4xH10x", cell_font)) + record(618)
    )
    rich = b"\1" + string("".join(text for text, _ in runs)) + struct.pack("<I", len(runs)) + _string_runs(runs)
    cells = record(0, bytes(17)) + record(7, struct.pack("<3I", 0, 0, 0)) + record(7, struct.pack("<3I", 1, 1, 1))
    sheet = "worksheets/sheet1.bin"
    return zip_of(
        {
            "[Content_Types].xml": "<Types/>",
            "_rels/.rels": relationships(("officeDocument", "xl/workbook.bin")),
            "xl/_rels/workbook.bin.rels": relationships(
                ("worksheet", sheet), ("styles", "styles.bin"), ("sharedStrings", "sharedStrings.bin")
            ),
            "xl/workbook.bin": record(156, bytes(8) + string("worksheet") + string("S")),
            "xl/styles.bin": styles,
            "xl/sharedStrings.bin": record(19, b"\0" + string("Rye")) + record(19, rich),
            f"xl/{sheet}": record(60, struct.pack("<4IH", 1, 1, 900, 0, 1)) + record(145) + cells + record(146),
        }
    )


def ppt(*runs, in_table=False):
    """A run is its text and its rise in percent."""

    def record(kind, data, version=0):
        return struct.pack("<HHI", version, kind, len(data)) + data

    text = "".join(text for text, _ in runs)
    styles = struct.pack("<I2xIH", len(text) + 1, 0x800, 1)
    styles += b"".join(struct.pack("<IIHh", len(text), 0xA0000, 18, rise) for text, rise in runs)
    shape = record(0xF122, struct.pack("<HI", 0x39F, in_table), 0x13)
    shape += record(0xF9F, b"\4\0\0\0") + record(0xFA8, text.encode("latin-1")) + record(0xFA1, styles)
    return with_streams({"PowerPoint Document": record(0x3EE, record(0xF004, shape, 0xF), 0xF)})
