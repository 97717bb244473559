"""Loading a workbook with openpyxl, from a copy without what openpyxl would refuse or warn of."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape, quoteattr

from ....dependencies.optional import dependencies_of
from ....errors import TooLargeError
from ..ooxml.elements import RELATIONSHIP_ID, child_value, integer, local_name
from ..ooxml.normalize import CopiedPart, NormalizedCopy
from ..ooxml.package import Package, PackagePart, Relationship, copied_relationships
from .cells import NormalizedSheet, joined_runs

with dependencies_of("Reading XLSX"):
    import openpyxl
    from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
    from openpyxl.xml import constants

#: openpyxl cannot be interrupted within a stylesheet. Excel allows about 65,000 styles.
MAX_ELEMENTS = 250_000
# Copying a row is several times as fast as reading it, so more rows than this share allows could not be read.
_SHARE_OF_TIME_FOR_COPYING = 1 / 3
_MAX_FORMAT_ID = 2**31 - 1

_CORRECTED_FORMATS = {
    # Excel shows these dates and times as the reader's system says. ISO order is the one that nobody misreads.
    **dict.fromkeys((14, *range(27, 32), 36, *range(50, 59), 71, 72, 81), "yyyy-mm-dd"),
    22: "yyyy-mm-dd h:mm",
    **dict.fromkeys((32, 34), "h:mm"),
    **dict.fromkeys((33, 35), "h:mm:ss"),
    # openpyxl's codes for these two lack their separators.
    44: "$#,##0.00;$(#,##0.00);$-",
    47: "mm:ss.0",
}
# Only number formats are copied. openpyxl requires the rest, but refuses a font or a fill that breaks the schema.
_STYLESHEET = """<styleSheet><numFmts>{formats}</numFmts><cellXfs>{styles}</cellXfs>
    <fonts><font/></fonts><fills><fill><patternFill/></fill></fills><borders><border/></borders>
    <cellStyleXfs><xf/></cellStyleXfs><cellStyles><cellStyle name="Normal" xfId="0"/></cellStyles></styleSheet>"""
_WORKBOOK = """<workbook xmlns:r="{namespace}"><workbookPr date1904={date1904}/><sheets>{sheets}</sheets></workbook>"""
# openpyxl looks through all rows of a sheet that states no size. Ours is then reset, since a file's may be wrong.
_SHEET_START = f'<worksheet xmlns="{constants.SHEET_MAIN_NS}"><dimension ref="A1"/><sheetData>'.encode()


class ExcelPackage(Package):
    usual_main_part = "xl/workbook.xml"

    def parse(self, name: str) -> Element:
        (root,) = self.archive.stream(name, depth=0)
        return root


class SheetEntry(NamedTuple):
    name: str
    is_hidden: bool
    part: PackagePart | None


class NormalizedWorkbook:
    def __init__(self, package: ExcelPackage) -> None:
        self._package = package
        self._deadline = package.output.deadline
        root, part_by_id = package.main.parse(), package.main.part_by_id
        if len(root.findall("{*}sheets/*")) > MAX_ELEMENTS:
            raise TooLargeError(f"the workbook has more than {MAX_ELEMENTS:,} sheets")
        self.entries = [
            SheetEntry(
                each.get("name", ""), each.get("state", "visible") != "visible", part_by_id(each.get(RELATIONSHIP_ID))
            )
            for each in root.iterfind("{*}sheets/{*}sheet")
        ]
        self._date1904 = child_value(root, "workbookPr", "date1904") or "0"
        styles = package.main.related("styles").parse_optional("dates and percentages are bare numbers")
        self._stylesheet, self._date_styles = _number_formats(styles)
        self._strings = list(_shared_strings(package.main.related("sharedStrings")))
        self._time_for_reading = 0.0
        self._to_copy: deque[NormalizedSheet] = deque()
        self._loaded: dict[NormalizedSheet, Any] = {}

    def add_sheet(self, part: PackagePart | None, rows_to_skip: int) -> NormalizedSheet:
        """Have a sheet loaded. Sheets are to be read in the order in which they were added."""
        part = part or PackagePart(self._package, "")
        self._to_copy.append(NormalizedSheet(part, rows_to_skip, self._date_styles, len(self._strings)))
        return self._to_copy[-1]

    def rows(self, sheet: NormalizedSheet) -> Iterator[Iterable[Any]]:
        while sheet in self._loaded or not sheet.is_copied:
            if sheet not in self._loaded:
                self._load()
            worksheet = self._loaded.pop(sheet)
            worksheet.reset_dimensions()
            yield from worksheet.iter_rows()

    def _load(self) -> None:
        """Load as many rows as there may be time to read, so that a huge workbook still gives its first rows."""
        copied: list[NormalizedSheet] = []
        copy = NormalizedCopy(self._parts(copied), self._deadline)
        # Only in read-only mode does openpyxl not hold an object for every cell.
        workbook = openpyxl.load_workbook(copy, read_only=True, data_only=True)
        self._loaded = dict(zip(copied, workbook.worksheets, strict=True))

    def _parts(self, copied: list[NormalizedSheet]) -> Iterator[CopiedPart]:
        self._time_for_reading = 0.0
        related = {}
        while self._to_copy:
            sheet, name = self._to_copy[0], f"xl/sheet{len(copied)}.xml"
            related[str(len(copied))] = Relationship("worksheet", name)
            copied.append(sheet)
            yield CopiedPart(name, constants.WORKSHEET_TYPE, self._sheet_xml(sheet))
            if not sheet.is_copied:
                break
            self._to_copy.popleft()
        sheets = "".join(f'<sheet name="{each}" sheetId="{each}" r:id="{each}"/>' for each in related)
        workbook = _WORKBOOK.format(namespace=constants.REL_NS, date1904=quoteattr(self._date1904), sheets=sheets)
        strings = [f'<sst xmlns="{constants.SHEET_MAIN_NS}">'.encode(), *self._strings, b"</sst>"]
        yield CopiedPart(constants.ARC_WORKBOOK, constants.XLSX, [workbook.encode()])
        yield CopiedPart(constants.ARC_STYLE, constants.STYLES_TYPE, [self._stylesheet.encode()])
        yield CopiedPart(constants.ARC_SHARED_STRINGS, constants.SHARED_STRINGS, strings)
        yield copied_relationships(constants.ARC_WORKBOOK, related)

    def _sheet_xml(self, sheet: NormalizedSheet) -> Iterator[bytes]:
        yield _SHEET_START
        for row in sheet.rows:
            yield row.encode()
            remaining = self._deadline.remaining()
            # Set at the first row, because skipping the rows of earlier runs may have taken long.
            self._time_for_reading = self._time_for_reading or remaining * (1 - _SHARE_OF_TIME_FOR_COPYING)
            if remaining < self._time_for_reading:
                break
        yield b"</sheetData></worksheet>"


def _number_formats(root: Element) -> tuple[str, dict[str, bool]]:
    """The stylesheet for the copy and, by the number of each style, whether openpyxl takes it for a date's."""
    defined, styles = root.findall("{*}numFmts/{*}numFmt"), root.findall("{*}cellXfs/{*}xf")
    if len(defined) + len(styles) > MAX_ELEMENTS:
        raise TooLargeError(f"the workbook has more than {MAX_ELEMENTS:,} styles")
    codes = BUILTIN_FORMATS | _CORRECTED_FORMATS
    codes |= {integer(each.get("numFmtId"), -1): each.get("formatCode", "") for each in defined}
    stated = (integer(style.get("numFmtId")) for style in styles)
    used = [each if each in codes and 0 <= each <= _MAX_FORMAT_ID else 0 for each in stated] or [0]
    stylesheet = _STYLESHEET.format(
        formats="".join(f'<numFmt numFmtId="{each}" formatCode={quoteattr(codes[each])}/>' for each in set(used)),
        styles="".join(f'<xf numFmtId="{each}"/>' for each in used),
    )
    return stylesheet, {str(index): is_date_format(codes[each]) for index, each in enumerate(used)}


def _shared_strings(part: PackagePart) -> Iterator[bytes]:
    for item in part.package.archive.stream(part.name, depth=1) if part.exists else ():
        if local_name(item) == "si":
            # `_x005F_` stands for an underscore. openpyxl would decode it alone, so that what follows is misread.
            text = joined_runs(item).replace("_x005F_", "_x005f_")
            yield f"<si><t>{escape(text)}</t></si>".encode()
