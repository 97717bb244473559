"""Reading one sheet row by row. The size that it declares is never looked at."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from typing import NamedTuple
from xml.etree.ElementTree import Element

from .... import markdown
from ....runtime.optional import dependencies_of
from ..ooxml.elements import RELATIONSHIP_ID, integer, is_true, local_name
from ..ooxml.package import PackagePart
from .controls import check_boxes
from .values import CellReader

with dependencies_of("Reading XLSX"):
    from openpyxl.utils.cell import get_column_letter, range_boundaries
    from openpyxl.xml.constants import SHEET_MAIN_NS

#: The filled cells as inline Markdown, by row and then by column.
Grid = dict[int, dict[int, str]]

_FORMULA_TAG = f"{{{SHEET_MAIN_NS}}}f"
_MAX_LINKS_PER_CELL = 10
_HYPERLINK_FORMULA = re.compile(r'HYPERLINK\(\s*"([^"]+)"\s*[,)]', re.IGNORECASE)


class Area(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int


def cell_name(row: int, column: int) -> str:
    return f"{get_column_letter(column)}{row}"


def _area(element: Element) -> Area | None:
    try:
        bounds = range_boundaries(element.get("ref", "").strip())
    except ValueError:
        return None
    return Area(*filter(None, bounds)) if all(bounds) else None


class SheetProgress(NamedTuple):
    """What earlier runs have read of a sheet."""

    rows_read: int = 0
    #: The number of the last row that had any text.
    last_filled_row: int = 0
    #: The columns of the table that their text ends with.
    table_columns: tuple[int, ...] = ()
    hidden_rows: int = 0
    uncalculated: int = 0


class Sheet:
    def __init__(self, name: str, part: PackagePart, reader: CellReader, earlier: SheetProgress) -> None:
        self.name = name
        self.part = part
        self.grid: Grid = {}
        #: Of the cells that have one, by row and column.
        self.indents: dict[tuple[int, int], int] = {}
        self.merged: list[Area] = []
        self._reader = reader
        self._output = part.output
        self._row = 0
        self._rows_read = 0
        self._hidden_rows = earlier.hidden_rows
        self._hidden_columns: list[range] = []
        self._uncalculated = earlier.uncalculated
        self.earlier = earlier
        #: Set by `lay_out`.
        self.table_columns = earlier.table_columns

    def progress(self) -> SheetProgress:
        return SheetProgress(
            rows_read=max(self._rows_read, self.earlier.rows_read),
            last_filled_row=max(self.grid, default=self.earlier.last_filled_row),
            table_columns=self.table_columns,
            hidden_rows=self._hidden_rows,
            uncalculated=self._uncalculated,
        )

    def read(self) -> None:
        links = []
        for element in self.part.package.archive.stream(self.part.name, depth=2):
            tag = local_name(element)
            area = _area(element) if "ref" in element.attrib else None
            if tag == "row":
                self._row = integer(element.get("r"), self._row + 1)
                if self._rows_read >= self.earlier.rows_read:
                    self._read_row(element)
                self._rows_read += 1
            elif tag == "mergeCell" and area:
                self.merged.append(area)
            elif tag == "hyperlink" and area:
                links.append((area, self.part.link_by_id(element.get(RELATIONSHIP_ID), element.get("location"))))
            elif tag == "col" and is_true(element.get("hidden")):
                self._hidden_columns.append(range(integer(element.get("min")), integer(element.get("max")) + 1))
        if any(area.top <= self.earlier.last_filled_row for area in [*self.merged, *(area for area, _ in links)]):
            # The file lists them after the rows, and text that has been served cannot change.
            self._output.note(
                f"The sheet {self.name} was read in several runs, so up to row {self.earlier.last_filled_row:,} "
                "its links are missing and the text of merged cells is not repeated."
            )
        self._add_links([(area, url) for area, url in links if url])
        self._add_check_boxes()

    def _add_check_boxes(self) -> None:
        by_cell: defaultdict[tuple[int, int], list[str]] = defaultdict(list)
        for row, column, text in check_boxes(self.part):
            self._output.count_characters(len(text))
            by_cell[row, column].append(markdown.escape(text))
        for (row, column), boxes in by_cell.items():
            cells = self.grid.setdefault(row, {})
            # A box without a label stands before the cell's text. One with a label is an answer to it.
            texts = [*boxes, cells.get(column, "")] if len(boxes[0]) == 1 else [cells.get(column, ""), *boxes]
            cells[column] = " ".join(texts).strip()

    def _read_row(self, row: Element) -> None:
        cells: dict[int, str] = {}
        indents = {}
        for cell, column, text, indent in self._reader.cells(row):
            formula = cell.findtext(_FORMULA_TAG)
            if formula is not None:
                text = self._formula_text(cell, formula, text)
            self._output.count_characters(len(text))
            if text:
                cells[column] = text
                if indent > 0:
                    indents[self._row, column] = indent
        if cells:
            self.grid.setdefault(self._row, {}).update(cells)
            self.indents |= indents
            if is_true(row.get("hidden")):
                self._hidden_rows += 1

    def _formula_text(self, cell: Element, formula: str, text: str) -> str:
        result = cell.findtext("{*}v")
        is_empty_string = result == "" and cell.get("t") == "str"
        if not (text or result or is_empty_string):
            self._uncalculated += 1
            # The cells that share a formula do not spell it out.
            return markdown.escape(f"={formula.removeprefix('=')}") if formula else "=(shared formula)"
        target = _HYPERLINK_FORMULA.match(formula)
        url = self._output.link(target[1]) if target and text else None
        return markdown.link(text, url) if url else text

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
        columns = sum(bisect_left(filled, each.stop) - bisect_left(filled, each.start) for each in self._hidden_columns)
        counts = [f"{kind} ({count:,})" for kind, count in (("rows", self._hidden_rows), ("columns", columns)) if count]
        if counts:
            self._output.note(f"The sheet {self.name} has hidden {' and '.join(counts)}, which are included.")
