"""A story is Word's name for one flow of paragraphs and tables: the body, a note, a header or a text box.

Tracked changes are read as if accepted. The elements are python-docx's, but they are walked here: its own lists of
paragraphs and runs skip insertions, content controls, fields, equations and text boxes.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any
from xml.etree.ElementTree import Element

from .... import markdown
from ....markdown import Run
from ....runtime.optional import dependencies_of
from ..ooxml.blocks import Block, list_item
from ..ooxml.elements import RELATIONSHIP_ID, attribute, flag, local_name, unwrapped
from ..ooxml.equations import equation_text
from ..ooxml.graphics import graphic, picture
from ..ooxml.package import PackagePart
from ..ooxml.symbols import in_unicode
from ..visibility import UNSEEN_NOTE
from .appearance import Appearance
from .fields import Fields, symbol
from .numbering import ListCounter
from .package import WordPackage, word_element
from .styles import ParagraphFormat, RunFormat, Styles
from .tables import table_blocks

with dependencies_of("Reading DOCX"):
    from docx.text.hyperlink import Hyperlink

# python-docx gives the character that each of these stands for.
_CHARACTER_TAGS = ("tab", "ptab", "cr", "noBreakHyphen")
_NOTE_KINDS = {"footnoteReference": "footnote", "endnoteReference": "endnote", "commentReference": "comment"}
_HEXADECIMAL = re.compile("[0-9A-Fa-f]{1,4}")


@dataclass
class SharedState:
    """What the stories of one file share."""

    package: WordPackage
    styles: Styles
    appearance: Appearance
    numbering: ListCounter
    read_imported: Callable[[PackagePart], list[Block]]
    label_prefix: str
    #: Of each kind, the labels by identifier, in the order of their first mention.
    mentioned: dict[str, dict[str, str]] = field(default_factory=lambda: {kind: {} for kind in _NOTE_KINDS.values()})
    sections: list[Any] = field(default_factory=list)

    def note_label(self, kind: str, identifier: str) -> str:
        labels = self.mentioned[kind]
        count = len(labels) + 1
        label = str(count) if kind == "footnote" else f"{kind[0]}{count}"
        return labels.setdefault(identifier, self.label_prefix + label)


@dataclass
class _OpenParagraph:
    """A paragraph while it is read."""

    format: ParagraphFormat = field(default_factory=ParagraphFormat)
    runs: list[Run] = field(default_factory=list)
    #: Text boxes and charts that are anchored in it.
    floating: list[Block] = field(default_factory=list)
    is_monospaced: bool = True
    #: How many runs it had after its latest equation.
    equation_end: int = -1


class Story:
    def __init__(self, shared: SharedState, part: Any, *, in_header_or_footer: bool = False) -> None:
        """`part` is python-docx's."""
        self._shared = shared
        self._part = part
        self._original = shared.package.original(part)
        self._output = shared.package.output
        self._in_header_or_footer = in_header_or_footer
        self._fields = Fields(self._output, in_header_or_footer=in_header_or_footer)

    def blocks(self, elements: Iterable[Element], *, shares_cell: bool = False) -> Iterator[Block]:
        current = _OpenParagraph()
        for element in unwrapped(elements):
            self._output.deadline.check()
            tag = local_name(element)
            if tag == "p":
                if self._read_paragraph(element, current):
                    yield from self._finish(current, shares_cell=shares_cell)
                    current = _OpenParagraph()
            elif tag == "tbl":
                yield from table_blocks(element, self._cell_blocks)
            elif tag == "sectPr":
                self._shared.sections.append(element)
            elif tag == "altChunk":
                part = self._original.part_by_id(element.get(RELATIONSHIP_ID))
                yield from self._shared.read_imported(part) if part else ()
            elif tag in ("oMath", "oMathPara"):
                yield Block(markdown.escape(equation_text(element), part=shares_cell))
        if current.runs or current.floating:
            yield from self._finish(current, shares_cell=shares_cell)

    def _cell_blocks(self, cell: Element) -> list[Block]:
        return list(self.blocks(cell, shares_cell=len(cell.findall("{*}p")) > 1))

    def _read_paragraph(self, paragraph: Element, current: _OpenParagraph) -> bool:
        """False if the text continues in the next paragraph, because the paragraph mark is deleted or hidden."""
        current.format = self._shared.styles.paragraph_format(word_element(paragraph))
        self._read_inline(paragraph, current, None)
        self._fields.end_paragraph()
        self._shared.sections += paragraph.findall("{*}pPr/{*}sectPr")
        mark = paragraph.find("{*}pPr/{*}rPr")
        is_deleted = mark is not None and any(local_name(each) in ("del", "moveFrom") for each in mark)
        return not is_deleted and bool(current.runs or not flag(mark, "vanish"))

    def _finish(self, current: _OpenParagraph, *, shares_cell: bool) -> list[Block]:
        role, runs = current.format.role, current.runs
        marker = self._shared.numbering.advance(current.format)
        if role == "code" and not marker and not any(run.markup for run in runs):
            return [Block("".join(run.text for run in runs), "code"), *current.floating]
        level = 0 if self._in_header_or_footer else current.format.heading_level
        if level or self._in_header_or_footer:
            runs = [run._replace(bold=False, italic=False) for run in runs]
        text = markdown.inline(runs, part=shares_cell).replace("\t", " ").strip()
        if not text:
            return current.floating
        label = marker.label if marker else ""
        self._output.count_characters(len(text) + len(label))
        if role == "title" and not self._output.title:
            self._output.title = "".join(run.text for run in runs if not run.markup)
        if level:
            block = Block(f"{markdown.escape(label, part=True)} {text}".lstrip(), "heading", level)
        elif marker:
            block = (
                list_item(text, marker.depth, label) if marker.visible else Block(text, "continuation", marker.depth)
            )
        elif role == "quote":
            block = Block(text, "quote")
        else:
            may_be_code = current.is_monospaced and not any(run.markup or run.url or run.strike for run in runs)
            block = Block(text, as_code="".join(run.text for run in runs) if may_be_code else "")
        return [block, *current.floating]

    def _read_inline(self, parent: Element, current: _OpenParagraph, url: str | None) -> None:
        for child in unwrapped(parent):
            tag = local_name(child)
            if tag == "r":
                self._read_run(child, current, url)
            elif tag == "hyperlink":
                self._read_inline(child, current, self._link(word_element(child)) or url)
            elif tag == "fldSimple":
                self._fields.begin()
                self._fields.add_instruction(attribute(child, "instr"))
                current.runs.append(Run(self._fields.separate()))
                self._read_inline(child, current, url)
                self._fields.end()
            elif tag in ("oMath", "oMathPara"):
                _add_equation(child, current)

    def _link(self, hyperlink: Any) -> str | None:
        """None for a link within the document, or one whose address the file lacks."""
        relationship = self._part.rels.get(hyperlink.rId)
        return (
            self._output.link(Hyperlink(hyperlink, self._part).url)
            if relationship and relationship.is_external
            else None
        )

    def _read_run(self, run: Element, current: _OpenParagraph, url: str | None) -> None:
        run_format = self._shared.styles.run_format(current.format.style, word_element(run))
        for child in unwrapped(run):
            tag, text = local_name(child), ""
            if tag == "fldChar":
                text = self._fields.read_marker(child)
            elif tag == "instrText":
                self._fields.add_instruction(child.text or "")
            elif not (run_format.hidden or self._fields.is_hidden):
                text = self._run_content(child, run_format, current, url)
            if text.strip() and self._shared.appearance.hides(run, run_format, current.format.style):
                self._output.note(UNSEEN_NOTE)
                # It still parts the words around it.
                text = " " if " " in text else ""
            if text and not run_format.hidden:
                current.is_monospaced &= run_format.is_monospaced or text.isspace()
                current.runs.append(run_format.apply(text, url or self._fields.url))

    def _run_content(self, element: Element, run_format: RunFormat, current: _OpenParagraph, url: str | None) -> str:
        """The text of one child of a run. What is not plain text is added to the paragraph instead."""
        tag = local_name(element)
        if tag == "t":
            text = in_unicode(element.text or "", run_format.font)
            # Only a `br` breaks a line; Word shows a line end in the XML as a space.
            return text if current.format.role == "code" else text.replace("\n", " ")
        if tag == "sym" and _HEXADECIMAL.fullmatch(attribute(element, "char")):
            return symbol(int(attribute(element, "char"), 16), attribute(element, "font"))
        if tag == "ruby":
            return f"{_all_text(element, 'rubyBase')}({_all_text(element, 'rt')})"
        if tag == "br":
            # A page or column break separates words too, but python-docx gives no text for it.
            return "\n"
        if tag in _NOTE_KINDS:
            label = self._shared.note_label(_NOTE_KINDS[tag], attribute(element, "id"))
            current.runs.append(Run(f"[^{label}]", markup=True))
        elif tag in ("drawing", "pict", "object"):
            image = picture(element, self._original)
            if image:
                current.runs.append(Run(image, url=url, markup=True))
            current.floating += self._drawing_blocks(element)
        return str(element) if tag in _CHARACTER_TAGS else ""

    def _drawing_blocks(self, drawing: Element) -> Iterator[Block]:
        for child in unwrapped(drawing):
            tag = local_name(child)
            if tag == "txbxContent":
                text_box = Story(self._shared, self._part, in_header_or_footer=self._in_header_or_footer)
                yield from text_box.blocks(child)
            elif tag in ("chart", "relIds", "OLEObject"):
                yield from graphic(child, self._original)
            elif tag == "textpath" and child.get("string"):
                yield Block(markdown.escape(child.get("string", "")))
            else:
                yield from self._drawing_blocks(child)


def _add_equation(equation: Element, current: _OpenParagraph) -> None:
    text = equation_text(equation).strip()
    if local_name(equation) == "oMathPara":
        # Word shows it on a line of its own.
        text = f"\n{text}\n"
    elif current.equation_end == len(current.runs):
        text = f"; {text}"
    current.runs.append(Run(text))
    current.is_monospaced, current.equation_end = False, len(current.runs)


def _all_text(parent: Element, tag: str) -> str:
    return "".join(text.text or "" for text in parent.iterfind("{*}" + tag + "//{*}t"))
