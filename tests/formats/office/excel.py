from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

from .package import SCHEMAS, package, relationships, xml

MAIN = f'xmlns="{SCHEMAS}/spreadsheetml/2006/main"'


class Styled(NamedTuple):
    number: float
    #: Counts the workbook's `formats` from 1.
    style: int


class Sheet(NamedTuple):
    rows: str
    name: str = "Data"
    state: str = "visible"
    before: str = ""
    after: str = ""
    related: tuple = ()


def inline(reference, text):
    return f'<c r="{reference}" t="inlineStr"><is><t>{escape(text)}</t></is></c>'


def rows_of(values, strings=None):
    """Rows from A1, with None for an empty cell. Text is shared through `strings` if that is given."""

    def cell(reference, value):
        if isinstance(value, Styled):
            return f'<c r="{reference}" s="{value.style}"><v>{value.number}</v></c>'
        if not isinstance(value, str):
            return "" if value is None else f'<c r="{reference}"><v>{value}</v></c>'
        if strings is None:
            return inline(reference, value)
        return f'<c r="{reference}" t="s"><v>{strings.setdefault(value, len(strings))}</v></c>'

    return "".join(
        f'<row r="{number}">{"".join(cell(f"{chr(65 + at)}{number}", value) for at, value in enumerate(row))}</row>'
        for number, row in enumerate(values, 1)
    )


def stylesheet(formats):
    """A format is a code, or the number of a built-in one."""
    numbers = [each if isinstance(each, int) else 164 + at for at, each in enumerate(formats)]
    codes = "".join(
        f'<numFmt numFmtId="{number}" formatCode={quoteattr(code)}/>'
        for number, code in zip(numbers, formats, strict=True)
        if isinstance(code, str)
    )
    styles = "".join(f'<xf numFmtId="{number}"/>' for number in [0, *numbers])
    normal = '<cellStyleXfs><xf/></cellStyleXfs><cellStyles><cellStyle name="Normal" xfId="0"/></cellStyles>'
    looks = "<fonts><font/></fonts><fills><fill><patternFill/></fill></fills><borders><border/></borders>"
    return xml("styleSheet", f"<numFmts>{codes}</numFmts>{looks}<cellXfs>{styles}</cellXfs>{normal}", MAIN)


def xlsx(*sheets, formats=(), strings="", properties="", members=None):
    parts, entries, listing = {}, [], ""
    for number, sheet in enumerate(sheets, 1):
        name = f"xl/worksheets/sheet{number}.xml"
        parts[name] = xml("worksheet", f"{sheet.before}<sheetData>{sheet.rows}</sheetData>{sheet.after}", MAIN)
        parts |= relationships(name, *sheet.related)
        entries.append((f"s{number}", "worksheet", f"/{name}"))
        listing += f'<sheet name={quoteattr(sheet.name)} sheetId="{number}" state="{sheet.state}" r:id="s{number}"/>'
    entries += [(kind, kind, f"{kind}.xml") for kind in ("styles", "sharedStrings")]
    return package(
        {
            "xl/workbook.xml": xml("workbook", f"<workbookPr {properties}/><sheets>{listing}</sheets>", MAIN),
            "xl/styles.xml": stylesheet(formats),
            "xl/sharedStrings.xml": xml("sst", strings, MAIN),
            **relationships("xl/workbook.xml", *entries),
            **parts,
            **(members or {}),
        },
        {"xl/workbook.xml": "spreadsheetml.sheet.main", "xl/sharedStrings.xml": "spreadsheetml.sharedStrings"},
    )


def xlsx_of(values, after="", **options):
    """One sheet with shared strings, as Excel saves it."""
    strings = {}
    sheet = Sheet(rows_of(values, strings), after=after)
    return xlsx(sheet, strings="".join(f"<si><t>{escape(text)}</t></si>" for text in strings), **options)
