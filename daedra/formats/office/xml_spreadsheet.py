"""Excel 2003's XML spreadsheet, which many sites send as an `.xls` file."""

from __future__ import annotations

from bisect import bisect_left
from xml.etree.ElementTree import Element

from ... import markdown
from ...errors import ExtractionError, TooLargeError
from ...markdown.tables import MAX_REPEATED_LENGTH
from ...models.source import Conversion, Source
from ...runtime.deadline import Deadline
from ...text.decoding import decode
from ...text.xml_reader import drop_prefixes, read_tree
from .ooxml.elements import integer
from .ooxml.numberformat import format_number

# Each row may use a column of its own, so a small file can describe a huge table.
_MAX_PLACES = 10_000_000
# The named formats that change what a number seems to be.
_NAMED_FORMATS = {"Percent": "0.00%", "Fixed": "0.00", "Standard": "#,##0.00", "Scientific": "0.00E+00"}


def convert(source: Source) -> Conversion:
    tree = read_tree(decode(source.body, source.charset).text, source.deadline.check)
    if tree.root is None:
        raise ExtractionError(f"the spreadsheet is {tree.error}")
    drop_prefixes(tree.root)
    for element in tree.root.iter():
        element.attrib = {name.rpartition(":")[2]: value for name, value in element.items()}
    codes = {
        style.get("ID", ""): number_format.get("Format", "")
        for style in tree.root.iterfind("Styles/Style")
        for number_format in style.iterfind("NumberFormat")
    }
    blocks, notes = [], []
    for sheet in tree.root.iterfind("Worksheet"):
        name = sheet.get("Name", "")
        if sheet.findtext("WorksheetOptions/Visible", "").endswith("Hidden") and not source.options.full:
            notes.append(f"The sheet {name} is hidden, and is read only with the option full.")
        elif table := _table(sheet, codes, source.deadline):
            blocks += [markdown.heading(2, markdown.escape(name)), table]
    if tree.error:
        notes.append(f"The spreadsheet is {tree.error}, so only its beginning is given.")
    return Conversion(markdown.document(blocks), notes=tuple(notes))


def _table(sheet: Element, codes: dict[str, str], deadline: Deadline) -> str:
    """A cell states its column only if it does not follow the one before it."""
    rows: list[dict[int, markdown.Cell]] = []
    used_columns: set[int] = set()
    row_number = 0
    # By column, the last row that a merged cell covers and that cell's text.
    merged_down: dict[int, tuple[int, str]] = {}
    for row in sheet.iterfind("Table/Row"):
        deadline.check()
        row_number = integer(row.get("Index"), row_number + 1)
        merged_down = {column: merged for column, merged in merged_down.items() if merged[0] >= row_number}
        cells = {column: markdown.Cell(text) for column, (_, text) in merged_down.items()}
        column = 1
        for cell in row.iterfind("Cell"):
            column = max(integer(cell.get("Index")), column)
            text, width = _text(cell, codes), max(integer(cell.get("MergeAcross")), 0) + 1
            cells[column] = markdown.Cell(text, width)
            if len(text) <= MAX_REPEATED_LENGTH and (down := integer(cell.get("MergeDown"))):
                merged_down[column] = (row_number + down, text)
            column += width
        rows.append(cells)
        used_columns.update(cells)
        if len(rows) * len(used_columns) > _MAX_PLACES:
            raise TooLargeError(f"a sheet has more than {_MAX_PLACES:,} cells, counting the empty ones")
    columns = sorted(used_columns)
    table = markdown.Table.from_cells([_with_gaps(cells, columns) for cells in rows])
    return markdown.with_evident_head(table).to_markdown()


def _with_gaps(cells: dict[int, markdown.Cell], columns: list[int]) -> list[markdown.Cell]:
    """Only `columns` are counted, so a cell in a far column costs no more than one in the next."""
    row, next_place = [], 0
    for column, cell in sorted(cells.items()):
        place, end = bisect_left(columns, column), bisect_left(columns, column + cell.colspan)
        row += [markdown.Cell("")] * (place - next_place) + [markdown.Cell(cell.text, end - place)]
        next_place = end
    return row


def _text(cell: Element, codes: dict[str, str]) -> str:
    data = cell.find("Data")
    if data is None:
        return ""
    text, kind = "".join(data.itertext()).strip(), data.get("Type")
    code = codes.get(cell.get("StyleID", ""), "")
    code = _NAMED_FORMATS.get(code, code)
    if kind == "Number" and ("0" in code or "#" in code):
        text = format_number(text, code, date1904=False).strip()
    elif kind == "DateTime":
        # A time without a date is stored with this one.
        text = text.removeprefix("1899-12-31T").removesuffix(".000").removesuffix("T00:00:00").replace("T", " ")
    elif kind == "Boolean":
        text = "TRUE" if text == "1" else "FALSE"
    return markdown.escape(text)
