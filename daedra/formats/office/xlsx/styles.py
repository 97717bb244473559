"""What a cell's style does to its text."""

from __future__ import annotations

from itertools import islice
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from ....runtime.optional import dependencies_of
from ..ooxml.elements import child_value, flag, integer
from ..visibility import WHITE, look_alike
from .package import MAX_ELEMENTS, only_used

with dependencies_of("Reading XLSX"):
    from openpyxl.styles.numbers import BUILTIN_FORMATS
    from openpyxl.styles.stylesheet import Stylesheet

_BUILT_IN_FORMATS = BUILTIN_FORMATS | {
    # Excel shows these dates and times as the reader's system says. ISO order is the one that nobody misreads.
    **dict.fromkeys((14, *range(27, 32), 36, *range(50, 59), 71, 72, 81), "yyyy-mm-dd"),
    22: "yyyy-mm-dd h:mm",
    **dict.fromkeys((32, 34), "h:mm"),
    **dict.fromkeys((33, 35), "h:mm:ss"),
    # openpyxl's codes for these two lack their separators.
    44: "$#,##0.00;$(#,##0.00);$-",
    47: "mm:ss.0",
}


class CellStyle(NamedTuple):
    number_format: str = "General"
    font: str | None = None
    is_struck: bool = False
    indent: int = 0
    is_white: bool = False
    is_filled: bool = False


def has_white_text(font: Element | None) -> bool:
    """A theme's first colour is that of the background."""
    colour = None if font is None else font.find("{*}color")
    if colour is None or colour.get("tint", "0").strip("0.") or flag(font, "outline") or flag(font, "shadow"):
        return False
    return colour.get("theme") == "0" or colour.get("indexed") == "9" or look_alike(colour.get("rgb", "")[-6:], WHITE)


def cell_styles(styles: Element) -> dict[int, CellStyle]:
    fonts = dict(enumerate(styles.iterfind("{*}fonts/{*}font")))
    patterns = (child_value(fill, "patternFill", "patternType") for fill in styles.iterfind("{*}fills/{*}fill"))
    empty_fills = {index for index, pattern in enumerate(patterns) if pattern in ("", "none")}
    looks = []
    for style in islice(styles.iterfind("{*}cellXfs/{*}xf"), MAX_ELEMENTS):
        font = fonts.get(integer(style.get("fontId")))
        is_from_left = child_value(style, "alignment", "horizontal") not in ("right", "center")
        indent = integer(child_value(style, "alignment", "indent")) if is_from_left else 0
        look = CellStyle(font=child_value(font, "name"), is_struck=bool(flag(font, "strike")), indent=indent)
        looks.append(
            look._replace(is_white=has_white_text(font), is_filled=integer(style.get("fillId")) not in empty_fills)
        )
    stylesheet: Any = Stylesheet.from_tree(only_used(styles))
    codes = _BUILT_IN_FORMATS | stylesheet.custom_formats
    return {
        index: look._replace(number_format=codes.get(style.numFmtId, "General"))
        for index, (look, style) in enumerate(zip(looks, stylesheet.cellXfs.xf, strict=False))
    }
