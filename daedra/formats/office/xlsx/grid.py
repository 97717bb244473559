"""The filled cells of a sheet, at a cost that follows their number and not how far apart they lie."""

from __future__ import annotations

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

_REFERENCE = re.compile(r"\$?([A-Za-z]{1,3})\$?(\d{1,9})")
# No text read from XML has it.
_SEPARATOR = "\0"


class Area(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int


@lru_cache(maxsize=16_384)
def column_number(letters: str) -> int:
    """1 for `A`; 0 for what is not a column."""
    if not (len(letters) <= 3 and letters.isascii() and letters.isalpha()):
        return 0
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters.upper())))


def cell_name(row: int, column: int) -> str:
    letters = ""
    while column:
        column, rest = divmod(column - 1, 26)
        letters = chr(65 + rest) + letters
    return f"{letters}{row}"


def parse_area(reference: str) -> Area | None:
    corners = [(int(row), column_number(letters)) for letters, row in _REFERENCE.findall(reference)]
    return Area(*corners[0], *corners[-1]) if corners else None


class Grid:
    """A row is kept as one string, in a quarter of the memory that a string for each cell would take."""

    def __init__(self) -> None:
        self._rows: dict[int, tuple[tuple[int, ...], str] | dict[int, str]] = {}
        self._column_sets: dict[tuple[int, ...], tuple[int, ...]] = {}

    def add(self, row: int, cells: dict[int, str]) -> None:
        if row in self._rows:
            self.editable(row).update(cells)
        else:
            columns = tuple(cells)
            self._rows[row] = self._column_sets.setdefault(columns, columns), _SEPARATOR.join(cells.values())

    def row_numbers(self) -> list[int]:
        return sorted(self._rows)

    def cells(self, row: int) -> dict[int, str]:
        """Texts by column."""
        stored = self._rows[row]
        return stored if isinstance(stored, dict) else dict(zip(stored[0], stored[1].split(_SEPARATOR), strict=True))

    def editable(self, row: int) -> dict[int, str]:
        cells = self._rows[row] = self.cells(row)
        return cells

    def column_counts(self, rows: list[int]) -> Counter[int]:
        stored = (self._rows[row] for row in rows)
        return Counter(column for each in stored for column in (each if isinstance(each, dict) else each[0]))
