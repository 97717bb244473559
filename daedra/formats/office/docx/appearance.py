"""Text that a Word page holds but does not show: it is too small, unpainted, or has the colour of its ground.

Where the ground cannot be known without laying out the page, the text counts as shown.
"""

from __future__ import annotations

from functools import lru_cache
from itertools import islice
from typing import Any

from ..ooxml.elements import attribute, child_value, flag, integer, is_true, local_name
from ..visibility import BLACK, EMU_PER_POINT, MIN_POINTS, UNKNOWN, WHITE, look_alike, may_be_backdrop
from .styles import RunFormat, Styles, shading_of

_MIN_WIDTH_PERCENT = 10
# A floating picture is on the page of its anchor, so it reaches at most this many paragraphs before and after that.
_PARAGRAPHS_ON_A_PAGE = 50
_MIN_PARAGRAPH_HEIGHT = 8 * EMU_PER_POINT
_WHOLE_PAGE = range(-_PARAGRAPHS_ON_A_PAGE, _PARAGRAPHS_ON_A_PAGE + 1)


class Appearance:
    def __init__(self, styles: Styles, document: Any, headers: list[Any]) -> None:
        """`document` and `headers` are the root elements of their parts. Footers count as headers."""
        self._styles = styles
        background = document.find("{*}background")
        self._page_colour = WHITE if background is None else attribute(background, "color", WHITE)
        if (background is not None and len(background)) or any(map(_has_backdrop, headers)):
            self._page_colour = UNKNOWN
        # The limit lets go of the earlier parts of a document that is read in pieces.
        cached = lru_cache(maxsize=4 * _PARAGRAPHS_ON_A_PAGE)
        self._reaches = cached(_reaches)
        self._is_shaded = cached(self._has_shading)
        self._places = cached(_places)
        self._may_lie_on_a_shape = cached(self._is_within_reach)

    def hides(self, run: Any, run_format: RunFormat, paragraph_style: str) -> bool:
        if 0 < run_format.half_points < 2 * MIN_POINTS or 0 < run_format.width_percent < _MIN_WIDTH_PERCENT:
            return True
        if run_format.has_outline:
            return False
        if run_format.is_unpainted:
            return True
        if run_format.highlight != "none":
            # Word makes automatic text white on dark shading, but leaves it black under a highlight.
            colour = BLACK if run_format.colour == "auto" else run_format.colour
            return look_alike(colour, {"white": WHITE, "black": BLACK}.get(run_format.highlight, UNKNOWN))
        if run_format.colour == "auto":
            return False
        ground = run_format.shading if run_format.shading is not None else self._ground(run, paragraph_style)
        if not look_alike(run_format.colour, ground):
            return False
        block = [run, *run.iterancestors("{*}p", "{*}tbl", "{*}sdt")][-1]
        return not self._may_lie_on_a_shape(block, next(run.iterancestors("{*}drawing", "{*}pict"), None))

    def _ground(self, run: Any, paragraph_style: str) -> str:
        """The colour behind a run."""
        cell = row = None
        for ancestor in run.iterancestors("{*}p", "{*}tc", "{*}tr", "{*}tbl", "{*}txbxContent"):
            tag = local_name(ancestor)
            shading = shading_of(ancestor.find("{*}tblPrEx" if tag == "tr" else f"{{*}}{tag}Pr"))
            if tag == "txbxContent":
                shading = _fill(ancestor.getparent().getparent())
                return self._page_colour if shading is None else shading
            cell, row = (ancestor if tag == "tc" else cell), (ancestor if tag == "tr" else row)
            if tag == "p" and shading is None:
                shading = self._styles.paragraph_shading(paragraph_style)
            if tag == "tbl":
                styled = self._styled_ground(ancestor, row, cell)
                shading = shading if styled is None else styled
            if shading is not None:
                return shading
        return self._page_colour

    def _styled_ground(self, table: Any, row: Any, cell: Any) -> str | None:
        """The ground that the table's style may give the cell."""
        properties = table.find("{*}tblPr")
        style = child_value(properties, "tblStyle") or ""
        shadings = self._styles.cell_shadings(style)
        if not shadings or row is None:
            return None
        rows, cells = self._places(table, "tr"), self._places(row, "tc")
        if row not in rows or cell not in cells:
            return UNKNOWN
        is_head = rows[row] == 0 or flag(row.find("{*}trPr"), "tblHeader")
        is_edge = cells[cell] in (0, len(cells) - 1)
        applies = {
            "firstRow": is_head,
            "lastRow": rows[row] == len(rows) - 1,
            "firstCol": cells[cell] == 0,
            "lastCol": cells[cell] == len(cells) - 1,
            **dict.fromkeys(("nwCell", "neCell", "swCell", "seCell"), is_edge and rows[row] in (0, len(rows) - 1)),
        }
        # Bands are counted from below the head row, if the table's look has one.
        has_head = child_value(properties, "tblLook", "firstRow")
        if has_head and not self._styles.has_wide_bands(style):
            is_odd = (rows[row] - is_true(has_head)) % 2 == 0
            applies |= {"band1Horz": is_odd, "band2Horz": not is_odd}
        grounds = {ground for part, ground in shadings.items() if applies.get(part, True)}
        return None if not grounds else WHITE if grounds == {WHITE} else UNKNOWN

    def _has_shading(self, block: Any) -> bool:
        styles = (attribute(each, "val") for each in block.iter("{*}pStyle", "{*}tblStyle"))
        return any(shading_of(each.getparent()) is not None for each in block.iter("{*}shd")) or any(
            self._styles.cell_shadings(style) or self._styles.paragraph_shading(style) is not None for style in styles
        )

    def _is_within_reach(self, block: Any, text_box: Any) -> bool:
        """Whether a shape may lie under the text of a block of the body, or that of a text box anchored in it."""
        before = enumerate(islice(block.itersiblings(preceding=True), _PARAGRAPHS_ON_A_PAGE), 1)
        after = enumerate(islice(block.itersiblings(), _PARAGRAPHS_ON_A_PAGE), 1)
        for distance, other in [(0, block), *before, *((-steps, each) for steps, each in after)]:
            reaches = self._reaches(other)
            # A text box floats too, so it may be over any other drawing or shading on its page.
            if text_box is not None and (len(reaches) > (text_box in reaches) or self._is_shaded(other)):
                return True
            if text_box is None and any(distance in reach for reach in reaches.values()):
                return True
        return False


def _places(parent: Any, tag: str) -> dict[Any, int]:
    return {child: index for index, child in enumerate(parent.iterchildren("{*}" + tag))}


def _fill(shape: Any) -> str | None:
    """The colour of a text box, in DrawingML or in the older VML. None if it is transparent."""
    if local_name(shape.getparent()) not in ("graphicData", "pict"):
        # The other members of its group may lie under it.
        return UNKNOWN
    if local_name(shape) != "wsp":
        colour = shape.get("fillcolor", "white").partition(" ")[0].removeprefix("#")
        if shape.get("filled") in ("f", "false"):
            return None
        return str({"white": WHITE}.get(colour, colour)) if shape.find("{*}fill") is None else UNKNOWN
    if shape.find("{*}spPr/{*}noFill") is not None:
        return None
    colour = shape.find("{*}spPr/{*}solidFill/*")
    # A colour's children lighten or darken it.
    if colour is None or len(colour):
        return UNKNOWN
    return str({"bg1": WHITE, "lt1": WHITE, "window": WHITE}.get(colour.get("val"), colour.get("val", UNKNOWN)))


def _reaches(block: Any) -> dict[Any, range]:
    """For each drawing in a block, the blocks whose text it may lie under, counted from that one."""
    drawings = block.iter("{*}drawing", "{*}pict")
    return {each: _reach(each) for each in drawings if next(each.iterancestors("{*}Fallback"), None) is None}


def _reach(drawing: Any) -> range:
    if any("z-index:-" in shape.get("style", "") for shape in drawing):
        return _WHOLE_PAGE
    anchor = drawing.find("{*}anchor")
    if anchor is None or anchor.find("{*}wrapNone") is None or anchor.get("behindDoc") in ("0", "false"):
        return range(0)
    offset = anchor.findtext("{*}positionV[@relativeFrom='paragraph']/{*}posOffset")
    height = child_value(anchor, "extent", "cy")
    if offset is None or height is None:
        return _WHOLE_PAGE
    top, bottom = integer(offset), integer(offset) + integer(height)
    return range(min(top // _MIN_PARAGRAPH_HEIGHT, 0), max(bottom // _MIN_PARAGRAPH_HEIGHT, 0) + 1)


def _has_backdrop(header: Any) -> bool:
    """All of a header is behind the body. A watermark of words has a `textpath`, and is no ground for other text."""
    return any(
        (reach or drawing.find("{*}anchor/{*}wrapNone") is not None)
        and drawing.find(".//{*}textpath") is None
        and _may_be_large(drawing.find("{*}anchor/{*}extent"))
        for drawing, reach in _reaches(header).items()
    )


def _may_be_large(extent: Any) -> bool:
    return extent is None or may_be_backdrop(*(integer(extent.get(side)) / EMU_PER_POINT for side in ("cx", "cy")))
