"""A feature is a named column of bytes, with one byte for each block. These are the ways to make one."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

Columns = dict[str, bytes]

#: The byte that stands for a score of zero.
ZERO = 128
_LOG_TABLE = bytes(round(8 * math.log2(1 + count)) for count in range(4096))


def prefixed(prefix: str, names: Iterable[str]) -> list[str]:
    return [f"{prefix}.{name}" for name in names]


def log_byte(count: float) -> int:
    """A count on a logarithmic scale, with eight steps for each doubling."""
    return _LOG_TABLE[int(count)] if count < 4096 else min(255, round(8 * math.log2(count)))


def log_distances(count: int) -> bytes:
    """`log_byte` of 0, 1, 2 and so on. Distances past 4,095 count as that."""
    return _LOG_TABLE[:count].ljust(count, _LOG_TABLE[-1:])


def score_byte(score: float) -> int:
    return int(score + 128) if -128 <= score <= 127 else 255 * (score > 0)


def as_columns(names: Sequence[str], rows: Sequence[bytes]) -> Columns:
    """From a row for each block, with a byte for each name."""
    matrix, width = b"".join(rows), len(rows[0])
    return dict(zip(names, [matrix[index::width] for index in range(width)], strict=True))


def shifted(column: bytes, offset: int) -> bytes:
    """For each block, the value of the block that many places later."""
    padding = bytes(abs(offset))
    return (column + padding)[offset:] if offset > 0 else (padding + column)[: len(column)]
