"""Which document a zip archive or an OLE compound file holds."""

from __future__ import annotations

import re
import struct
import zipfile

from ..errors import ExtractionError, UnsupportedError
from .archive import PROTECTED, open_archive, read_chunks
from .registry import BY_MEDIA_TYPE, FORMATS, Format

ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
COMPOUND_SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

# The format of a zip archive, by the start of a member's name. The first entry that matches wins.
_FORMAT_BY_MEMBER = {
    "word/": "docx",
    "xl/workbook.bin": "xlsb",
    "xl/": "xlsx",
    "ppt/": "pptx",
    "meta-inf/container.xml": "epub",
}
# The folders above are only a convention. A package with other folders is known by its main part's content type.
_MAIN_PART_TYPES = {
    "docx": re.compile(rb"(?:wordprocessingml|ms-word)\.[\w.]{1,40}\.main\+xml"),
    "xlsx": re.compile(rb"(?:spreadsheetml|ms-excel)\.[\w.]{1,40}\.main\+xml"),
    "pptx": re.compile(rb"(?:presentationml|ms-powerpoint)\.[\w.]{1,40}\.main\+xml"),
}
_UNSUPPORTED_MEMBERS = {
    "androidmanifest.xml": "an Android app",
    "meta-inf/manifest.mf": "a Java archive",
    "index/document.iwa": "an Apple Pages, Numbers or Keynote document",
    "visio/document.xml": "a Visio drawing",
    "content.xml": "an OpenDocument file other than a text, spreadsheet or presentation",
}
_FORMAT_BY_STREAM = {"WordDocument": "doc", "Workbook": "xls", "Book": "xls", "PowerPoint Document": "ppt"}
_UNSUPPORTED_STREAMS = {"__properties_version1.0": "an Outlook message", "VisioDocument": "a Visio drawing"}

# [MS-CFB] 2.2 and 2.6: the header's sector shift, count of FAT sectors and first directory sector.
_COMPOUND_HEADER = struct.Struct("<30xH12xII")
_DIRECTORY_ENTRY_BYTES = 128


def unsupported(description: str) -> UnsupportedError:
    return UnsupportedError(f"the content seems to be {description}, which daedra does not read")


def format_of_zip(body: bytes) -> Format:
    with open_archive(body) as archive:
        names = {name.lower().replace("\\", "/").lstrip("/"): name for name in archive.namelist()}
        stated = BY_MEDIA_TYPE.get(_start_of_member(archive, names.get("mimetype")).decode("latin-1").strip())
        content_types = _start_of_member(archive, names.get("[content_types].xml"))
    if stated and stated.has_signature:
        return stated
    for prefix, format_name in _FORMAT_BY_MEMBER.items():
        if any(name.startswith(prefix) and name.endswith((".xml", ".bin")) for name in names):
            return FORMATS[format_name]
    for format_name, main_part_type in _MAIN_PART_TYPES.items():
        if main_part_type.search(content_types):
            return FORMATS[format_name]
    for name, description in _UNSUPPORTED_MEMBERS.items():
        if name in names:
            raise unsupported(description)
    raise unsupported("a zip archive")


def format_of_compound(body: bytes) -> Format:
    if _entry_offset(body, "EncryptedPackage") is not None:
        raise ExtractionError(PROTECTED)
    for stream, description in _UNSUPPORTED_STREAMS.items():
        if _entry_offset(body, stream):
            raise unsupported(description)
    formats_by_offset = {}
    for stream, format_name in _FORMAT_BY_STREAM.items():
        if offset := _entry_offset(body, stream):
            formats_by_offset[offset] = FORMATS[format_name]
    if formats_by_offset:
        # An embedded object has such a stream too, but it is listed after the document's own.
        return formats_by_offset[min(formats_by_offset)]
    if compound_is_truncated(body):
        raise ExtractionError("the file is truncated: it is an Office document whose end is missing")
    if _entry_offset(body, "Root Entry") is None:
        raise ExtractionError("the file is damaged: it is an Office document without a list of its contents")
    raise unsupported("an OLE compound file other than a Word, Excel or PowerPoint document")


def compound_is_truncated(body: bytes) -> bool:
    """Whether a compound file ends inside a sector, or before sectors that its header refers to."""
    if len(body) < _COMPOUND_HEADER.size:
        return True
    shift, fat_sectors, directory_sector = _COMPOUND_HEADER.unpack_from(body)
    sector_bytes = 4096 if shift == 12 else 512
    sectors, leftover_bytes = divmod(len(body) - sector_bytes, sector_bytes)
    # The FAT has four bytes for each sector, and only its last sector may be partly unused.
    sectors_in_full_fat = (fat_sectors - 1) * sector_bytes // 4
    return leftover_bytes > 0 or sectors <= max(directory_sector, sectors_in_full_fat)


def _start_of_member(archive: zipfile.ZipFile, name: str | None) -> bytes:
    return next(read_chunks(archive, name), b"") if name else b""


def _entry_offset(body: bytes, name: str) -> int | None:
    """Where the directory lists `name`. Alignment and the length field tell an entry from the same word in the text."""
    encoded = f"{name}\0".encode("utf-16-le")
    # An entry starts with the name in a field of 64 bytes, followed by the name's length in two bytes.
    padding = b".{%d}" % (64 - len(encoded))
    entry = re.compile(re.escape(encoded) + padding + re.escape(struct.pack("<H", len(encoded))), re.S)
    return next((match.start() for match in entry.finditer(body) if match.start() % _DIRECTORY_ENTRY_BYTES == 0), None)
