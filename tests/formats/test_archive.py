import struct
import zipfile

import pytest

from daedra.errors import ExtractionError, TooLargeError
from daedra.formats.archive import MAX_MEMBERS, open_archive, read_chunks
from tests.formats.office.package import zipped


def with_field(body, offset, layout, value):
    """Overwrite a field of the first entry in the archive's directory."""
    changed = bytearray(body)
    struct.pack_into(layout, changed, body.index(b"PK\x01\x02") + offset, value)
    return bytes(changed)


def test_a_member_is_read_in_pieces():
    text = bytes(range(256)) * 1000
    chunks = list(read_chunks(open_archive(zipped({"a": text})), "a"))
    assert len(chunks) > 1
    assert b"".join(chunks) == text


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (zipped({"a": "text" * 50})[:60], "truncated"),
        (zipped({"a": "text"})[:-5], "truncated"),
        (b"no archive", "damaged"),
        (zipped({"a": "text"}).replace(b"PK\x01\x02", b"XXXX"), "damaged"),
        (zipped({"a": "text"}, zipfile.ZIP_BZIP2), "compression method"),
        (with_field(zipped({"a": "text"}), 8, "<H", 1), "password-protected"),
    ],
    ids=range(6),
)
def test_the_error_names_the_cause(body, cause):
    with pytest.raises(ExtractionError, match=cause):
        open_archive(body)


def test_too_many_members_are_refused():
    with pytest.raises(TooLargeError, match="members"):
        open_archive(zipped(dict.fromkeys(map(str, range(MAX_MEMBERS + 1)), ""), zipfile.ZIP_STORED))


@pytest.mark.parametrize(("size", "cause"), [(600_000_000, "unpacks to 600,000,000"), (30_000_000, "zip bomb")])
def test_a_bomb_is_refused_by_its_declared_size(size, cause):
    with pytest.raises(TooLargeError, match=cause):
        open_archive(with_field(zipped({"a": "text"}), 24, "<I", size))


def test_a_member_cannot_outgrow_its_declared_size():
    archive = open_archive(with_field(zipped({"a": " " * 1_000_000}), 24, "<I", 10))
    with pytest.raises(ExtractionError, match="damaged"):
        next(read_chunks(archive, "a"))
