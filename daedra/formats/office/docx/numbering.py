"""The labels that Word counts out for numbered paragraphs (ECMA-376 part 1, 17.9)."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ..ooxml.counters import numeral
from ..ooxml.parts import child_value, integer, switch
from .styles import Format

_LEVELS = 9
_MAX_TEMPLATE_LENGTH = 200
_USUAL_INDENT = 720
_COUNTER = re.compile("%([1-9])")


class Marker(NamedTuple):
    #: Empty for a bullet.
    label: str
    #: Comparable between lists: styles such as List Bullet 2 nest by indent alone, each a list of its own.
    depth: int
    #: A blank marker is how generators write a further paragraph of an item.
    visible: bool = True


class _Level(NamedTuple):
    numerals: str
    template: str
    start: int
    #: It starts again after an item of a level below this number.
    restart_below: int
    all_decimal: bool
    indent: int
    paragraph_style: str | None


class _List(NamedTuple):
    #: Lists made from one definition count together.
    definition: str
    levels: dict[int, _Level]
    #: Each applies once, at the list's first item of that level.
    restarts: dict[int, int]


class Numbering:
    def __init__(self, root: Element) -> None:
        definitions = {each.get("abstractNumId", ""): each for each in root.findall("abstractNum")}
        levels = {key: _levels(each.findall("lvl")) for key, each in definitions.items()}
        by_style = {child_value(each, "styleLink"): key for key, each in definitions.items()}
        # A definition may only point to a list style, which another one defines.
        links = {key: child_value(each, "numStyleLink") for key, each in definitions.items()}
        self._lists: dict[str, _List] = {}
        for instance in root.findall("num"):
            key = child_value(instance, "abstractNumId") or ""
            if list_style := links.get(key):
                key = by_style.get(list_style, key)
            starts = (
                (each.get("ilvl"), child_value(each, "startOverride")) for each in instance.findall("lvlOverride")
            )
            restarts = {integer(level): integer(start, 1) for level, start in starts if start is not None}
            own = levels.get(key, {}) | _levels(instance.findall("lvlOverride/lvl"))
            own |= {at: own[at]._replace(start=start) for at, start in restarts.items() if at in own}
            self._lists[instance.get("numId", "")] = _List(key, own, restarts)
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)

    def advance(self, paragraph: Format) -> Marker | None:
        """Count a paragraph, and give its marker if it has one."""
        if paragraph.list_id == "0":
            return None
        if paragraph.list_id not in self._lists:
            return Marker("", _USUAL_INDENT * (1 + (paragraph.list_level or 0)))
        definition, levels, restarts = self._lists[paragraph.list_id]
        at = paragraph.list_level
        if at is None:
            at = next((at for at, level in levels.items() if level.paragraph_style == paragraph.style), 0)
        if at not in levels:
            return None
        level, counts = levels[at], self._counts[definition]
        counts[at] = restarts.pop(at, counts.get(at, level.start - 1) + 1)
        for other, each in levels.items():
            if other < at:
                counts.setdefault(other, each.start)
            elif other > at and at < each.restart_below:
                counts.pop(other, None)
        label = _label(level, levels, counts)
        return Marker(label, level.indent + at, bool(level.template.strip() if level.numerals == "bullet" else label))


def _label(level: _Level, levels: dict[int, _Level], counts: dict[int, int]) -> str:
    def counter(match: re.Match[str]) -> str:
        at = int(match[1]) - 1
        if at not in levels:
            return ""
        return numeral(counts.get(at, levels[at].start), "decimal" if level.all_decimal else levels[at].numerals)

    return "" if level.numerals == "bullet" else _COUNTER.sub(counter, level.template).strip()


def _levels(elements: list[Element]) -> dict[int, _Level]:
    numbered = ((integer(element.get("ilvl")), element) for element in elements)
    return {at: _level(at, element) for at, element in numbered if 0 <= at < _LEVELS}


def _level(at: int, element: Element) -> _Level:
    # A custom format comes first, and then a plain one for older readers.
    formats = [each.get("val", "") for each in element.iter("numFmt")]
    paragraph = element.find("pPr")
    indent = child_value(paragraph, "ind", "left") or child_value(paragraph, "ind", "start")
    return _Level(
        numerals=formats[-1] if formats else "decimal",
        template=(child_value(element, "lvlText") or "")[:_MAX_TEMPLATE_LENGTH],
        start=integer(child_value(element, "start")),
        restart_below=integer(child_value(element, "lvlRestart"), at),
        all_decimal=bool(switch(element, "isLgl")),
        indent=integer(indent, _USUAL_INDENT * (at + 1)),
        paragraph_style=child_value(element, "pStyle"),
    )
