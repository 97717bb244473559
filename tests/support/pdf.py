"""PDFs built in code. A page is its content stream; y counts from the top of a letter-sized page."""

import io
import math
import zlib

import pypdf

from daedra.formats.pdf.convert import convert
from daedra.models.source import ReadOptions, Source
from daedra.runtime.deadline import Deadline

HEIGHT = 792
#: /Any draws every character half an em wide, and /Unmapped does not say what its glyphs mean.
FONTS = {"Plain": "Helvetica", "Bold": "Helvetica-Bold", "Mono": "Courier"}
IMAGE = b"q 612 0 0 792 0 0 cm /Image Do Q\n"


def string(value, font="Plain"):
    if font not in FONTS:
        return b"<%s>" % value.encode("utf-16-be").hex().encode()
    return b"(%s)" % value.encode("cp1252").replace(b"\\", b"\\\\").replace(b"(", b"\\(").replace(b")", b"\\)")


def text(value, x=72, y=200, *, size=10, font="Plain", direction="1 0 0 1"):
    return f"BT /{font} {size} Tf {direction} {x} {HEIGHT - y} Tm ".encode() + string(value, font) + b" Tj ET\n"


def lines(values, x=72, y=200, *, size=10, **style):
    return b"".join(text(value, x, y + 1.2 * size * index, size=size, **style) for index, value in enumerate(values))


def stream(data, entries=b""):
    packed = zlib.compress(data)
    return b"<< /Filter /FlateDecode /Length %d %s >>\nstream\n%s\nendstream" % (len(packed), entries, packed)


def plain_stream(data, entries=b""):
    return b"<< /Length %d %s >>\nstream\n%s\nendstream" % (len(data), entries, data)


class Builder:
    def __init__(self):
        self.objects = []

    def add(self, body=b""):
        self.objects.append(body)
        return b"%d 0 R" % len(self.objects)

    def fill(self, reference, body):
        self.objects[int(reference.split()[0]) - 1] = body

    def resources(self, fonts, forms):
        simple = b"<< /Type /Font /Subtype /Type1 /BaseFont /%s /Encoding /WinAnsiEncoding >>"
        composite = b"<< /Subtype /Type0 /Encoding /Identity-%s /DescendantFonts [<< /DW 500 >>] %s >>"
        every = {name: simple % base.encode() for name, base in FONTS.items()} | {
            "Any": composite % (b"H", b"/ToUnicode /Identity-H"),
            "Vertical": composite % (b"V", b"/ToUnicode /Identity-H"),
            "Unmapped": composite % (b"H", b""),
        }
        image = b"/Subtype /Image /Width 1 /Height 1 /ColorSpace /DeviceGray /BitsPerComponent 8"
        drawn = {name: stream(data, b"/Subtype /Form") for name, data in forms.items()} | {"Image": stream(b"x", image)}
        return b"<< /Font << %s >> /XObject << %s >> >>" % (self.named(every | fonts), self.named(drawn))

    def named(self, bodies):
        return b" ".join(b"/%s %s" % (name.encode(), self.add(body)) for name, body in bodies.items())

    def page_tree(self, pages, entries, page_entries, pack):
        node = self.add()
        if len(pages) > 10:
            step = math.ceil(len(pages) / 10)
            parent = b"/Parent " + node
            kids = [self.page_tree(pages[i : i + step], parent, page_entries, pack) for i in range(0, len(pages), step)]
        else:
            page = b"<< /Type /Page /Parent %s /Contents %s %s >>"
            kids = [self.add(page % (node, self.add(pack(content)), page_entries)) for content in pages]
        self.fill(node, b"<< /Type /Pages /Count %d /Kids [%s] %s >>" % (len(pages), b" ".join(kids), entries))
        return node

    def outline(self, items):
        """Items are titles, or pairs of a title and its items."""
        following = b"null"
        for item in reversed(items):
            title, children = (item, ()) if isinstance(item, str) else item
            following = self.add(
                b"<< /Title %s /Next %s /First %s >>" % (string(title), following, self.outline(children))
            )
        return following

    def save(self, trailer):
        body, offsets = bytearray(b"%PDF-1.7\n"), []
        for number, content in enumerate(self.objects, 1):
            offsets.append(b"%010d 00000 n \n" % len(body))
            body += b"%d 0 obj\n%s\nendobj\n" % (number, content)
        count = len(offsets) + 1
        end = b"xref\n0 %d\n0000000000 65535 f \n%strailer\n<< /Size %d %s >>\nstartxref\n%d\n%%%%EOF\n"
        return bytes(body) + end % (count, b"".join(offsets), count, trailer, len(body))


def pdf(*pages, info=None, outline=(), fonts=None, forms=None, page_entries=b"", catalog=b"", pack=stream):
    builder = Builder()
    inherited = b"/MediaBox [0 0 612 792] /Resources " + builder.resources(fonts or {}, forms or {})
    tree = builder.page_tree(pages, inherited, page_entries, pack)
    outlines = builder.add(b"<< /First %s >>" % builder.outline(outline))
    root = builder.add(b"<< /Type /Catalog /Pages %s /Outlines %s %s >>" % (tree, outlines, catalog))
    facts = b" ".join(
        b"/%s %s" % (key.encode(), string("\ufeff" + value, "Any")) for key, value in (info or {}).items()
    )
    return builder.save(b"/Root %s /Info %s" % (root, builder.add(b"<< %s >>" % facts)))


def encrypted(body, password, algorithm):
    writer, saved = pypdf.PdfWriter(clone_from=io.BytesIO(body)), io.BytesIO()
    writer.encrypt(password, "owner", algorithm=algorithm)
    writer.write(saved)
    return saved.getvalue()


def read(body, pages=None, deadline=None):
    return convert(Source(body, deadline or Deadline(600), options=ReadOptions(pages=pages)))


def markdown(*pages, **parts):
    return read(pdf(*pages, **parts)).content
