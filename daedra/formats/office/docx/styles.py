"""What a paragraph's or a run's properties mean, with those that it inherits from its style."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from ....markdown import Run
from ....runtime.optional import dependencies_of
from ..ooxml.elements import attribute, child_value, flag, integer, local_name

with dependencies_of("Reading DOCX"):
    from docx.enum.style import WD_STYLE_TYPE
    from docx.text.font import Font

#: Only the properties that are stated, so that they can override inherited ones.
Properties = dict[str, Any]

_MAX_INHERITANCE = 30
_TOGGLES = ("bold", "italic", "strike", "double_strike", "hidden")
# Built-in styles keep their English names in a file, whatever language Word shows them in.
_HEADING_NAME = re.compile(r"heading ?([1-9])")
_ROLES = {
    "title": "title",
    "subtitle": "",
    **dict.fromkeys(("quote", "intense quote", "block text", "quotations", "block quotation"), "quote"),
    **dict.fromkeys(("source code", "code", "code block", "html preformatted", "preformatted text"), "code"),
}
_CODE_CHARACTER_STYLES = ("verbatim char", "html code", "source text", "code char", "inline code")
_OUTLINES = ("outline", "shadow", "emboss", "imprint", "glow", "textOutline")
_BODY_TEXT_LEVEL = 9
_MONOSPACED_FONT = re.compile(r"courier|consol|menlo|monaco|typewriter|\b(?:mono|code)\b", re.IGNORECASE)
# In thousandths of a percent.
_NEARLY_TRANSPARENT = 95_000


class RunFormat(NamedTuple):
    bold: bool = False
    italic: bool = False
    strike: bool = False
    double_strike: bool = False
    hidden: bool = False
    code: bool = False
    script: str = ""
    font: str | None = None
    colour: str = "auto"
    highlight: str = "none"
    #: As `shading_of` gives it.
    shading: str | None = None
    #: 0 if it is not stated.
    half_points: int = 0
    width_percent: int = 100
    is_unpainted: bool = False
    #: An outline, shadow or relief shows the letters whatever their colour.
    has_outline: bool = False

    @property
    def is_monospaced(self) -> bool:
        return self.code or bool(_MONOSPACED_FONT.search(self.font or ""))

    def apply(self, text: str, url: str | None) -> Run:
        strike = self.strike or self.double_strike
        return Run(text, bold=self.bold, italic=self.italic, strike=strike, code=self.code, script=self.script, url=url)


class ParagraphFormat(NamedTuple):
    style: str = ""
    #: `title`, `quote`, `code` or empty.
    role: str = ""
    outline: int = _BODY_TEXT_LEVEL
    #: 0 outside a list.
    list_id: int = 0
    list_level: int | None = None
    #: As `shading_of` gives it.
    shading: str | None = None

    @property
    def heading_level(self) -> int:
        """0 for what is not a heading."""
        if self.role == "title":
            return 1
        return self.outline + 1 if self.outline in range(_BODY_TEXT_LEVEL) else 0


class _ResolvedStyle(NamedTuple):
    paragraph: Properties
    run: Properties
    #: Of a table style, by the part that each applies to, such as `firstRow`.
    cell_shadings: dict[str, str]
    has_wide_bands: bool


class Styles:
    """python-docx gives the properties that a style, paragraph or run states, but not those that it inherits."""

    def __init__(self, styles: Any) -> None:
        # python-docx's own lookups search all styles each time, and give the default for one that is not defined.
        self._by_id = {style.style_id: style for style in styles}
        default = styles.default(WD_STYLE_TYPE.PARAGRAPH)
        self._default = default.style_id if default else ""
        self._resolved: dict[str, _ResolvedStyle] = {}

    def paragraph_format(self, paragraph: Any) -> ParagraphFormat:
        style = paragraph.style or self._default
        return ParagraphFormat(style, **self._resolve(style).paragraph | _paragraph_properties(paragraph.pPr))

    def run_format(self, paragraph_style: str, run: Any) -> RunFormat:
        inherited = self._resolve(paragraph_style).run
        if run.style:
            added = self._resolve(run.style).run
            # Between styles these properties toggle: emphasis within an italic paragraph is upright.
            toggled = {name: added[name] != inherited.get(name, False) for name in _TOGGLES if name in added}
            inherited = inherited | added | toggled
        return RunFormat(**inherited | _run_properties(Font(run)))

    def paragraph_shading(self, paragraph_style: str) -> str | None:
        shading: str | None = self._resolve(paragraph_style).paragraph.get("shading")
        return shading

    def cell_shadings(self, table_style: str) -> dict[str, str]:
        return self._resolve(table_style).cell_shadings

    def has_wide_bands(self, table_style: str) -> bool:
        return self._resolve(table_style).has_wide_bands

    def _resolve(self, identifier: str) -> _ResolvedStyle:
        if identifier not in self._resolved:
            paragraph: Properties = {}
            run: Properties = {}
            ancestor, shadings, has_wide_bands = identifier, dict[str, str](), False
            for _ in range(_MAX_INHERITANCE):
                style = self._by_id.get(ancestor)
                # Word knows its built-in styles even where the file does not define them.
                name = ((style and style.name) or ancestor or "").lower()
                paragraph = _implied_by(name) | paragraph
                if name in _CODE_CHARACTER_STYLES:
                    run["code"] = True
                if style is None:
                    break
                paragraph = _paragraph_properties(style.element.pPr) | paragraph
                run = _run_properties(style.font) | run
                for properties in style.element.iterfind(".//{*}shd/.."):
                    if (shading := shading_of(properties)) is not None:
                        shadings.setdefault(attribute(properties.getparent(), "type"), shading)
                has_wide_bands |= integer(child_value(style.element.find("{*}tblPr"), "tblStyleRowBandSize")) > 1
                ancestor = style.element.basedOn_val or ""
            self._resolved[identifier] = _ResolvedStyle(paragraph, run, shadings, has_wide_bands)
        return self._resolved[identifier]


def _implied_by(name: str) -> Properties:
    if heading := _HEADING_NAME.fullmatch(name):
        return {"outline": int(heading[1]) - 1, "role": ""}
    return {"role": _ROLES[name]} if name in _ROLES else {}


def _paragraph_properties(properties: Any) -> Properties:
    stated: Properties = {}
    if (shading := shading_of(properties)) is not None:
        stated["shading"] = shading
    if outline := child_value(properties, "outlineLvl"):
        stated["outline"] = integer(outline, _BODY_TEXT_LEVEL)
    if properties is not None and properties.numPr is not None:
        elements = {"list_id": properties.numPr.numId, "list_level": properties.numPr.ilvl}
        stated |= {name: element.val for name, element in elements.items() if element is not None}
    return stated


def _run_properties(font: Any) -> Properties:
    if font.element.rPr is None or len(font.element.rPr) == 0:
        return {}
    stated = {name: getattr(font, name) for name in _TOGGLES} | {"font": font.name or None}
    stated |= _paint_properties(font.element.rPr)
    if font.superscript is not None:
        stated["script"] = "sup" if font.superscript else "sub" if font.subscript else ""
    return {name: value for name, value in stated.items() if value is not None}


def _paint_properties(properties: Any) -> Properties:
    stated: Properties = {}
    for element in properties:
        tag, value = local_name(element), attribute(element, "val")
        if tag == "color":
            stated["colour"] = value
        elif tag == "highlight":
            stated["highlight"] = value
        elif tag == "shd":
            stated["shading"] = shading_of(properties)
        elif tag == "sz":
            stated["half_points"] = integer(value)
        elif tag == "w":
            stated["width_percent"] = integer(value.removesuffix("%"), 100)
        elif tag == "textFill":
            # Here Word's `alpha` is the transparency.
            transparency = integer(child_value(element.find("{*}solidFill/*"), "alpha"))
            stated["is_unpainted"] = element.find("{*}noFill") is not None or transparency >= _NEARLY_TRANSPARENT
        elif tag in _OUTLINES and flag(properties, tag) and element.find("{*}noFill") is None:
            stated["has_outline"] = True
    return stated


def shading_of(properties: Any) -> str | None:
    """The ground's colour, such as `1F3864`. Empty for a pattern or a theme's colour, and None for no ground."""
    shading = None if properties is None else properties.find("{*}shd")
    if shading is None:
        return None
    pattern, fill = attribute(shading, "val") or "clear", attribute(shading, "fill") or "auto"
    if pattern == "solid":
        return attribute(shading, "color")
    if pattern not in ("clear", "nil") or (fill == "auto" and attribute(shading, "themeFill")):
        return ""
    return None if fill == "auto" else fill
