"""Text that a slide holds but does not show, because it has the colour of the background and lies on nothing else."""

from __future__ import annotations

from xml.etree.ElementTree import Element

from .ooxml.elements import child_value, integer
from .ooxml.package import PackagePart
from .ooxml.shapes import visible_children
from .slide_order import MAX_SHAPES, own_box
from .visibility import EMU_PER_POINT, MIN_BAND_POINTS, UNKNOWN, UNSEEN_NOTE, ShapeBox, look_alike, may_overlap

_FILLS = {"solidFill", "gradFill", "blipFill", "pattFill", "grpFill"}
# The first of a theme's backgrounds, which is a plain colour.
_PLAIN_BACKGROUND = "1001"


class SlideBackground:
    """What a layout and its master put behind their slides."""

    def __init__(self, layout: Element, master: Element, theme: Element) -> None:
        self._pages = [layout, master]
        scheme = {
            each.tag: each[0].get("lastClr") or each[0].get("val", UNKNOWN)
            for each in theme.iterfind("themeElements/clrScheme/*")
            if len(each)
        }
        roles = {role: name for each in master.iterfind("clrMap") for role, name in each.items()}
        self._colours = scheme | {role: scheme.get(name, UNKNOWN) for role, name in roles.items()}

    def remove_unseen_text(self, slide: Element, part: PackagePart) -> None:
        pages = [slide, *self._pages]
        if any(page.find("clrMapOvr/overrideClrMapping") is not None for page in pages):
            return
        ground = self._ground(pages)
        shapes = [shape for page in pages for tree in page.iterfind("cSld/spTree") for shape in visible_children(tree)]
        for shape in slide.iterfind("cSld/spTree/sp") if len(shapes) <= MAX_SHAPES else ():
            runs = [run for run in shape.iter("r") if look_alike(self._text_colour(run), ground)]
            if runs and not any(may_overlap(_place(shape), _place(each)) for each in shapes if _is_painted(each)):
                for text in (text for run in runs for text in run.iterfind("t") if (text.text or "").strip()):
                    part.output.note(UNSEEN_NOTE)
                    text.text = " "

    def _ground(self, pages: list[Element]) -> str:
        for background in (each for page in pages for each in page.iterfind("cSld/bg/*")):
            is_plain = background.tag == "bgRef" and background.get("idx") == _PLAIN_BACKGROUND
            return self._colour(background.find("*" if is_plain else "solidFill/*"))
        return self._colours.get("bg1", UNKNOWN)

    def _text_colour(self, run: Element) -> str:
        """Unknown if an outline, a shadow, a highlight or a link may show the text anyway."""
        extras = ("ln/solidFill", "effectLst/*", "highlight", "hlinkClick")
        if any(run.find(f"rPr/{path}") is not None for path in extras):
            return UNKNOWN
        return self._colour(run.find("rPr/solidFill/*"))

    def _colour(self, stated: Element | None) -> str:
        # A colour's children lighten or darken it.
        if stated is None or len(stated):
            return UNKNOWN
        return self._colours.get(stated.get("val", ""), stated.get("val", UNKNOWN))


def _place(shape: Element) -> ShapeBox | None:
    """None if its paint may be outside its box. A placeholder takes its layout's fill wherever it is moved."""
    is_turned = any(integer(each.get("rot")) for path in ("*/xfrm", "xfrm") for each in shape.iterfind(path))
    return None if is_turned or _has_wide_line(shape) or shape.find("nvSpPr/nvPr/ph") is not None else own_box(shape)


def _has_wide_line(shape: Element) -> bool:
    return integer(child_value(shape.find("spPr"), "ln", "w")) >= MIN_BAND_POINTS * EMU_PER_POINT


def _is_painted(shape: Element) -> bool:
    # The text of a shape without a fill casts the shape's shadow.
    if _has_wide_line(shape) or shape.find("spPr/effectLst/*") is not None:
        return True
    if shape.tag != "sp":
        return shape.tag in ("pic", "graphicFrame", "grpSp")
    stated = {each.tag for each in shape.iterfind("spPr/*")}
    has_styled_fill = integer(child_value(shape.find("style"), "fillRef", "idx")) > 0
    return bool(stated & _FILLS) or (has_styled_fill and "noFill" not in stated)
