"""A feed's XML as a tree, despite the slips that feeds are known for, and with no entity resolved."""

from __future__ import annotations

import re
from html.entities import html5
from typing import NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from ..models.deadline import Deadline

_CHUNK_CHARS = 1_000_000
_MAX_DEPTH = 200
_CDATA_OR_AMPERSAND = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?:(#\d{1,7}|#x[0-9a-fA-F]{1,6}|\w{1,32});)?", re.S)
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Parsed(NamedTuple):
    #: Names keep their prefix, unless it is the root's own. None if not even the root could be read.
    root: Element | None
    #: Why the reading ended early, if it did.
    fault: str | None
    #: The elements that the fault left open.
    unfinished: list[Element]


def parse_feed(text: str, deadline: Deadline) -> Parsed:
    # With every other reference made plain text, the parser has none to expand, whatever the DTD declares.
    text = _CDATA_OR_AMPERSAND.sub(_harmless, _NOT_IN_XML.sub("", text).lstrip())
    builder = _Builder()
    # Namespaces stay off because feeds use prefixes that they never declare.
    parser = expat.ParserCreate()
    parser.buffer_text = parser.specified_attributes = True
    parser.StartElementHandler, parser.EndElementHandler = builder.open, builder.shut
    parser.CharacterDataHandler = builder.tree.data
    try:
        for start in range(0, len(text), _CHUNK_CHARS):
            deadline.check()
            parser.Parse(text[start : start + _CHUNK_CHARS], False)
    except expat.ExpatError as error:
        # What follows the root, such as a cache's remark, costs nothing.
        if builder.unfinished or builder.root is None:
            return Parsed(builder.root, f"damaged ({error})", builder.unfinished)
    whole = builder.root is not None and not builder.unfinished
    return Parsed(builder.root, None if whole else "truncated", builder.unfinished)


def _harmless(match: re.Match[str]) -> str:
    name = match[1] or ""
    if match[0].startswith("<"):
        return match[0]
    if name.startswith("#"):
        code = int(name[2:], 16) if name[1] == "x" else int(name[1:])
        return match[0] if code <= 0x10FFFF and not _NOT_IN_XML.match(chr(code)) else ""
    if characters := html5.get(f"{name};"):
        return "".join(f"&#{ord(character)};" for character in characters)
    return "&#38;" + match[0][1:]


class _Builder:
    def __init__(self) -> None:
        self.tree = TreeBuilder()
        self.root: Element | None = None
        self.unfinished: list[Element] = []
        self._prefix = ""

    def open(self, name: str, attributes: dict[str, str]) -> None:
        if len(self.unfinished) >= _MAX_DEPTH:
            raise expat.ExpatError(f"elements are nested more than {_MAX_DEPTH} deep")
        if self.root is None:
            self._prefix = name[: name.find(":") + 1]
        self.unfinished.append(self.tree.start(name.removeprefix(self._prefix), attributes))
        self.root = self.unfinished[0]

    def shut(self, name: str) -> None:
        self.tree.end(self.unfinished.pop().tag)
