"""What a paragraph's or a run's properties mean, with those that it inherits from its style."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from ....markdown import Run
from ....runtime.optional import dependencies_of
from ..ooxml.elements import child_value, integer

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
_BODY_TEXT_LEVEL = 9


class RunFormat(NamedTuple):
    bold: bool = False
    italic: bool = False
    strike: bool = False
    double_strike: bool = False
    hidden: bool = False
    code: bool = False
    script: str = ""
    font: str | None = None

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

    @property
    def heading_level(self) -> int:
        """0 for what is not a heading."""
        if self.role == "title":
            return 1
        return self.outline + 1 if self.outline in range(_BODY_TEXT_LEVEL) else 0


class _ResolvedStyle(NamedTuple):
    paragraph: Properties
    run: Properties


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

    def _resolve(self, identifier: str) -> _ResolvedStyle:
        if identifier not in self._resolved:
            paragraph: Properties = {}
            run: Properties = {}
            ancestor = identifier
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
                ancestor = style.element.basedOn_val or ""
            self._resolved[identifier] = _ResolvedStyle(paragraph, run)
        return self._resolved[identifier]


def _implied_by(name: str) -> Properties:
    if heading := _HEADING_NAME.fullmatch(name):
        return {"outline": int(heading[1]) - 1, "role": ""}
    return {"role": _ROLES[name]} if name in _ROLES else {}


def _paragraph_properties(properties: Any) -> Properties:
    stated: Properties = {}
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
    if font.superscript is not None:
        stated["script"] = "sup" if font.superscript else "sub" if font.subscript else ""
    return {name: value for name, value in stated.items() if value is not None}
