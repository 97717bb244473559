"""What a paragraph's or a run's properties mean, with those that it inherits from its style."""

from __future__ import annotations

import re
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from ..ooxml.parts import child_value, integer, is_true

#: Only what is stated, so that one set can be laid over another.
Properties = dict[str, Any]

_MAX_INHERITANCE = 30
_TOGGLES = {"b": "bold", "i": "italic", "strike": "strike", "dstrike": "double_strike", "vanish": "hidden"}
_SCRIPTS = {"superscript": "sup", "subscript": "sub"}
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


class Look(NamedTuple):
    bold: bool = False
    italic: bool = False
    strike: bool = False
    double_strike: bool = False
    hidden: bool = False
    code: bool = False
    script: str = ""
    font: str | None = None


class Format(NamedTuple):
    """Of a paragraph."""

    style: str = ""
    #: `title`, `quote`, `code` or empty.
    role: str = ""
    outline: int = _BODY_TEXT_LEVEL
    list_id: str = "0"
    list_level: int | None = None

    @property
    def heading_level(self) -> int:
        """0 for what is not a heading."""
        return 1 if self.role == "title" else self.outline + 1 if 0 <= self.outline < _BODY_TEXT_LEVEL else 0


class Styles:
    def __init__(self, root: Element) -> None:
        self._elements = {style.get("styleId", ""): style for style in root.findall("style")}
        defaults = (
            key
            for key, style in self._elements.items()
            if is_true(style.get("default")) and style.get("type") == "paragraph"
        )
        self._default = next(defaults, "")
        self._resolved: dict[str, tuple[Properties, Properties]] = {}

    def format(self, properties: Element | None) -> Format:
        style = child_value(properties, "pStyle") or self._default
        return Format(style, **self._resolve(style)[0] | _paragraph_properties(properties))

    def look(self, paragraph_style: str, properties: Element | None) -> Look:
        stated = self._resolve(paragraph_style)[1]
        if character_style := child_value(properties, "rStyle"):
            added = self._resolve(character_style)[1]
            # Between styles these properties toggle: emphasis within an italic paragraph is upright.
            toggled = {name: added[name] != stated.get(name, False) for name in _TOGGLES.values() if name in added}
            stated = stated | added | toggled
        return Look(**stated | _run_properties(properties))

    def _resolve(self, identifier: str) -> tuple[Properties, Properties]:
        if identifier not in self._resolved:
            paragraph: Properties = {}
            run: Properties = {}
            ancestor: str | None = identifier
            for _ in range(_MAX_INHERITANCE):
                if ancestor is None:
                    break
                # Word knows its built-in styles even where the file does not define them.
                style = self._elements.get(ancestor, Element("style"))
                name = (child_value(style, "name") or ancestor).lower()
                paragraph = _paragraph_properties(style.find("pPr")) | _implied_by(name) | paragraph
                run = (
                    _run_properties(style.find("rPr"))
                    | ({"code": True} if name in _CODE_CHARACTER_STYLES else {})
                    | run
                )
                ancestor = child_value(style, "basedOn")
            self._resolved[identifier] = paragraph, run
        return self._resolved[identifier]


def _implied_by(name: str) -> Properties:
    if heading := _HEADING_NAME.fullmatch(name):
        return {"outline": int(heading[1]) - 1, "role": ""}
    return {"role": _ROLES[name]} if name in _ROLES else {}


def _paragraph_properties(properties: Element | None) -> Properties:
    stated: Properties = {}
    if (outline := child_value(properties, "outlineLvl")) is not None:
        stated["outline"] = integer(outline, _BODY_TEXT_LEVEL)
    numbering = None if properties is None else properties.find("numPr")
    if (list_id := child_value(numbering, "numId")) is not None:
        stated["list_id"] = list_id
    if (level := child_value(numbering, "ilvl")) is not None:
        stated["list_level"] = integer(level)
    return stated


def _run_properties(properties: Element | None) -> Properties:
    stated: Properties = {}
    for child in () if properties is None else properties:
        if child.tag in _TOGGLES:
            stated[_TOGGLES[child.tag]] = is_true(child.get("val", "1"))
        elif child.tag == "vertAlign":
            stated["script"] = _SCRIPTS.get(child.get("val", ""), "")
        elif child.tag == "rFonts" and (font := child.get("ascii")):
            stated["font"] = font
    return stated
