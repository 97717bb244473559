"""The labels that Word counts out for numbered paragraphs (ECMA-376 part 1, 17.9)."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ....text.numerals import numeral
from ..ooxml.elements import attribute, child_value, flag, integer
from ..ooxml.symbols import in_unicode
from .styles import ParagraphFormat

_LEVELS = 9
_MAX_TEMPLATE_LENGTH = 200
_USUAL_INDENT = 720
_COUNTER = re.compile("%([1-9])")
_MEANINGFUL_BULLETS = frozenset("✓✔✗✘☐☑☒")


class ItemLabel(NamedTuple):
    #: Empty for a bullet, unless that is a tick, a cross or a box.
    label: str
    #: Comparable between lists: styles such as List Bullet 2 nest by indent alone, each a list of its own.
    depth: int
    #: A blank marker is how generators write a further paragraph of an item.
    visible: bool = True


class _ListLevel(NamedTuple):
    numerals: str
    template: str
    start: int
    #: Its count starts again after an item whose level has a lower index than this.
    restart_below: int
    all_decimal: bool
    indent: int
    paragraph_style: str | None


class _NumberedList(NamedTuple):
    #: Lists made from one definition count together.
    definition: str
    levels: dict[int, _ListLevel]
    #: Each applies once, at the list's first item of that level.
    restarts: dict[int, int]


class ListCounter:
    def __init__(self, root: Element) -> None:
        definitions = {attribute(each, "abstractNumId"): each for each in root.findall("{*}abstractNum")}
        levels = {key: _levels(each.findall("{*}lvl")) for key, each in definitions.items()}
        by_style = {child_value(each, "styleLink"): key for key, each in definitions.items()}
        # A definition may only point to a list style, which another one defines.
        links = {key: child_value(each, "numStyleLink") for key, each in definitions.items()}
        self._lists: dict[int, _NumberedList] = {}
        for instance in root.findall("{*}num"):
            key = child_value(instance, "abstractNumId") or ""
            if links.get(key):
                key = by_style.get(links[key], key)
            own = levels.get(key, {}) | _levels(instance.findall("{*}lvlOverride/{*}lvl"))
            restarts = {}
            for override in instance.findall("{*}lvlOverride"):
                index, start = integer(attribute(override, "ilvl")), child_value(override, "startOverride")
                if start and index in own:
                    restarts[index] = integer(start, 1)
                    own[index] = own[index]._replace(start=restarts[index])
            self._lists[integer(attribute(instance, "numId"))] = _NumberedList(key, own, restarts)
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)

    def advance(self, paragraph: ParagraphFormat) -> ItemLabel | None:
        """Count a paragraph, and give its marker if it has one."""
        if paragraph.list_id == 0:
            return None
        if paragraph.list_id not in self._lists:
            return ItemLabel("", _USUAL_INDENT * (1 + (paragraph.list_level or 0)))
        definition, levels, restarts = self._lists[paragraph.list_id]
        index = paragraph.list_level
        if index is None:
            index = next((index for index, level in levels.items() if level.paragraph_style == paragraph.style), 0)
        if index not in levels:
            return None
        level, counts = levels[index], self._counts[definition]
        counts[index] = restarts.pop(index, counts.get(index, level.start - 1) + 1)
        for other, each in levels.items():
            if other < index:
                counts.setdefault(other, each.start)
            elif other > index and index < each.restart_below:
                counts.pop(other, None)
        label = _label(level, levels, counts)
        shown = level.template.strip() if level.numerals == "bullet" else label
        return ItemLabel(label, depth=level.indent + index, visible=bool(shown))


def _label(level: _ListLevel, levels: dict[int, _ListLevel], counts: dict[int, int]) -> str:
    def counter(match: re.Match[str]) -> str:
        index = int(match[1]) - 1
        if index not in levels:
            return ""
        numerals = "decimal" if level.all_decimal else levels[index].numerals
        return numeral(counts.get(index, levels[index].start), numerals)

    if level.numerals == "bullet":
        return level.template if level.template in _MEANINGFUL_BULLETS else ""
    return _COUNTER.sub(counter, level.template).strip()


def _levels(elements: list[Element]) -> dict[int, _ListLevel]:
    numbered = ((integer(attribute(element, "ilvl")), element) for element in elements)
    return {index: _level(index, element) for index, element in numbered if 0 <= index < _LEVELS}


def _level(index: int, element: Element) -> _ListLevel:
    # A custom format comes first, and then a plain one for older readers.
    formats = [attribute(each, "val") for each in element.iterfind(".//{*}numFmt")]
    paragraph = element.find("{*}pPr")
    indent = child_value(paragraph, "ind", "left") or child_value(paragraph, "ind", "start")
    template = (child_value(element, "lvlText") or "")[:_MAX_TEMPLATE_LENGTH]
    font = child_value(element.find("{*}rPr"), "rFonts", "ascii")
    return _ListLevel(
        numerals=formats[-1] if formats else "decimal",
        template=in_unicode(template, font) if formats[-1:] == ["bullet"] else template,
        start=integer(child_value(element, "start")),
        restart_below=integer(child_value(element, "lvlRestart"), index),
        all_decimal=bool(flag(element, "isLgl")),
        indent=integer(indent, _USUAL_INDENT * (index + 1)),
        paragraph_style=child_value(element, "pStyle"),
    )
