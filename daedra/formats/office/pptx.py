"""PowerPoint presentations: a section for each slide, with its notes and comments."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, cast
from xml.etree.ElementTree import Element

from ... import markdown
from ...dependencies.optional import dependencies_of
from ...errors import ExtractionError
from ...models.source import Conversion, Source
from .ooxml.blocks import Block, Heading, Paragraph, render
from .ooxml.conversion import convert_package
from .ooxml.elements import RELATIONSHIP_ID, integer, without_namespaces
from .ooxml.graphics import plain_text
from .ooxml.output import Output
from .ooxml.package import Package, Part
from .ooxml.shapes import paragraph_runs, shape_blocks, visible_shapes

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
    """The list styles, and so the bullets, that a slide's placeholders inherit."""

    by_position: dict[str, list[Element]]
    body: list[Element]


class _PowerPointPackage(Package):
    usual_main_part = "ppt/presentation.xml"

    def parse(self, name: str) -> Element:
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True, huge_tree=True)
        return cast("Element", etree.fromstring(self.archive.read(name), parser))


def convert(source: Source) -> Conversion:
    return convert_package(source, _PowerPointPackage, lambda package: _Presentation(package.output).read(package.main))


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


class _Presentation:
    def __init__(self, output: Output) -> None:
        self._output = output
        self._layouts: dict[str, _SlideLayout] = {}
        self._footers: set[str] = set()

    def read(self, main: Part) -> None:
        unread = []
        for number, entry in enumerate(without_namespaces(main.parse()).iterfind("sldIdLst/sldId"), 1):
            part = main.part_by_id(entry.get(RELATIONSHIP_ID))
            slide = None if part is None else part.parse_without_namespaces()
            if part is None or slide is None or slide.tag != "sld":
                unread.append(str(number))
            else:
                self._read_slide(number, slide, part)
        if unread and not self._output.blocks:
            raise ExtractionError("the file is damaged: none of its slides can be read")
        self._output.note_names("Slides that are missing or damaged", unread)
        if all(isinstance(block, Heading) and ":" not in block.text for block in self._output.blocks):
            # Only our own "Slide 1", "Slide 2": the slides are pictures.
            self._output.blocks.clear()

    def _read_slide(self, number: int, slide: Element, part: Part) -> None:
        shapes = _shapes(slide)
        title_shape = next((shape for shape in shapes if _placeholder(shape).kind in _TITLES), _title_text_box(shapes))
        runs = [
            run._replace(bold=False)
            for paragraph in title_shape.iterfind("txBody/p")
            for run in (*paragraph_runs(paragraph, part), markdown.Run(" "))
        ]
        title = markdown.inline(runs).strip()
        self._output.count_characters(len(title))
        if number == 1:
            self._output.title = plain_text(title_shape.find("txBody"))
        label = f"Slide {number}{' (hidden)' if slide.get('show') in ('0', 'false') else ''}"
        blocks = self._output.blocks
        blocks.append(Heading(f"{label}: {title}" if title else label, 2))
        layout = self._layout(part.related("slideLayout"))
        for shape in shapes:
            content = [] if shape is title_shape else self._content(shape, part, layout)
            if content:
                # Rendered one by one, so that the lists of two shapes stay two lists.
                blocks.append(render(content))
        blocks += _speaker_notes(part)
        blocks += _comments(part)

    def _content(self, shape: Element, part: Part, layout: _SlideLayout) -> list[Block]:
        kind, position = _placeholder(shape)
        if kind == "ftr":
            footer = plain_text(shape.find("txBody"))
            if footer in self._footers:
                return []
            self._footers.add(footer)
        if kind in _SKIPPED_PLACEHOLDERS:
            return []
        inherited = [*layout.by_position.get(position, []), *(layout.body if kind in _BODIES else [])]
        return shape_blocks(shape, part, inherited)

    def _layout(self, part: Part) -> _SlideLayout:
        if part.name not in self._layouts:
            master = part.related("slideMaster").parse_without_namespaces()
            bodies = [shape for shape in _shapes(master) if _placeholder(shape).kind == "body"]
            placeholders = ((_placeholder(shape), shape) for shape in _shapes(part.parse_without_namespaces()))
            self._layouts[part.name] = _SlideLayout(
                {position: shape.findall("txBody/lstStyle") for (kind, position), shape in placeholders if kind},
                [*(bodies[0].findall("txBody/lstStyle") if bodies else []), *master.findall("txStyles/bodyStyle")],
            )
        return self._layouts[part.name]


def _speaker_notes(slide: Part) -> Iterator[Block]:
    for part in slide.all_related("notesSlide"):
        shapes = (
            each for each in _shapes(part.parse_without_namespaces()) if _placeholder(each).kind in ("", *_BODIES)
        )
        if notes := [block for shape in shapes for block in shape_blocks(shape, part)]:
            yield markdown.quote(render([Paragraph("Speaker notes:"), *notes]))


def _comments(slide: Part) -> Iterator[Block]:
    for part in slide.all_related("comments"):
        for element in part.parse_without_namespaces().iter():
            # Older comments hold a `text`, and newer ones a text body.
            text = element.text if element.tag == "text" else ""
            if element.tag == "txBody":
                text = plain_text(element)
            if text:
                slide.output.count_characters(len(text))
                yield markdown.quote(markdown.paragraph(markdown.escape(f"Comment: {text}")))
