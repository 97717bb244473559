import io
import struct
import zipfile

from daedra.formats.extraction import extract_page
from daedra.models.source import ReadOptions
from daedra.runtime.deadline import Deadline


def read(body, content_type=None, url=None, *, deadline=None, **options):
    body = body.encode() if isinstance(body, str) else body
    deadline = deadline or Deadline(60)
    return extract_page(body, content_type=content_type, url=url, options=ReadOptions(**options), deadline=deadline)


def markdown_page(text):
    return read(text, "text/markdown", "https://example.org/docs/page")


def zip_of(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def compound_file(*streams, text=""):
    """The header and directory of an OLE file that lists these streams, with a sector of `text` between them."""
    header = struct.pack("<8s22xH12xII", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", 9, 1, 1)
    names = [f"{name}\0".encode("utf-16-le") for name in ("Root Entry", *streams)]
    directory = b"".join(struct.pack("<64sH62x", name, len(name)) for name in names)
    return b"".join(sector.ljust(512, b"\0") for sector in (header, text.encode("utf-16-le"), directory))
