"""Reading one sheet row by row. The size that it declares is never looked at."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from xml.etree.ElementTree import Element

from .... import markdown
from ..ooxml.output import MAX_CHARACTERS
from ..ooxml.package import Part
from ..ooxml.parts import integer, is_true
from .grid import Area, Grid, column_number, parse_area
from .values import Values

_MAX_LINKS_PER_CELL = 10
_HYPERLINK_FORMULA = re.compile(r'HYPERLINK\(\s*"([^"]+)"\s*[,)]', re.IGNORECASE)


class Sheet:
    def __init__(self, name: str, part: Part, values: Values) -> None:
        self.name = name
        self.part = part
        #: Inline Markdown.
        self.grid = Grid()
        self.merged: list[Area] = []
        self._values = values
        self._output = part.package.output
        self._row = 0
        self._hidden_rows = 0
        self._hidden_columns: list[range] = []
        self._uncalculated = 0

    def read(self) -> None:
        links = []
        for element in self.part.stream(depth=2):
            if element.tag == "row":
                self._read_row(element)
            elif element.tag == "mergeCell" and (area := parse_area(element.get("ref", ""))):
                self.merged.append(area)
            elif element.tag == "hyperlink" and (area := parse_area(element.get("ref", ""))):
                if url := self.part.address(element.get("r:id"), element.get("location")):
                    links.append((area, url))
            elif element.tag == "col" and is_true(element.get("hidden")):
                self._hidden_columns.append(range(integer(element.get("min")), integer(element.get("max")) + 1))
        if links:
            self._add_links(links)

    def _read_row(self, row: Element) -> None:
        self._row = integer(row.get("r"), self._row + 1)
        cells: dict[int, str] = {}
        column = size = 0
        for cell in row:
            column = column_number(cell.get("r", "").rstrip("0123456789")) or column + 1
            if len(cell):
                text = markdown.escape(self._values.shown(cell).strip())
                if (formula := cell.findtext("f")) is not None:
                    text = self._formula_text(cell, formula, text)
                if text:
                    cells[column] = text
                    size += len(text)
                    if size > MAX_CHARACTERS:
                        break
        if cells:
            self._output.spend(size)
            self.grid.add(self._row, cells)
            self._hidden_rows += is_true(row.get("hidden"))

    def _formula_text(self, cell: Element, formula: str, text: str) -> str:
        if not (text or cell.findtext("v") or (cell.get("t") == "str" and cell.find("v") is not None)):
            self._uncalculated += 1
            # The cells that share a formula do not spell it out.
            return markdown.escape(f"={formula.removeprefix('=')}") if formula else "=(shared formula)"
        target = _HYPERLINK_FORMULA.match(formula)
        url = self._output.link(target[1]) if target and text else None
        return markdown.link(text, url) if url else text

    def _add_links(self, links: list[tuple[Area, str]]) -> None:
        rows, linked = self.grid.row_numbers(), set[tuple[int, int]]()
        visits_left = len(links) + _MAX_LINKS_PER_CELL * self.grid.column_counts(rows).total()
        for area, url in links:
            span = range(area.left, area.right + 1)
            for row in rows[bisect_left(rows, area.top) : bisect_right(rows, area.bottom)]:
                cells = self.grid.editable(row)
                visits_left -= 1 + min(len(span), len(cells))
                if visits_left < 0:
                    self._output.note(f"The sheet {self.name} has so many overlapping links that some were left out.")
                    return
                for column in span if len(span) < len(cells) else list(cells):
                    if column in cells and column in span and (row, column) not in linked:
                        self._output.spend(len(url))
                        cells[column] = markdown.link(cells[column], url)
                        linked.add((row, column))

    def write_notes(self) -> None:
        if self._uncalculated:
            self._output.note(
                f"In the sheet {self.name}, formulas saved without a result are shown as formulas"
                f" ({self._uncalculated:,} of them)."
            )
        filled = sorted(self.grid.column_counts(self.grid.row_numbers())) if self._hidden_columns else []
        columns = sum(bisect_left(filled, each.stop) - bisect_left(filled, each.start) for each in self._hidden_columns)
        counts = [f"{kind} ({count:,})" for kind, count in (("rows", self._hidden_rows), ("columns", columns)) if count]
        if counts:
            self._output.note(f"The sheet {self.name} has hidden {' and '.join(counts)}, which are included.")
