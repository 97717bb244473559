"""The streams of an OLE compound file, in which DOC and XLS are stored. See [MS-CFB]."""

from __future__ import annotations

import struct
from collections.abc import Sequence

_HEADER = struct.Struct("<30xH12xII4xIIIII109I")
_ENTRY = struct.Struct("<64sH2xIII36xII4x")
_MINI_SECTOR_BYTES = 64


class CompoundFile:
    """Damage raises struct.error or LookupError."""

    def __init__(self, body: bytes) -> None:
        self._body = body
        shift, _, directory, self._mini_limit, self._mini_fat, _, more, _, *fat_sectors = _HEADER.unpack_from(body)
        self._sector_bytes = 4096 if shift == 12 else 512
        sector_count = len(body) // self._sector_bytes
        needed = sector_count * 4 // self._sector_bytes + 1
        while more < sector_count and len(fat_sectors) < needed:
            *listed, more = _numbers(self._join([self._offset(more)], self._sector_bytes))
            fat_sectors += listed
        offsets = [self._offset(sector) for sector in fat_sectors[:needed] if sector < sector_count]
        self._fat = _numbers(self._join(offsets, self._sector_bytes))
        self._directory = self._join(self._sectors(directory), self._sector_bytes)

    def read(self, name: str) -> bytes:
        offsets, piece_bytes, size = self._locate(name)
        return self._join(offsets, piece_bytes)[:size]

    def with_stream(self, name: str, stream: bytes) -> bytes:
        """The whole file with other content, of the same length, in this stream."""
        offsets, piece_bytes, _ = self._locate(name)
        body = bytearray(self._body)
        for index, offset in enumerate(offsets):
            piece = stream[index * piece_bytes : (index + 1) * piece_bytes]
            body[offset : offset + len(piece)] = piece
        return bytes(body)

    def _locate(self, name: str) -> tuple[list[int], int, int]:
        """Where the stream's pieces are, the size of a piece, and that of the stream."""
        *_, first_child, mini_stream, _ = _ENTRY.unpack_from(self._directory)
        # Only the root's own entries are searched, since an embedded document has streams of the same names.
        waiting, seen = [first_child], set()
        while waiting:
            index = waiting.pop()
            if index in seen or index >= len(self._directory) // _ENTRY.size:
                continue
            seen.add(index)
            stored, length, left, right, _, start, size = _ENTRY.unpack_from(self._directory, index * _ENTRY.size)
            if stored[: length - 2].decode("utf-16-le", "replace").lower() != name.lower():
                waiting += [left, right]
            elif size >= self._mini_limit:
                return self._sectors(start), self._sector_bytes, size
            else:
                # Small streams share one stream, which is divided into small sectors.
                shared = self._sectors(mini_stream)
                table = _numbers(self._join(self._sectors(self._mini_fat), self._sector_bytes))
                places = (divmod(sector * _MINI_SECTOR_BYTES, self._sector_bytes) for sector in _chain(table, start))
                return [shared[sector] + within for sector, within in places], _MINI_SECTOR_BYTES, size
        raise KeyError(name)

    def _offset(self, sector: int) -> int:
        return (sector + 1) * self._sector_bytes

    def _sectors(self, first: int) -> list[int]:
        return [self._offset(sector) for sector in _chain(self._fat, first)]

    def _join(self, offsets: list[int], piece_bytes: int) -> bytes:
        return b"".join(self._body[offset : offset + piece_bytes] for offset in offsets)


def _numbers(data: bytes) -> Sequence[int]:
    return struct.unpack_from(f"<{len(data) // 4}I", data)


def _chain(table: Sequence[int], sector: int) -> list[int]:
    """Each sector's entry names the next sector. In a damaged file they may form a loop."""
    chain: dict[int, None] = {}
    while sector < len(table) and sector not in chain:
        chain[sector] = None
        sector = table[sector]
    return list(chain)
