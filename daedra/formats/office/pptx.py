"""PowerPoint presentations: a section for each slide, with its notes and comments."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, cast
from xml.etree.ElementTree import Element

from ... import markdown
from ...errors import ExtractionError
from ...models.source import Conversion, Source
from ...runtime.optional import dependencies_of
from .ooxml.blocks import Block, render
from .ooxml.elements import RELATIONSHIP_ID, integer, without_namespaces
from .ooxml.graphics import plain_text
from .ooxml.package import Package, PackagePart, convert_package
from .ooxml.shapes import paragraph_runs, shape_blocks, visible_shapes
from .slide_order import in_reading_order, own_box
from .slide_visibility import SlideBackground
from .visibility import ShapeBox

with dependencies_of("Reading PPTX"):
    from lxml import etree

_TITLES = ("title", "ctrTitle")
_SKIPPED_PLACEHOLDERS = ("sldNum", "dt", "hdr", "sldImg")
_BODIES = ("body", "obj")
_MAX_TITLE_LENGTH = 100


class _Placeholder(NamedTuple):
    kind: str
    position: str


class _SlideLayout(NamedTuple):
    """What a slide's placeholders inherit: their list styles, and so their bullets, and their boxes."""

    styles_by_position: dict[str, list[Element]]
    body_styles: list[Element]
    boxes_by_position: dict[str, ShapeBox | None]
    background: SlideBackground

    def box_of(self, shape: Element) -> ShapeBox | None:
        return self.boxes_by_position.get(_placeholder(shape).position)


class _PowerPointPackage(Package):
    usual_main_part = "ppt/presentation.xml"

    def parse(self, name: str) -> Element:
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True, huge_tree=True)
        return cast("Element", etree.fromstring(self.archive.read(name), parser))


def convert(source: Source) -> Conversion:
    return convert_package(source, _PowerPointPackage, _read_presentation)


def _placeholder(shape: Element) -> _Placeholder:
    found = shape.find("*/nvPr/ph")
    return _Placeholder("", "") if found is None else _Placeholder(found.get("type", "obj"), found.get("idx", "0"))


def _shapes(page: Element) -> list[Element]:
    return [shape for tree in page.iterfind("cSld/spTree") for shape in visible_shapes(tree)]


def _title_text_box(shapes: list[Element]) -> Element:
    """Many slides are made of plain text boxes. One short line, above and no smaller than the rest, is their title."""
    offsets = ((shape, shape.find("spPr/xfrm/off")) for shape in shapes if plain_text(shape.find("txBody")))
    tops = {shape: integer(offset.get("y")) for shape, offset in offsets if offset is not None}
    sizes = {shape: max((integer(run.get("sz")) for run in shape.iter("rPr")), default=0) for shape in tops}
    if tops:
        first = min(tops, key=tops.__getitem__)
        is_line = len(first.findall("txBody/p")) == 1 and len(plain_text(first)) <= _MAX_TITLE_LENGTH
        is_largest = sizes[first] > 0 and sizes[first] == max(sizes.values())
        if is_line and is_largest and not _placeholder(first).kind:
            return first
    return Element("sp")


def _read_presentation(package: Package) -> None:
    output, unread = package.output, []
    footers: set[str] = set()
    layouts: dict[str, _SlideLayout] = {}
    for number, entry in enumerate(without_namespaces(package.main.parse()).iterfind("sldIdLst/sldId"), 1):
        part = package.main.part_by_id(entry.get(RELATIONSHIP_ID))
        slide = None if part is None else part.parse_without_namespaces()
        if part is None or slide is None or slide.tag != "sld":
            unread.append(str(number))
            continue
        layout_part = part.related("slideLayout")
        if layout_part.name not in layouts:
            layouts[layout_part.name] = _read_layout(layout_part)
        layout = layouts[layout_part.name]
        layout.background.remove_unseen_text(slide, part)
        shapes = [shape for tree in slide.iterfind("cSld/spTree") for shape in in_reading_order(tree, layout.box_of)]
        title = next((shape for shape in shapes if _placeholder(shape).kind in _TITLES), _title_text_box(shapes))
        if number == 1:
            output.title = plain_text(title.find("txBody"))
        hidden = " (hidden)" if slide.get("show") in ("0", "false") else ""
        output.blocks.append(_heading(f"Slide {number}{hidden}", title, part))
        for shape in shapes:
            if shape is not title:
                # Rendered one by one, so that the lists of two shapes stay two lists.
                text = render(_content(shape, part, layout, footers))
                output.blocks += [Block(text, "markdown")] if text else []
        output.blocks += _speaker_notes(part)
        output.blocks += _comments(part)
    if unread and not output.blocks:
        raise ExtractionError("the file is damaged: none of its slides can be read")
    output.note_names("Slides that are missing or damaged", unread)
    if all(block.kind == "heading" and ":" not in block.text for block in output.blocks):
        # Only our own "Slide 1", "Slide 2": the slides are pictures.
        output.blocks.clear()


def _heading(label: str, title: Element, part: PackagePart) -> Block:
    runs = (run for line in title.iterfind("txBody/p") for run in (*paragraph_runs(line, part), markdown.Run(" ")))
    text = markdown.inline(run._replace(bold=False) for run in runs).strip()
    part.output.count_characters(len(text))
    return Block(f"{label}: {text}" if text else label, "heading", level=2)


def _content(shape: Element, part: PackagePart, layout: _SlideLayout, footers: set[str]) -> list[Block]:
    """A footer is given only the first time that it appears."""
    kind, position = _placeholder(shape)
    if kind == "ftr":
        if plain_text(shape.find("txBody")) in footers:
            return []
        footers.add(plain_text(shape.find("txBody")))
    inherited = [*layout.styles_by_position.get(position, []), *(layout.body_styles if kind in _BODIES else [])]
    return [] if kind in _SKIPPED_PLACEHOLDERS else shape_blocks(shape, part, inherited)


def _read_layout(layout: PackagePart) -> _SlideLayout:
    master_part = layout.related("slideMaster")
    page, master = layout.parse_without_namespaces(), master_part.parse_without_namespaces()
    body = next((shape for shape in _shapes(master) if _placeholder(shape).kind == "body"), Element("sp"))
    placeholders = [shape for shape in _shapes(page) if _placeholder(shape).kind]
    by_position = {_placeholder(shape).position: shape.findall("txBody/lstStyle") for shape in placeholders}
    master_boxes = {_placeholder(shape).kind: own_box(shape) for shape in _shapes(master)} | {"obj": own_box(body)}
    boxes = {
        _placeholder(shape).position: own_box(shape) or master_boxes.get(_placeholder(shape).kind)
        for shape in placeholders
    }
    body_styles = [*body.findall("txBody/lstStyle"), *master.findall("txStyles/bodyStyle")]
    background = SlideBackground(page, master, master_part.related("theme").parse_without_namespaces())
    return _SlideLayout(by_position, body_styles, boxes, background)


def _speaker_notes(slide: PackagePart) -> Iterator[Block]:
    for part in slide.all_related("notesSlide"):
        shapes = _shapes(part.parse_without_namespaces())
        bodies = [shape for shape in shapes if _placeholder(shape).kind in ("", *_BODIES)]
        if notes := [block for shape in bodies for block in shape_blocks(shape, part)]:
            yield Block(markdown.quote(render([Block("Speaker notes:"), *notes])), "markdown")


def _comments(slide: PackagePart) -> Iterator[Block]:
    for part in slide.all_related("comments"):
        for element in part.parse_without_namespaces().iter():
            # Older comments hold a `text`, and newer ones a text body.
            text = plain_text(element) if element.tag == "txBody" else element.text
            if text and element.tag in ("text", "txBody"):
                slide.output.count_characters(len(text))
                yield Block(render([Block(markdown.escape(f"Comment: {text}"), "quote")]), "markdown")
