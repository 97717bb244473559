"""Opening a zip archive, after checking that unpacking it is affordable."""

from __future__ import annotations

import io
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import ExtractionError, TooLargeError

MAX_MEMBERS = 10_000
MAX_UNPACKED_BYTES = 500_000_000
# Real documents pack to about a tenth, and very repetitive ones to a hundredth; a bomb packs to a thousandth.
MAX_RATIO = 200
ANY_RATIO_BELOW_BYTES = 20_000_000
PROTECTED = "the file is password-protected; save a copy without the password"

_CHUNK_BYTES = 65_536
_MEMBER_SIGNATURE = b"PK\x03\x04"
_DIRECTORY_ENTRY_SIGNATURE = b"PK\x01\x02"
_END_SIGNATURE = b"PK\x05\x06"
_END_RECORD_BYTES = 22
_ENCRYPTED_FLAG = 0x1


def open_archive(body: bytes) -> zipfile.ZipFile:
    """Raises TooLargeError past a limit, and ExtractionError for a damaged, truncated or password-protected file.

    The sizes checked are those that the archive declares. `read_chunks` holds each member to its own.
    """
    # Counted in the bytes because zipfile takes seconds to list a million members.
    if body.count(_DIRECTORY_ENTRY_SIGNATURE) > MAX_MEMBERS:
        raise TooLargeError(f"the archive has more than {MAX_MEMBERS:,} members")
    if body.startswith(_MEMBER_SIGNATURE) and not 0 <= body.rfind(_END_SIGNATURE) <= len(body) - _END_RECORD_BYTES:
        raise ExtractionError("the file is truncated: the end of its archive is missing")
    with _reporting_damage("its archive"):
        archive = zipfile.ZipFile(io.BytesIO(body))
    _check_members(archive.infolist())
    return archive


def read_chunks(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """A member, piece by piece. `ZipFile.read` would unpack a gigabyte before it noticed a false size."""
    with _reporting_damage(name), archive.open(name) as member:
        while chunk := member.read(_CHUNK_BYTES):
            yield chunk


def _check_members(members: list[zipfile.ZipInfo]) -> None:
    if any(member.flag_bits & _ENCRYPTED_FLAG for member in members):
        raise ExtractionError(PROTECTED)
    unpacked = sum(member.file_size for member in members)
    if unpacked > MAX_UNPACKED_BYTES:
        raise TooLargeError(f"the archive unpacks to {unpacked:,} bytes; the limit is {MAX_UNPACKED_BYTES:,}")
    inflated = sum(member.file_size for member in members if member.file_size > MAX_RATIO * member.compress_size)
    if inflated > ANY_RATIO_BELOW_BYTES:
        raise TooLargeError(
            f"the archive looks like a zip bomb: {inflated:,} bytes unpack from less than 1/{MAX_RATIO} of that size"
        )
    # No document format allows the other methods, and zipfile unpacks those without a bound.
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise ExtractionError("the file is damaged: its archive uses a compression method that documents do not")


@contextmanager
def _reporting_damage(what: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, struct.error, EOFError, ValueError, OverflowError, RuntimeError) as error:
        raise ExtractionError(f"the file is damaged: {what} cannot be unpacked ({error})") from error
