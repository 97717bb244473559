"""A sheet's cells in the form that openpyxl accepts, and what its read-only mode does not tell about the sheet.

In that mode, one invalid cell ends the sheet, and rows and cells that are out of order are dropped without a word.
"""

from __future__ import annotations

import re
import string
from collections import deque
from collections.abc import Iterator
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape

from .... import markdown
from ....dependencies.optional import dependencies_of
from ....errors import ExtractionError
from ..ooxml.elements import RELATIONSHIP_ID, child_value, integer, is_true, local_name
from ..ooxml.normalize import parsing
from ..ooxml.package import PackagePart

with dependencies_of("Reading XLSX"):
    from openpyxl.utils.cell import column_index_from_string, get_column_letter
    from openpyxl.utils.datetime import from_ISO8601
    from openpyxl.utils.escape import unescape
    from openpyxl.worksheet.cell_range import CellRange
    from openpyxl.xml.constants import SHEET_MAIN_NS

# Types of cell that exist only in the copy. openpyxl hands on the text of such a cell unchanged.
UNCALCULATED, UNPARSED_NUMBER, _VERBATIM = "uncalculated", "number", "verbatim"

_VALUE, _FORMULA, _INLINE_STRING, _TEXT, _RUN = (f"{{{SHEET_MAIN_NS}}}{tag}" for tag in ("v", "f", "is", "t", "r"))
_NUMBER = re.compile(r"\s*[-+]?(?:[0-9]{1,300}(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?\s*")
_HYPERLINK_FORMULA = re.compile(r'HYPERLINK\(\s*"([^"]+)"\s*[,)]', re.IGNORECASE)
_SCRIPTS = {"superscript": markdown.superscript, "subscript": markdown.subscript}
_MISSING_STRINGS = "The file is damaged: some cells refer to text that it does not hold, and are left empty."
# 31 December 9999, if days are counted from 1904.
_LAST_DATE_SERIAL = 2_957_003


def _area(element: Element) -> CellRange | None:
    try:
        return CellRange(element.get("ref", "").strip())
    except (ValueError, TypeError):
        return None


def joined_runs(item: Element) -> str:
    """A string as one run. openpyxl refuses a run with an odd font, and drops the superscripts of an inline string."""
    text = item.findtext(_TEXT, "")
    for run in item.findall(_RUN):
        piece, script = run.findtext(_TEXT, ""), _SCRIPTS.get(child_value(run.find("{*}rPr"), "vertAlign") or "")
        text += script(piece) if script and piece.strip() else piece
    return text


def unescaped(text: str) -> str:
    """Excel writes a character that XML cannot hold as `_x000D_`, and an emoji as two such surrogates."""
    if "_x" not in text:
        return text
    return unescape(text).encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "")


class NormalizedSheet:
    def __init__(self, part: PackagePart, rows_to_skip: int, date_styles: dict[str, bool], string_count: int) -> None:
        self.part = part
        self._date_styles = date_styles
        self._string_count = string_count
        #: The XML of each row. The attributes below fill as it is consumed.
        self.rows = self._rows(rows_to_skip)
        #: The copy has no gaps between its rows. These are their numbers in the file.
        self.row_numbers: deque[int] = deque()
        self.hidden_rows: set[int] = set()
        self.hidden_columns: list[range] = []
        self.merged: list[CellRange] = []
        #: Each with its relationship and its place in the target.
        self.links: list[tuple[CellRange, str | None, str | None]] = []
        #: The addresses in HYPERLINK formulas, by row and column.
        self.formula_links: dict[tuple[int, int], str] = {}
        self.is_copied = self.is_damaged = False

    def _rows(self, rows_to_skip: int) -> Iterator[str]:
        number = 0
        try:
            with parsing(self.part.name):
                for element in self.part.package.archive.stream(self.part.name, depth=2):
                    if local_name(element) != "row":
                        self._read_layout(element)
                        continue
                    number = integer(element.get("r"), number + 1)
                    rows_to_skip -= 1
                    if rows_to_skip < 0:
                        yield self._row(element, number)
        except ExtractionError:
            self.is_damaged = True
        self.is_copied = True

    def _read_layout(self, element: Element) -> None:
        tag, area = local_name(element), _area(element)
        if tag == "mergeCell" and area:
            self.merged.append(area)
        elif tag == "hyperlink" and area:
            self.links.append((area, element.get(RELATIONSHIP_ID), element.get("location")))
        elif tag == "col" and is_true(element.get("hidden")):
            self.hidden_columns.append(range(integer(element.get("min")), integer(element.get("max")) + 1))

    def _row(self, row: Element, number: int) -> str:
        cells: dict[int, str] = {}
        column = 0
        for cell in row:
            try:
                column = column_index_from_string(cell.get("r", "").rstrip(string.digits))
            except ValueError:
                column += 1
            if (style := cell.get("s", "0")) not in self._date_styles:
                style = "0"
            kind, value = self._valid_content(cell, is_date=self._date_styles[style])
            formula = cell.findtext(_FORMULA)
            if formula is not None and not value and not _has_result(cell):
                # The cells that share a formula do not spell it out.
                kind, value = UNCALCULATED, f"={formula.removeprefix('=') or '(shared formula)'}"
            elif formula and (target := _HYPERLINK_FORMULA.match(formula)):
                self.formula_links[number, column] = target[1]
            if value:
                cells[column] = f'<c r="{get_column_letter(column)}1" s="{style}" t="{kind}"><v>{escape(value)}</v></c>'
        self.row_numbers.append(number)
        if is_true(row.get("hidden")):
            self.hidden_rows.add(number)
        return f"<row>{''.join(cells[column] for column in sorted(cells))}</row>"

    def _valid_content(self, cell: Element, *, is_date: bool) -> tuple[str, str]:
        """The cell's type and value, changed if openpyxl would refuse or misread them."""
        kind, value = cell.get("t", "n"), cell.findtext(_VALUE, "")
        if kind == "inlineStr" and (inline := cell.find(_INLINE_STRING)) is not None:
            return "str", joined_runs(inline)
        if not value or kind == "e":
            return kind, value
        if kind == "n":
            if not _NUMBER.fullmatch(value) or (is_date and not _is_in_calendar(float(value))):
                return UNPARSED_NUMBER, value
        elif kind == "s":
            if not 0 <= integer(value, -1) < self._string_count:
                self.part.output.note(_MISSING_STRINGS)
                return kind, ""
        elif kind == "b":
            return kind, "1" if integer(value) or is_true(value.strip().lower()) else "0"
        elif kind == "d":
            if not (is_date and _is_iso_date(value)):
                return _VERBATIM, value.removesuffix("T00:00:00")
        else:
            return "str", value
        return kind, value


def _has_result(cell: Element) -> bool:
    stored = cell.findtext(_VALUE)
    return bool(stored) or (stored == "" and cell.get("t") == "str")


def _is_in_calendar(serial: float) -> bool:
    """Whether a datetime can stand for it. Excel counts a 29 February 1900, which is its day 60."""
    return 0 <= serial < 59 or 61 <= serial < _LAST_DATE_SERIAL


def _is_iso_date(text: str) -> bool:
    try:
        from_ISO8601(text)
    except (ValueError, OverflowError):
        return False
    return True
