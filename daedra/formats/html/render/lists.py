"""How a list numbers its items. Markdown knows only digits, so letters and numerals are written as text."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ....text.numerals import numeral
from ..tree.lookahead import first_items
from ..tree.node import Node

_NUMERAL_STYLES = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_INTEGER = re.compile(r"\s*-?\d{1,9}\s*")
# As a style, or as a class of docutils, Asciidoctor and the like.
_NAMED_TYPE = re.compile(r"(lower|upper)[-_]?(alpha|latin|roman)")
_NO_MARKER = re.compile(r"list-style(?:-type)?\s*:\s*none")
_WRITTEN_LABEL = re.compile(r"\s*(?:\(?(?:\d{1,3}|[a-zA-Z]|[ivxIVX]{1,5})[.)]|\[\d{1,3}\])")


@dataclass
class Numbering:
    """`number` is that of the next item; None in a list with bullets."""

    number: int | None = None
    step: int = 1
    #: As in the `type` attribute: `a`, `A`, `i` or `I`. Empty for digits.
    type: str = ""


def integer(text: str | None, default: int) -> int:
    return int(text) if text and _INTEGER.fullmatch(text) else default


def numbering_of(node: Node) -> Numbering:
    kind = type_of(node)
    if node.tag != "ol" and not kind:
        return Numbering()
    if "reversed" in node.attrs:
        count = sum(child.tag == "li" for child in node.child_elements())
        return Numbering(integer(node.attrs.get("start"), count), step=-1, type=kind)
    return Numbering(integer(node.attrs.get("start"), 1), type=kind)


def type_of(node: Node) -> str:
    """The kind of letters or numerals that a list or an item asks for."""
    attrs = node.attrs
    named = _NAMED_TYPE.search(f"{attrs.get('style', '')[:300]} {attrs.get('class', '')[:300]}")
    if named:
        letter = "i" if named[2] == "roman" else "a"
        return letter.upper() if named[1] == "upper" else letter
    return attrs["type"] if attrs.get("type") in _NUMERAL_STYLES else ""


def has_own_marker(item: Node) -> bool:
    """Whether an item of a numbered list shows a bullet or a label of its own in place of its number."""
    attrs = item.attrs
    # The Quill editor writes every list as `ol`.
    if attrs.get("data-list", "ordered") != "ordered":
        return True
    styles = attrs.get("style", "") + (item.parent.attrs.get("style", "") if item.parent else "")
    if not styles or not _NO_MARKER.search(styles[:1000]):
        return False
    opening = "".join([each[:20] for each in first_items(item, 8) if isinstance(each, str) and each.strip()])
    return bool(_WRITTEN_LABEL.match(opening))


def item_label(number: int, kind: str) -> str:
    return numeral(number, _NUMERAL_STYLES[kind])
