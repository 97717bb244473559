"""The text of one sheet's cells: the values that openpyxl reads, in the number formats that the sheet shows."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from .... import markdown
from ....dependencies.optional import dependencies_of
from ..ooxml.numberformat import format_number, format_text
from .cells import UNCALCULATED, UNPARSED_NUMBER, NormalizedSheet, unescaped

with dependencies_of("Reading XLSX"):
    from openpyxl.utils.datetime import MAC_EPOCH, to_excel
    from openpyxl.worksheet.cell_range import CellRange

#: The filled cells as inline Markdown, by row and then by column.
Grid = dict[int, dict[int, str]]

_MAX_LINKS_PER_CELL = 10


@dataclass
class SheetProgress:
    """How much of a sheet has been read."""

    rows_read: int = 0
    #: The number of the last row that had any text.
    last_filled_row: int = 0
    #: The columns of the table that the text ends with.
    table_columns: tuple[int, ...] = ()
    hidden_rows: int = 0
    uncalculated: int = 0


def _shown(cell: Any) -> str:
    value, kind, epoch = cell.value, cell.data_type, cell.parent.parent.epoch
    if kind == "s":
        return format_text(unescaped(value).strip(), cell.number_format)
    if kind == "b":
        return "TRUE" if value else "FALSE"
    if kind == "d":
        # A format may show a date as any number, such as the minutes since midnight.
        value = to_excel(value, epoch)  # type: ignore[no-untyped-call]
        if value < 0:
            return str(cell.value.isoformat()).removesuffix("T00:00:00")
    if kind in ("n", "d", UNPARSED_NUMBER):
        return format_number(str(value), cell.number_format, date1904=epoch == MAC_EPOCH)
    return str(value)


class Sheet:
    def __init__(self, name: str, source: NormalizedSheet, earlier: SheetProgress) -> None:
        self.name = name
        self.source = source
        self.earlier = earlier
        self.grid: Grid = {}
        self.merged: list[CellRange] = []
        self.progress = replace(earlier)
        self._output = source.part.output

    def read(self, rows: Iterable[Iterable[Any]]) -> None:
        """`rows` are openpyxl's."""
        for row in rows:
            self._output.deadline.check()
            self._read_row(self.source.row_numbers.popleft(), row)
            self.progress.rows_read += 1
        self.merged = self.source.merged
        links = [
            (area, self.source.part.link_by_id(identifier, place)) for area, identifier, place in self.source.links
        ]
        if any(area.min_row <= self.earlier.last_filled_row for area in [*self.merged, *(area for area, _ in links)]):
            # The file lists them after the rows, and text that has been served cannot change.
            self._output.note(
                f"The sheet {self.name} was read in several runs, so up to row {self.earlier.last_filled_row:,} "
                "its links are missing and the text of merged cells is not repeated."
            )
        self._add_links([(area, url) for area, url in links if url])

    def _read_row(self, number: int, row: Iterable[Any]) -> None:
        cells: dict[int, str] = {}
        for cell in row:
            if cell.value is not None and (text := markdown.escape(_shown(cell).strip())):
                self._output.count_characters(len(text), check_deadline=False)
                self.progress.uncalculated += cell.data_type == UNCALCULATED
                target = self.source.formula_links.get((number, cell.column))
                url = target and self._output.link(target)
                cells[cell.column] = markdown.link(text, url) if url else text
        if cells:
            self.grid.setdefault(number, {}).update(cells)
            self.progress.last_filled_row = max(number, self.progress.last_filled_row)
            self.progress.hidden_rows += number in self.source.hidden_rows

    def _add_links(self, links: list[tuple[CellRange, str]]) -> None:
        rows, linked = sorted(self.grid), set[tuple[int, int]]()
        visits_left = len(links) + _MAX_LINKS_PER_CELL * sum(map(len, self.grid.values()))
        for area, url in links:
            span = range(area.min_col, area.max_col + 1)
            for row in rows[bisect_left(rows, area.min_row) : bisect_right(rows, area.max_row)]:
                cells = self.grid[row]
                visits_left -= 1 + min(len(span), len(cells))
                if visits_left < 0:
                    self._output.note(f"The sheet {self.name} has so many overlapping links that some were left out.")
                    return
                for column in span if len(span) < len(cells) else list(cells):
                    if column in cells and column in span and (row, column) not in linked:
                        self._output.count_characters(len(url))
                        cells[column] = markdown.link(cells[column], url)
                        linked.add((row, column))

    def write_notes(self) -> None:
        if self.progress.uncalculated:
            self._output.note(
                f"In the sheet {self.name}, formulas saved without a result are shown as formulas"
                f" ({self.progress.uncalculated:,} of them)."
            )
        filled = sorted(set().union(*self.grid.values()))
        hidden = self.source.hidden_columns
        columns = sum(bisect_left(filled, each.stop) - bisect_left(filled, each.start) for each in hidden)
        counts = [
            f"{kind} ({count:,})"
            for kind, count in (("rows", self.progress.hidden_rows), ("columns", columns))
            if count
        ]
        if counts:
            self._output.note(f"The sheet {self.name} has hidden {' and '.join(counts)}, which are included.")
