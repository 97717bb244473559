"""Shapes with text (DrawingML), on a slide or floating over a sheet."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

from .... import markdown
from ....markdown import Cell, Run
from ....text.numerals import numeral
from .blocks import Block, flatten, list_item
from .elements import RELATIONSHIP_ID, child_value, integer, is_true, unwrapped
from .equations import equation_text
from .graphics import graphic, picture
from .package import PackagePart
from .symbols import in_unicode

_CONTAINERS = ("grpSp", "twoCellAnchor", "oneCellAnchor", "absoluteAnchor")
_BULLET_KINDS = ("buNone", "buChar", "buBlip", "buAutoNum")
_MAX_SCHEME_LENGTH = 40
_SCHEME = re.compile(r"(alphaLc|alphaUc|romanLc|romanUc|circleNum)?.*?(ParenBoth|ParenR|Plain|)$")
_NUMERALS = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
    "circleNum": "decimalEnclosedCircle",
}
_PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}", "": "{}."}


class _Count(NamedTuple):
    scheme: str
    start: int
    number: int


def visible_shapes(tree: Element) -> Iterator[Element]:
    """Shapes in the file's order, with the members of a group in its place."""
    for shape in visible_children(tree):
        yield from visible_shapes(shape) if shape.tag in _CONTAINERS else [shape]


def visible_children(tree: Element) -> Iterator[Element]:
    return (shape for shape in unwrapped(tree) if not is_true(child_value(shape.find("*"), "cNvPr", "hidden")))


def shape_blocks(shape: Element, part: PackagePart, inherited: Sequence[Element] = ()) -> list[Block]:
    """`inherited` are the list styles that apply after the shape's own, nearest first."""
    if shape.tag == "pic":
        image = picture(shape, part)
        return [Block(image)] if image else []
    blocks = _text_blocks(shape, part, inherited)
    for content in shape.iterfind("graphic/graphicData/*"):
        blocks += [_table(content, part)] if content.tag == "tbl" else graphic(content, part)
    return blocks


def _table(table: Element, part: PackagePart) -> Block:
    rows = [list(_cells(row, part)) for row in table.findall("tr")]
    return Block(kind="table", table=markdown.Table.from_cells(rows))


def _cells(row: Element, part: PackagePart) -> Iterator[Cell]:
    for cell in row.findall("tc"):
        if not (is_true(cell.get("hMerge")) or is_true(cell.get("vMerge"))):
            text = flatten(_text_blocks(cell, part, ()))
            yield Cell(text, integer(cell.get("gridSpan"), 1), integer(cell.get("rowSpan"), 1))


def _text_blocks(shape_or_cell: Element, part: PackagePart, inherited: Sequence[Element]) -> list[Block]:
    styles = [*shape_or_cell.findall("txBody/lstStyle"), *inherited]
    paragraphs = shape_or_cell.findall("txBody/p")
    shares_cell = shape_or_cell.tag == "tc" and len(paragraphs) > 1
    blocks: list[Block] = []
    counts: dict[int, _Count] = {}
    for paragraph in paragraphs:
        text = markdown.inline(paragraph_runs(paragraph, part), part=shares_cell).strip()
        part.output.count_characters(len(text))
        if not text:
            continue
        own = paragraph.findall("pPr")
        level = min(max(integer(own[0].get("lvl")), 0), 8) if own else 0
        cascade = [*own, *(each for style in styles for each in style.findall(f"lvl{level + 1}pPr"))]
        bullet = next((child for each in cascade for child in each if child.tag in _BULLET_KINDS), Element("buNone"))
        label = _next_label(bullet, level, counts)
        blocks.append(Block(text) if bullet.tag == "buNone" else list_item(text, level, label))
    return blocks


def _next_label(bullet: Element, level: int, counts: dict[int, _Count]) -> str:
    """The label of a paragraph. Numbering continues past deeper paragraphs, and restarts after any other."""
    previous = counts.get(level)
    for ended in [each for each in counts if each >= level]:
        del counts[ended]
    if bullet.tag != "buAutoNum":
        return ""
    scheme, start = bullet.get("type", "")[:_MAX_SCHEME_LENGTH], integer(bullet.get("startAt"), 1)
    number = start
    if previous and previous.scheme == scheme and previous.start == start:
        number = previous.number + 1
    counts[level] = _Count(scheme, start, number)
    digits, punctuation = _SCHEME.findall(scheme)[0]
    return _PUNCTUATION[punctuation].format(numeral(number, _NUMERALS.get(digits, "decimal")))


def paragraph_runs(paragraph: Element, part: PackagePart) -> Iterator[Run]:
    for child in unwrapped(paragraph):
        if child.tag in ("r", "fld"):
            yield _run(child, part)
        elif child.tag == "br":
            yield Run("\n")
        elif child.tag == "m":
            yield Run("".join(map(equation_text, child)).strip())


def _run(run: Element, part: PackagePart) -> Run:
    text, style = run.findtext("t", "").replace("_x000B_", "\n").replace("\t", " "), run.find("rPr")
    if style is None:
        return Run(text)
    symbol_font, link = style.find("sym"), style.find("hlinkClick")
    if symbol_font is not None:
        # That font is used only for the characters of the private use area.
        text = re.sub("[\uf020-\uf0ff]+", lambda found: in_unicode(found[0], symbol_font.get("typeface")), text)
    raised = integer(style.get("baseline", "").removesuffix("%"))
    return Run(
        text,
        bold=is_true(style.get("b")),
        italic=is_true(style.get("i")),
        strike=style.get("strike", "noStrike") != "noStrike",
        script="sup" if raised > 0 else "sub" if raised else "",
        url=None if link is None else part.link_by_id(link.get(RELATIONSHIP_ID)),
    )
