"""The text of a cell, from the strings and number formats that a workbook's sheets share."""

from __future__ import annotations

import re
from xml.etree.ElementTree import Element

from .... import markdown
from ..ooxml.numberformat import NumberFormat, number_format
from ..ooxml.numberformat.codes import BUILT_IN
from ..ooxml.numberformat.dates import serial_of
from ..ooxml.package import Part
from ..ooxml.parts import child_value, integer, is_true

_ESCAPED_CHARACTERS = re.compile(r"(?:_x[0-9A-Fa-f]{4}_)+")
_SCRIPTS = {"superscript": markdown.superscript, "subscript": markdown.subscript}


def rich_text(item: Element) -> str:
    """The plain text of a string, without the phonetic guide that Japanese Excel stores beside it."""
    text = ""
    for child in item:
        if child.tag == "t":
            text += child.text or ""
        elif child.tag == "r" and (run := child.findtext("t")):
            shift = _SCRIPTS.get(child_value(child.find("rPr"), "vertAlign") or "")
            text += shift(run) if shift and run.strip() else run
    return _unescaped(text)


def _unescaped(text: str) -> str:
    """Excel writes a character that XML cannot hold as `_x000D_`."""

    def characters(match: re.Match[str]) -> str:
        return bytes.fromhex(re.sub("[_x]", "", match[0])).decode("utf-16-be", "replace").replace("\0", "")

    return _ESCAPED_CHARACTERS.sub(characters, text) if "_x" in text else text


class Values:
    def __init__(self, main: Part, workbook: Element) -> None:
        self._output = main.package.output
        self._date1904 = is_true(child_value(workbook, "workbookPr", "date1904"))
        self._general = number_format("General")
        self._codes = _format_codes(main.related("styles").parse_if_sound("dates and percentages are bare numbers"))
        self._formats: dict[str | None, NumberFormat] = {}
        strings = main.related("sharedStrings")
        items = strings.stream(depth=1) if strings.name in main.package else ()
        self._strings = [rich_text(item).strip() for item in items if item.tag == "si"]

    def shown(self, cell: Element) -> str:
        """The cell as plain text."""
        kind, stored = cell.get("t", "n"), cell.findtext("v")
        style = cell.get("s", "0")
        form = self._formats.get(style) or self._compile(style)
        if kind == "inlineStr" and (inline := cell.find("is")) is not None:
            return form.text(rich_text(inline))
        if not stored:
            return ""
        if kind == "n":
            return form.number(stored)
        if kind == "s":
            return form.text(self._shared(integer(stored, -1)))
        if kind == "b":
            return "TRUE" if is_true(stored.strip().lower()) else "FALSE"
        if kind == "d":
            return self._date(stored, form)
        return stored if kind == "e" else form.text(_unescaped(stored))

    def _compile(self, style: str) -> NumberFormat:
        if style not in self._codes:
            return self._general
        self._formats[style] = number_format(self._codes[style], date1904=self._date1904)
        return self._formats[style]

    def _shared(self, index: int) -> str:
        if 0 <= index < len(self._strings):
            return self._strings[index]
        self._output.note("The file is damaged: some cells refer to text that it does not hold, and are left empty.")
        return ""

    def _date(self, stored: str, form: NumberFormat) -> str:
        try:
            serial = serial_of(stored, date1904=self._date1904)
        except (ValueError, OverflowError):
            return stored
        return form.number(repr(serial)) if form.is_date and serial >= 0 else stored.removesuffix("T00:00:00")


def _format_codes(stylesheet: Element) -> dict[str, str]:
    """By the number of a cell style. Nothing else in the stylesheet is looked at, so nothing else can be wrong."""
    own = {integer(each.get("numFmtId")): each.get("formatCode", "") for each in stylesheet.iterfind("numFmts/numFmt")}
    codes = BUILT_IN | own
    styles = (style for styles in stylesheet.iterfind("cellXfs") for style in styles)
    return {str(at): codes.get(integer(style.get("numFmtId")), "General") for at, style in enumerate(styles)}
