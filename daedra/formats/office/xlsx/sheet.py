"""Reading one sheet row by row. The size that it declares is never looked at."""

from __future__ import annotations

import math
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple
from xml.etree.ElementTree import Element

from .... import markdown
from ....errors import ExtractionError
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
_ROW_TAG = f"{{{SHEET_MAIN_NS}}}row"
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
    #: The merged cells that reach below that row, with their texts.
    open_merged_cells: tuple[tuple[Area, str], ...] = ()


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
        #: Something else than its own fill may give a cell a ground.
        self._has_other_grounds = any(map(part.all_related, ("drawing", "table", "image", "pivotTable")))
        self.earlier = earlier
        #: Set by `lay_out`.
        self.table_columns = earlier.table_columns

    def progress(self) -> SheetProgress:
        last = max(self.grid, default=self.earlier.last_filled_row)
        texts = ((area, self.grid.get(area.top, {}).get(area.left)) for area in self.merged if area.bottom > last)
        open_cells = tuple((area, text) for area, text in texts if text)
        return SheetProgress(
            rows_read=max(self._rows_read, self.earlier.rows_read),
            last_filled_row=last,
            table_columns=self.table_columns,
            hidden_rows=self._hidden_rows,
            uncalculated=self._uncalculated,
            open_merged_cells=open_cells if self.grid else self.earlier.open_merged_cells,
        )

    def read(self) -> None:
        """What was read is complete in itself, also if the deadline or damage ends this early."""
        links = self._read_around_rows()
        boxes = list(check_boxes(self.part))
        last_row: float = 0
        try:
            for element in self.part.package.archive.stream(self.part.name, depth=2):
                if local_name(element) == "row":
                    if element.tag != _ROW_TAG:
                        raise ExtractionError("the sheet is not in Excel's XML namespace")
                    self._row = integer(element.get("r"), self._row + 1)
                    if self._rows_read >= self.earlier.rows_read:
                        self._read_row(element)
                    self._rows_read += 1
            last_row = math.inf
        finally:
            last_row = last_row or max(self.grid, default=0)
            self._add_links(links)
            self._add_check_boxes([box for box in boxes if self.earlier.last_filled_row < box[0] <= last_row])
            self._continue_merged_cells()

    def _read_around_rows(self) -> list[tuple[Area, str]]:
        """Read what the file lists before and after the rows, and give the links."""
        links = []
        # Damage shows again when the rows are read.
        with suppress(ExtractionError):
            for element in self.part.package.archive.stream(self.part.name, depth=2, without="sheetData"):
                tag = local_name(element)
                area = _area(element) if "ref" in element.attrib else None
                if tag == "mergeCell" and area:
                    self.merged.append(area)
                elif tag == "hyperlink" and area:
                    url = self.part.link_by_id(element.get(RELATIONSHIP_ID), element.get("location"))
                    links += [(area, url)] if url else []
                elif tag == "col" and is_true(element.get("hidden")):
                    self._hidden_columns.append(range(integer(element.get("min")), integer(element.get("max")) + 1))
                elif tag == "cfRule" or element.find(".//{*}cfRule") is not None:
                    self._has_other_grounds = True
        return links

    def _continue_merged_cells(self) -> None:
        """A merged cell that began in an earlier run begins again in the first row of this one."""
        first = min(self.grid, default=0)
        for area, text in self.earlier.open_merged_cells:
            if area.top < first <= area.bottom:
                self.grid[first][area.left] = text
                self.merged.append(area._replace(top=first))

    def _add_check_boxes(self, found: list[tuple[int, int, str]]) -> None:
        by_cell: defaultdict[tuple[int, int], list[str]] = defaultdict(list)
        for row, column, text in found:
            self._output.add_characters(len(text))
            by_cell[row, column].append(markdown.escape(text))
        for (row, column), boxes in by_cell.items():
            cells = self.grid.setdefault(row, {})
            # A box without a label stands before the cell's text. One with a label is an answer to it.
            texts = [*boxes, cells.get(column, "")] if len(boxes[0]) == 1 else [cells.get(column, ""), *boxes]
            cells[column] = " ".join(texts).strip()

    def _read_row(self, row: Element) -> None:
        cells: dict[int, str] = {}
        indents = {}
        for cell, column, text, indent in self._reader.cells(row, keeps_white=self._has_other_grounds):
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
                        self._output.add_characters(len(url))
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
