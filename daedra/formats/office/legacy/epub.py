"""Raised, lowered and unseen text in EPUB. Of its style sheets, the rules for a tag or a class are read."""

from __future__ import annotations

import re
from collections import defaultdict

from ..visibility import UNKNOWN, WHITE
from . import markup
from .marks import Look, Markings

_STYLE_ELEMENT = re.compile(rb"<style\b[^<>]*>([^<]*(?:<!\[CDATA\[[^<]*)?)")
_COMMENT = re.compile(rb"/\*.*?(?:\*/|\Z)", re.S)
_PLAIN_SELECTOR = re.compile(rb"\w*(?:\.[\w-]+)?")
# Elsewhere, as in a table's cell, `vertical-align` places a whole box.
_INLINE_TAGS = (b"span", b"a", b"small", b"i", b"b", b"em", b"strong", b"sup", b"sub")
_SHIFT = re.compile(rb"(-?)\d{0,3}\.?\d*[1-9]\d?(?:em|ex|%)")
_NO_GROUND = (b"", b"none", b"transparent", b"inherit")

_Declarations = dict[bytes, bytes]


def prepare(members: dict[str, bytes], marks: Markings) -> None:
    sheets = _Rules(b"".join(member for name, member in members.items() if name.lower().endswith(".css")), marks)
    for name, member in members.items():
        if name.lower().endswith(("html", ".htm", ".xml")) and b"<body" in member:
            members[name] = _marked(member, sheets, marks)


def _marked(chapter: bytes, sheets: _Rules, marks: Markings) -> bytes:
    own = _Rules(b"".join(_STYLE_ELEMENT.findall(chapter)).replace(b"<![CDATA[", b""), marks)

    def look_of(tag: markup.Tag, outer: Look) -> Look:
        if tag.name == b"head":
            return Look()
        inline = _declarations(tag.attributes.get(b"style", b""))
        return _look(tag.name, sheets.declarations(tag) | own.declarations(tag) | inline, outer)

    is_plain = sheets.has_plain_grounds and own.has_plain_grounds and b"absolute" not in chapter
    return markup.rewrite(chapter, marks, look_of, Look(ground=WHITE if is_plain else UNKNOWN))


class _Rules:
    def __init__(self, css: bytes, marks: Markings) -> None:
        self._by_selector: defaultdict[bytes, _Declarations] = defaultdict(dict)
        #: No rule that is not read here could put text on another ground, or give it another colour.
        self.has_plain_grounds = b"absolute" not in css
        depth = 0
        for rule in _COMMENT.sub(b"", css).split(b"}"):
            marks.deadline.check()
            head, _, block = rule.rpartition(b"{")
            depth = max(depth + rule.count(b"{") - 1, 0)
            declarations = _declarations(block)
            for selector in map(bytes.strip, head.rpartition(b";")[2].split(b",")):
                if not depth and _PLAIN_SELECTOR.fullmatch(selector):
                    self._by_selector[selector] |= declarations
                elif b"background" in block or b"color" in declarations:
                    self.has_plain_grounds = False

    def declarations(self, tag: markup.Tag) -> _Declarations:
        classes = [b"." + name for name in tag.attributes.get(b"class", b"").split()]
        found: _Declarations = {}
        for selector in (tag.name, *classes, *(tag.name + each for each in classes)):
            found |= self._by_selector.get(selector, {})
        return found


def _declarations(block: bytes) -> _Declarations:
    pairs = (each.partition(b":") for each in block.lower().replace(b"!important", b"").split(b";"))
    return {name.strip(): value.strip() for name, _, value in pairs if value}


def _look(tag: bytes, stated: _Declarations, outer: Look) -> Look:
    look = outer._replace(mark=(tag in _INLINE_TAGS and _script(tag, stated)) or outer.mark)
    if b"color" in stated:
        look = look._replace(colour=_colour(stated[b"color"]))
    if b"font-size" in stated:
        look = look._replace(points=markup.length_in_points(stated[b"font-size"]) or 0)
    for name in (b"background-color", b"background", b"background-image", b"text-shadow"):
        if stated.get(name, b"") not in _NO_GROUND and outer.ground != UNKNOWN:
            look = look._replace(ground=_colour(stated[name]))
    return look


def _script(tag: bytes, stated: _Declarations) -> str:
    alignment = stated.get(b"vertical-align", b"")
    if tag in (b"sup", b"sub") or alignment in (b"super", b"sub"):
        return "sub" if b"sub" in (tag, alignment) else "sup"
    # A drop capital is shifted too, but is larger than the text around it.
    if not re.fullmatch(rb"0?\.\d+r?em|\d\d(?:\.\d+)?%|smaller|x*-?small", stated.get(b"font-size", b"")):
        return ""
    if stated.get(b"position") == b"relative" and (shift := _SHIFT.fullmatch(stated.get(b"top", b""))):
        return "sup" if shift[1] else "sub"
    if shift := _SHIFT.fullmatch(alignment):
        return "sub" if shift[1] else "sup"
    return "sup" if alignment in (b"top", b"text-top") else ""


def _colour(value: bytes) -> str:
    if value in (b"white", b"#fff"):
        return WHITE
    return value[1:].decode() if re.fullmatch(rb"#[0-9a-f]{6}", value) else UNKNOWN
