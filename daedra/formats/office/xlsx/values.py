"""The text of a cell: the value that openpyxl reads, in the number format that the sheet shows it in.

openpyxl gives a cell's format code, but not the text that the code makes of the value.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any
from xml.etree.ElementTree import Element

from .... import markdown
from ....runtime.optional import dependencies_of
from ..ooxml.elements import integer, is_true, local_name
from ..ooxml.numberformat import format_number, format_text, is_date_format
from ..ooxml.symbols import in_unicode
from ..visibility import UNSEEN_NOTE, WHITE, look_alike
from .package import ExcelPackage, only_used
from .styles import CellStyle, cell_styles, has_white_text

with dependencies_of("Reading XLSX"):
    from openpyxl.cell.text import Text
    from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, to_excel
    from openpyxl.utils.escape import unescape

    # This module is private, so setup.cfg holds openpyxl to one minor version.
    from openpyxl.worksheet._reader import INLINE_STRING, WorkSheetParser

_MISSING_STRINGS = "The file is damaged: some cells refer to text that it does not hold, and are left empty."
_COLUMN = re.compile("([A-Za-z]{1,3})[0-9]*")
_SCRIPTS = {"superscript": markdown.superscript, "subscript": markdown.subscript}
# A string passes through openpyxl and its number format as one text, so each run starts with a mark of its style.
# Unicode keeps these characters for such internal use.
_AS_CELL, _STRUCK, _NOT_STRUCK, _WHITE = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3"
_RUN = re.compile("([\ufdd0-\ufdd3]?)([^\ufdd0-\ufdd3]+)")
_SPACES_PER_INDENT = 2
_MAX_LEADING_SPACES = 60


_PLAIN = CellStyle()


def rich_text(item: Element) -> str:
    """The plain text of a string, without the phonetic guide that Japanese Excel stores beside it."""
    return "".join(text for _, text in _RUN.findall(_marked_text(item)))


def _marked_text(item: Element) -> str:
    are_white = [has_white_text(run.find("{*}rPr")) for run in item if local_name(run) == "r"]
    string: Any = Text.from_tree(only_used(item))
    pieces = [string.plain or ""]
    for run, is_white in zip(string.formatted, are_white, strict=False):
        text, font = run.text or "", run.font
        if font is None:
            pieces.append(_AS_CELL + text)
            continue
        script = _SCRIPTS.get(font.vertAlign) if text.strip() else None
        text = in_unicode(text, font.rFont)
        mark = _STRUCK if font.strike else _WHITE if is_white else _NOT_STRUCK
        pieces.append(mark + (script(text) if script else text))
    return _unescaped("".join(pieces))


def _without_white(text: str, style: CellStyle) -> str:
    white = (_WHITE, _AS_CELL, "") if style.is_white else (_WHITE,)
    return _RUN.sub(lambda run: " " * (" " in run[2]) if run[1] in white and run[2].strip() else run[0], text)


def _trimmed(text: str) -> str:
    """Leading spaces are kept, since they indent a label."""
    return " " * min(len(text) - len(text.lstrip(" ")), _MAX_LEADING_SPACES) + text.strip()


def _as_markdown(text: str, style: CellStyle) -> str:
    if text.isascii() and not style.is_struck:
        return markdown.escape(in_unicode(text, style.font).strip())
    runs = [
        markdown.Run(piece, strike=mark == _STRUCK)
        if mark not in (_AS_CELL, "")
        else markdown.Run(in_unicode(piece, style.font), strike=style.is_struck)
        for mark, piece in _RUN.findall(text)
    ]
    if any(run.strike for run in runs):
        return markdown.inline(runs).strip()
    return markdown.escape("".join(run.text for run in runs).strip())


def _unescaped(text: str) -> str:
    """Excel writes a character that XML cannot hold as `_x000D_`, and an emoji as two such surrogates."""
    if "_x" not in text:
        return text
    return unescape(text).encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "")


class CellReader:
    def __init__(self, package: ExcelPackage, *, date1904: bool) -> None:
        self._output = package.output
        self._date1904 = date1904
        styles = package.main.related("styles").parse_optional("dates and percentages are bare numbers")
        self._styles = cell_styles(styles)
        self._theme = package.main.related("theme")
        part = package.main.related("sharedStrings")
        items = package.archive.stream(part.name, depth=1) if part.exists else ()
        strings = (_trimmed(_marked_text(item)) for item in items if local_name(item) == "si")
        # In a dictionary, a negative index is an error too. Given no date formats, the parser leaves dates as numbers.
        self._parser: Any = WorkSheetParser(None, dict(enumerate(strings)), data_only=True)  # type: ignore[arg-type]

    def cells(self, row: Element, *, keeps_white: bool) -> Iterator[tuple[Element, int, str, int]]:
        """Each cell with its column, its text as inline Markdown, and its indent if it is a label."""
        self._parser.col_counter = 0
        for place, cell in enumerate(row):
            _normalize_cell(cell)
            style = self._styles.get(integer(cell.get("s")), _PLAIN)
            text = self._text(cell, style.number_format)
            if (style.is_white or _WHITE in text) and not keeps_white and not self._may_show_white(row, place, style):
                shown = _without_white(text, style)
                if shown != text:
                    self._output.note(UNSEEN_NOTE)
                text = shown
            indent = 0
            if cell.get("t") in ("s", "str", "inlineStr"):
                indent = style.indent + (len(text) - len(text.lstrip(" "))) // _SPACES_PER_INDENT
            yield cell, self._parser.col_counter, _as_markdown(text, style), indent

    def _may_show_white(self, row: Element, place: int, style: CellStyle) -> bool:
        """A number format may have a colour of its own, in brackets. Text runs over onto an empty neighbour's fill."""
        empty = (cell for cell in row[max(place - 1, 0) : place + 2] if cell is not row[place] and len(cell) == 0)
        runs_onto_fill = any(self._styles.get(integer(cell.get("s")), _PLAIN).is_filled for cell in empty)
        return style.is_filled or "[" in style.number_format or runs_onto_fill or not self._has_white_theme

    @cached_property
    def _has_white_theme(self) -> bool:
        """Styles name white by its place in the theme, where a workbook may have put any colour."""
        colour = self._theme.parse_optional().find(".//{*}clrScheme/{*}lt1/*")
        return colour is None or colour.get("val") == "window" or look_alike(colour.get("val", ""), WHITE)

    def _text(self, cell: Element, code: str) -> str:
        inline = cell.find(INLINE_STRING)
        if inline is not None:
            # The cell parser would drop its superscripts, so `_marked_text` reads it.
            cell.remove(inline)
        try:
            parsed = self._parser.parse_cell(cell)
        except (ValueError, LookupError, OverflowError):
            return self._invalid_value(cell)
        value, kind = parsed["value"], parsed["data_type"]
        if kind == "inlineStr":
            return format_text(_unescaped(cell.findtext("{*}v", "")) if inline is None else _marked_text(inline), code)
        if value is None or kind == "e":
            return value or ""
        if kind == "b":
            return "TRUE" if value else "FALSE"
        if kind == "d":
            value = to_excel(value, MAC_EPOCH if self._date1904 else WINDOWS_EPOCH)  # type: ignore[no-untyped-call]
            if value < 0 or not is_date_format(code):
                return cell.findtext("{*}v", "").removesuffix("T00:00:00")
        if kind in ("n", "d"):
            return format_number(str(value), code, date1904=self._date1904)
        return format_text(value if cell.get("t") == "s" else _unescaped(value), code)

    def _invalid_value(self, cell: Element) -> str:
        stored = cell.findtext("{*}v", "")
        if cell.get("t") == "s":
            self._output.note(_MISSING_STRINGS)
            return ""
        if cell.get("t") == "b":
            return "TRUE" if is_true(stored.strip().lower()) else "FALSE"
        return stored


def _normalize_cell(cell: Element) -> None:
    """Drop a position or style that openpyxl would refuse. A cell with no position follows the one before it."""
    position = _COLUMN.fullmatch(cell.attrib.pop("r", ""))
    if position:
        # Only the column is used, and some writers leave the row out.
        cell.set("r", f"{position[1]}1")
    if not cell.get("s", "0").isdecimal():
        del cell.attrib["s"]
