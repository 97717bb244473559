"""Text that a Word page holds but does not show: it is too small, unpainted, or has the colour of its ground.

Where the ground cannot be known without laying out the page, the text counts as shown.
"""

from __future__ import annotations

import re
from itertools import islice
from typing import Any

from ..ooxml.elements import attribute, child_value, integer, local_name
from .styles import RunFormat, Styles, shading_of

HIDDEN_NOTE = "Text that the page does not show, such as white on white, was left out."
_WHITE, _BLACK = "FFFFFF", "000000"
_COLOUR = re.compile("[0-9A-Fa-f]{6}")
_MIN_HALF_POINTS = 4
_MIN_WIDTH_PERCENT = 10
# Colours whose red, green and blue each differ by no more than this look the same.
_MAX_SAME_COLOUR_DIFFERENCE = 12
# A floating picture is on the page of its anchor, so it is looked for this many paragraphs before and after a text.
_PARAGRAPHS_ON_A_PAGE = 50
# In EMU, two inches. A header's picture that is lower than this is a logo, and does not reach the body.
_MIN_BACKDROP_HEIGHT = 1_828_800


class Appearance:
    def __init__(self, styles: Styles, document: Any, headers: list[Any]) -> None:
        """`document` and `headers` are the root elements of their parts."""
        self._styles = styles
        background = document.find("{*}background")
        self._page_colour = _WHITE if background is None else attribute(background, "color", _WHITE)
        if (background is not None and len(background)) or any(map(_has_backdrop, headers)):
            self._page_colour = ""
        self._has_floating: dict[Any, bool] = {}
        self._is_near_floating: dict[Any, bool] = {}

    def hides(self, run: Any, run_format: RunFormat, paragraph_style: str) -> bool:
        if 0 < run_format.half_points < _MIN_HALF_POINTS or 0 < run_format.width_percent < _MIN_WIDTH_PERCENT:
            return True
        if run_format.has_outline:
            return False
        if run_format.is_unpainted:
            return True
        if run_format.highlight != "none":
            # Word makes automatic text white on dark shading, but leaves it black under a highlight.
            colour = _BLACK if run_format.colour == "auto" else run_format.colour
            return _look_alike(colour, {"white": _WHITE, "black": _BLACK}.get(run_format.highlight, ""))
        if run_format.colour == "auto":
            return False
        ground = run_format.shading if run_format.shading is not None else self._ground(run, paragraph_style)
        return _look_alike(run_format.colour, ground) and not self._may_lie_on_a_shape(run)

    def _ground(self, run: Any, paragraph_style: str) -> str:
        """The colour behind a run. Empty if it is not known."""
        for ancestor in run.iterancestors("{*}p", "{*}tc", "{*}tr", "{*}tbl", "{*}txbxContent"):
            tag = local_name(ancestor)
            if tag == "txbxContent":
                return ""
            properties = ancestor.find("{*}tblPrEx" if tag == "tr" else f"{{*}}{tag}Pr")
            shading = shading_of(properties)
            if shading is None and tag == "p":
                shading = self._styles.paragraph_shading(paragraph_style)
            if shading is not None:
                return shading
            if tag == "tbl" and self._styles.shades_cells(child_value(properties, "tblStyle")):
                return ""
        return self._page_colour

    def _may_lie_on_a_shape(self, run: Any) -> bool:
        block = [run, *run.iterancestors("{*}p", "{*}tbl", "{*}sdt")][-1]
        if block not in self._is_near_floating:
            before = islice(block.itersiblings(preceding=True), _PARAGRAPHS_ON_A_PAGE)
            nearby = [block, *before, *islice(block.itersiblings(), _PARAGRAPHS_ON_A_PAGE)]
            for each in nearby:
                if each not in self._has_floating:
                    self._has_floating[each] = bool(_shapes_under_text(each))
            self._is_near_floating[block] = any(self._has_floating[each] for each in nearby)
        return self._is_near_floating[block]


def _shapes_under_text(element: Any) -> list[Any]:
    """The floating pictures and shapes that text does not flow around. The older kind, VML, has its place in CSS."""
    anchors = [anchor for anchor in element.iter("{*}anchor") if anchor.find("{*}wrapNone") is not None]
    older = [shape for shape in element.iterfind(".//{*}pict/*") if "z-index:-" in shape.get("style", "")]
    return anchors + [shape for shape in older if local_name(shape.getparent().getparent()) != "Fallback"]


def _has_backdrop(header: Any) -> bool:
    # A watermark of words has a `textpath`, and is no ground for other text.
    shapes = [shape for shape in _shapes_under_text(header) if shape.find(".//{*}textpath") is None]
    return any(
        integer(child_value(each, "extent", "cy"), _MIN_BACKDROP_HEIGHT) >= _MIN_BACKDROP_HEIGHT for each in shapes
    )


def _look_alike(first: str, second: str) -> bool:
    if not (_COLOUR.fullmatch(first) and _COLOUR.fullmatch(second)):
        return False
    pairs = zip(bytes.fromhex(first), bytes.fromhex(second), strict=True)
    return all(abs(one - other) <= _MAX_SAME_COLOUR_DIFFERENCE for one, other in pairs)
