"""Raised, lowered and unseen text in ODT, ODS and ODP."""

from __future__ import annotations

import re
from collections import defaultdict

from ..visibility import MIN_BAND_POINTS, UNKNOWN, WHITE, ShapeBox, look_alike, may_overlap
from . import markup
from .marks import Look, Markings
from .markup import Tag

_MAX_INHERITANCE = 30
# Each text box of a slide is compared with each painted shape. More shapes than this may be anywhere.
_MAX_SHAPES = 200
# A percentage of the font's height. A smaller one only adjusts the baseline.
_POSITION = re.compile(rb"(?P<up>super|[1-9]\d)|sub|-[1-9]\d")
_VALUE = re.compile(rb' office:[\w-]*value[\w-]*="[^"]*"')
_HIDDEN_PARTS = {
    "sheets": rb'table:display="false"',
    "rows or columns": rb'table:visibility="(?:collapse|filter)"',
    "slides": rb'presentation:visibility="hidden"',
}
_SHAPES = {
    b"draw:" + name for name in b"frame custom-shape rect ellipse circle polygon regular-polygon path caption".split()
}
_LINES = {b"draw:line", b"draw:polyline", b"draw:connector"}
_OUTLINES = (b"style:text-outline", b"fo:text-shadow", b"style:font-relief", b"draw:shadow")
_COLOURED_NUMBERS = re.compile(rb"<number:[\w-]+-style [^<>]*>\s*<style:text-properties [^<>]*fo:color")
_FILLS = {b"draw:image", b"draw:object", b"draw:object-ole", b"draw:plugin"}
_STYLE_NAMES = (b"text:style-name", b"table:style-name", b"presentation:style-name", b"draw:style-name")

_Properties = dict[bytes, bytes]


def prepare(members: dict[str, bytes], marks: Markings) -> None:
    content, styles = members.get("content.xml", b""), members.get("styles.xml", b"")
    if hidden := [what for what, pattern in _HIDDEN_PARTS.items() if re.search(pattern, content)]:
        marks.note(f"The file has hidden {' and '.join(hidden)}, which are included.")
    document = _Document(content, styles, marks)
    if document.has_looks():
        members["content.xml"] = markup.rewrite(content, marks, document.look_of, Look(ground=document.page_colour))


class _Document:
    def __init__(self, content: bytes, styles: bytes, marks: Markings) -> None:
        self._content, self._marks = content, marks
        self._stated: defaultdict[bytes, _Properties] = defaultdict(dict)
        self._resolved: dict[bytes, _Properties] = {}
        self.page_colour = WHITE
        self._read_styles(styles)
        self._read_styles(content.partition(b"<office:body")[0])
        # By the name of a master page, its own ground and its painted shapes.
        self._masters: dict[bytes, tuple[str | None, list[ShapeBox | None]]] = {}
        for master in styles.split(b"<style:master-page ")[1:]:
            page = b"<page " + master.partition(b"</style:master-page>")[0]
            for tag in markup.start_tags(page[: page.find(b">") + 1], marks):
                ground = _ground(self._properties(tag))
                self._masters[tag.attributes.get(b"style:name", b"")] = ground, [*self._painted(page).values()]
        #: The painted shapes, by the place of their tags. Only on a slide is it known where they are.
        self._shapes: dict[int, ShapeBox | None] = dict.fromkeys(self._painted(content) if b"<draw:" in content else ())
        self._has_shaded_column = False
        self._is_workbook = b"<office:spreadsheet" in content
        self._has_coloured_numbers = self._is_workbook and any(map(_COLOURED_NUMBERS.search, (content, styles)))
        if b"<office:presentation" not in content and self._may_have_backdrop(styles):
            self.page_colour = UNKNOWN

    def has_looks(self) -> bool:
        """Whether rewriting may change anything. It takes several times as long as converting."""
        used = [self._resolve(name) for name in set(re.findall(rb'style-name="([^"]*)"', self._content))]
        grounds = {
            WHITE,
            *(_ground(each) or WHITE for each in used),
            *(each or WHITE for each, _ in self._masters.values()),
        }
        for properties in used:
            self._marks.deadline.check()
            look = _text_look(properties, Look())
            is_struck = properties.get(b"style:text-line-through-style", b"none") != b"none"
            if is_struck or look.mark or any(look._replace(ground=ground).is_unseen for ground in grounds):
                return True
        return False

    def _read_styles(self, xml: bytes) -> None:
        stated: _Properties = {}
        for tag in markup.start_tags(xml, self._marks):
            if tag.name == b"style:style":
                stated = self._stated[tag.attributes.get(b"style:name", b"")] = dict(tag.attributes)
            elif tag.name == b"style:page-layout-properties":
                if not look_alike(WHITE, WHITE if (ground := _ground(tag.attributes)) is None else ground):
                    self.page_colour = UNKNOWN
            elif tag.name == b"style:background-image" and tag.attributes:
                self.page_colour = UNKNOWN
            elif tag.name.endswith(b"-properties"):
                # The text and its paragraph may each state a ground, and a transparent one hides neither.
                for name, value in tag.attributes.items():
                    if value != b"transparent" or name not in stated:
                        stated[name] = value
            elif not tag.name.startswith((b"style:tab-stop", b"style:column", b"style:background")):
                stated = {}

    def _may_have_backdrop(self, styles: bytes) -> bool:
        """Where a floating shape or a conditional format lands is not known without laying out the pages."""
        if self._is_workbook:
            return any(each in self._content for each in (b"<draw:", b":base-cell-address", b":conditional-format"))
        shapes = (tag for xml in (self._content, styles) for tag in markup.start_tags(xml, self._marks))
        return b"run-through" in self._content + styles and any(
            tag.name.startswith(b"draw:")
            and tag.attributes.get(b"text:anchor-type") not in (None, b"as-char")
            and self._properties(tag).get(b"style:wrap") == b"run-through"
            for tag in shapes
        )

    def _properties(self, tag: Tag) -> _Properties:
        name = next(filter(None, map(tag.attributes.get, _STYLE_NAMES)), b"")
        return self._resolve(name)

    def _resolve(self, name: bytes) -> _Properties:
        if name not in self._resolved:
            properties: _Properties = {}
            ancestor = name
            for _ in range(_MAX_INHERITANCE if name in self._stated else 0):
                stated = self._stated.get(ancestor, {})
                properties = stated | properties
                ancestor = stated.get(b"style:parent-style-name", b"")
            self._resolved[name] = properties
        return self._resolved[name]

    def _painted(self, page: bytes) -> dict[int, ShapeBox | None]:
        painted: dict[int, ShapeBox | None] = {}
        shape = None
        for tag in markup.start_tags(page, self._marks):
            shape = tag if tag.name in _SHAPES else shape
            if shape and (tag.name in _FILLS or (tag is shape and self._fill(tag) is not None)):
                painted[shape.start] = _box(shape)
            elif tag.name in _LINES:
                width = markup.length_in_points(self._properties(tag).get(b"svg:stroke-width", b"")) or 0
                painted |= {tag.start: None} if width >= MIN_BAND_POINTS else {}
        return painted if len(painted) <= _MAX_SHAPES else {-1: None}

    def _fill(self, shape: Tag) -> str | None:
        properties = self._properties(shape)
        # Unless its style says otherwise, only a frame is transparent.
        return _ground(properties) if shape.name == b"draw:frame" or b"draw:fill" in properties else UNKNOWN

    def look_of(self, tag: Tag, outer: Look) -> Look:
        if tag.source == b"<text:p>":
            return outer
        properties = self._properties(tag)
        look = _text_look(properties, outer) if properties else outer
        ground = _ground(properties)
        if tag.name == b"draw:page":
            ground = self._open_slide(tag, ground)
        elif tag.name in _SHAPES:
            ground, box = self._fill(tag), _box(tag)
            others = (other for start, other in self._shapes.items() if start != tag.start)
            if ground is None and any(may_overlap(box, other) for other in others):
                ground = UNKNOWN
            # A shape's text does not take its look from the paragraph that it is anchored in.
            look = _text_look(properties, Look(ground=outer.ground))
        elif tag.name in (b"text:note", b"office:annotation", b"presentation:notes"):
            return Look(ground=UNKNOWN)
        elif tag.name == b"table:table" and (b"table:template-name" in tag.attributes):
            ground = UNKNOWN
        elif default := tag.attributes.get(b"table:default-cell-style-name"):
            self._has_shaded_column |= _ground(self._resolve(default)) is not None
        elif tag.name == b"table:table-cell" and not properties and self._has_shaded_column:
            ground = UNKNOWN
        elif self._has_coloured_numbers and b"style:data-style-name" in properties:
            look = look._replace(colour=UNKNOWN)
        look = look if ground is None else look._replace(ground=ground)
        # Elsewhere the converter marks struck text itself.
        if self._is_workbook and (line := properties.get(b"style:text-line-through-style")):
            look = look._replace(mark="strike" if line != b"none" else "" if look.mark == "strike" else look.mark)
        if b"office:value" in tag.source and (look.mark == "strike" or self._marks.leaves_out(look)):
            # The converter would give a cell's value in place of its text.
            tag.source = _VALUE.sub(b"", tag.source)
        return look

    def _open_slide(self, slide: Tag, ground: str | None) -> str | None:
        end = self._content.find(b"</draw:page>", slide.start)
        own = self._painted(self._content[slide.start : end])
        master_ground, inherited = self._masters.get(slide.attributes.get(b"draw:master-page-name", b""), (None, []))
        self._shapes = {slide.start + start: box for start, box in own.items()} | dict(
            enumerate(inherited, -_MAX_SHAPES)
        )
        return master_ground if ground is None else ground


def _text_look(properties: _Properties, look: Look) -> Look:
    if b"style:text-position" in properties:
        position = _POSITION.match(properties[b"style:text-position"])
        unshifted = "strike" if look.mark == "strike" else ""
        look = look._replace(mark=unshifted if not position else "sup" if position["up"] else "sub")
    if b"fo:color" in properties:
        is_automatic = properties.get(b"style:use-window-font-color") == b"true"
        look = look._replace(colour=UNKNOWN if is_automatic else _colour(properties[b"fo:color"]))
    if points := markup.length_in_points(properties.get(b"fo:font-size", b"")):
        look = look._replace(points=points)
    if any(properties.get(name, b"none") not in (b"none", b"false", b"hidden") for name in _OUTLINES):
        look = look._replace(has_outline=True)
    if b"text:display" in properties:
        look = look._replace(is_hidden=properties[b"text:display"] == b"none")
    return look


def _ground(properties: _Properties) -> str | None:
    """None if what lies below shows through."""
    fill, colour = properties.get(b"draw:fill", b"none"), properties.get(b"fo:background-color", b"transparent")
    if fill != b"none":
        is_plain = fill == b"solid" and properties.get(b"draw:opacity", b"100%") == b"100%"
        return _colour(properties.get(b"draw:fill-color", b"")) if is_plain else UNKNOWN
    return None if colour == b"transparent" else _colour(colour)


def _colour(value: bytes) -> str:
    return value.decode("latin-1").removeprefix("#")


def _box(shape: Tag) -> ShapeBox | None:
    names = (b"svg:x", b"svg:y", b"svg:width", b"svg:height")
    lengths = [markup.length_in_points(shape.attributes.get(name, b"")) for name in names]
    return None if None in lengths else ShapeBox(*(round(length or 0) for length in lengths))
