"""The text of one sheet's cells: the values that openpyxl reads, in the number formats that the sheet shows."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from typing import Any, NamedTuple

from .... import markdown
from ....dependencies.optional import dependencies_of
from ..ooxml.numberformat import format_number, format_text
from .cells import UNCALCULATED, UNPARSED_NUMBER, Area, NormalizedSheet, unescaped

with dependencies_of("Reading XLSX"):
    from openpyxl.utils.datetime import MAC_EPOCH, to_excel

#: The filled cells as inline Markdown, by row and then by column.
Grid = dict[int, dict[int, str]]

_MAX_LINKS_PER_CELL = 10


class SheetProgress(NamedTuple):
    """What earlier runs have read of a sheet."""

    rows_read: int = 0
    #: The number of the last row that had any text.
    last_filled_row: int = 0
    #: The columns of the table that their text ends with.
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
        self.merged: list[Area] = []
        #: Set by `lay_out`.
        self.table_columns = earlier.table_columns
        self._output = source.part.output
        self._rows_read = earlier.rows_read
        self._hidden_rows = earlier.hidden_rows
        self._uncalculated = earlier.uncalculated

    def progress(self) -> SheetProgress:
        return SheetProgress(
            rows_read=self._rows_read,
            last_filled_row=max(self.grid, default=self.earlier.last_filled_row),
            table_columns=self.table_columns,
            hidden_rows=self._hidden_rows,
            uncalculated=self._uncalculated,
        )

    def read(self, rows: Iterable[Iterable[Any]]) -> None:
        """`rows` are openpyxl's."""
        for row in rows:
            self._output.deadline.check()
            self._read_row(self.source.row_numbers.popleft(), row)
            self._rows_read += 1
        self.merged = self.source.merged
        links = [
            (area, self.source.part.link_by_id(identifier, place)) for area, identifier, place in self.source.links
        ]
        if any(area.top <= self.earlier.last_filled_row for area in [*self.merged, *(area for area, _ in links)]):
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
                self._output.count_characters(len(text))
                self._uncalculated += cell.data_type == UNCALCULATED
                target = self.source.formula_links.get((number, cell.column))
                url = target and self._output.link(target)
                cells[cell.column] = markdown.link(text, url) if url else text
        if cells:
            self.grid.setdefault(number, {}).update(cells)
            self._hidden_rows += number in self.source.hidden_rows

    def _add_links(self, links: list[tuple[Area, str]]) -> None:
        rows, linked = sorted(self.grid), set[tuple[int, int]]()
        visits_left = len(links) + _MAX_LINKS_PER_CELL * sum(map(len, self.grid.values()))
        for area, url in links:
            span = range(area.left, area.right + 1)
            for row in rows[bisect_left(rows, area.top) : bisect_right(rows, area.bottom)]:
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
        if self._uncalculated:
            self._output.note(
                f"In the sheet {self.name}, formulas saved without a result are shown as formulas"
                f" ({self._uncalculated:,} of them)."
            )
        filled = sorted(set().union(*self.grid.values()))
        hidden = self.source.hidden_columns
        columns = sum(bisect_left(filled, each.stop) - bisect_left(filled, each.start) for each in hidden)
        counts = [f"{kind} ({count:,})" for kind, count in (("rows", self._hidden_rows), ("columns", columns)) if count]
        if counts:
            self._output.note(f"The sheet {self.name} has hidden {' and '.join(counts)}, which are included.")
