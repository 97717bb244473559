"""A flow of paragraphs and tables: the body, a note, a header. Tracked changes are read as if accepted."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from .... import markdown
from ....markdown import Run
from ..ooxml.blocks import Block, Code, Continuation, Heading, Paragraph, Quote, list_item
from ..ooxml.elements import RELATIONSHIP_ID, attribute, best_alternative, flag, local_name
from ..ooxml.equations import equation_text
from ..ooxml.graphics import graphic, picture
from ..ooxml.package import Part
from ..ooxml.symbols import in_unicode
from .fields import Fields, symbol
from .numbering import Numbering
from .styles import ParagraphFormat, RunFormat, Styles
from .tables import table_blocks
from .wrappers import unwrapped

# python-docx gives the character that each of these stands for.
_CHARACTER_TAGS = ("tab", "ptab", "cr", "noBreakHyphen")
_NOTE_KINDS = {"footnoteReference": "footnote", "endnoteReference": "endnote", "commentReference": "comment"}
_HEXADECIMAL = re.compile("[0-9A-Fa-f]{1,4}")


@dataclass
class Document:
    """What the stories of one file share."""

    styles: Styles
    numbering: Numbering
    read_imported: Callable[[Part], list[Block]]
    label_prefix: str
    #: Of each kind, the labels by identifier, in the order of their first mention.
    mentioned: dict[str, dict[str, str]] = field(default_factory=lambda: {kind: {} for kind in _NOTE_KINDS.values()})
    sections: list[Element] = field(default_factory=list)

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


class Story:
    def __init__(self, document: Document, part: Part, *, in_header_or_footer: bool = False) -> None:
        self._document = document
        self._part = part
        self._output = part.output
        self._in_header_or_footer = in_header_or_footer
        self._fields = Fields(self._output, in_header_or_footer=in_header_or_footer)

    def blocks(self, elements: Iterable[Element], *, shares_cell: bool = False) -> Iterator[Block]:
        line = _OpenParagraph()
        for element in unwrapped(elements):
            if local_name(element) == "p":
                if self._read_paragraph(element, line):
                    yield from self._finish(line, shares_cell=shares_cell)
                    line = _OpenParagraph()
            elif local_name(element) == "tbl":
                yield from table_blocks(element, self._cell_blocks)
            elif local_name(element) == "sectPr":
                self._document.sections.append(element)
            elif local_name(element) == "altChunk" and (part := self._part.part_by_id(element.get(RELATIONSHIP_ID))):
                yield from self._document.read_imported(part)
            elif local_name(element) in ("oMath", "oMathPara"):
                yield Paragraph(markdown.escape(equation_text(element), part=shares_cell))
        if line.runs or line.floating:
            yield from self._finish(line, shares_cell=shares_cell)

    def _cell_blocks(self, cell: Element) -> list[Block]:
        return list(self.blocks(cell, shares_cell=len(cell.findall("{*}p")) > 1))

    def _read_paragraph(self, paragraph: Element, line: _OpenParagraph) -> bool:
        """Whether the line ends here: a paragraph whose mark is deleted runs on into the next."""
        properties = paragraph.find("{*}pPr")
        line.format = self._document.styles.paragraph_format(paragraph)
        self._read_inline(paragraph, line, None)
        self._fields.end_paragraph()
        if properties is None:
            return True
        self._document.sections += properties.findall("{*}sectPr")
        mark = properties.find("{*}rPr")
        if mark is None:
            return True
        is_deleted = mark.find("{*}del") is not None or mark.find("{*}moveFrom") is not None
        return not is_deleted and bool(line.runs or not flag(mark, "vanish"))

    def _finish(self, line: _OpenParagraph, *, shares_cell: bool) -> Iterator[Block]:
        marker = self._document.numbering.advance(line.format)
        role, level = line.format.role, 0 if self._in_header_or_footer else line.format.heading_level
        if role == "code" and not marker and not any(run.markup for run in line.runs):
            yield Code("".join(run.text for run in line.runs))
        elif text := self._inline(line, unstyled=bool(level) or self._in_header_or_footer, shares_cell=shares_cell):
            label = marker.label if marker else ""
            self._output.count_characters(len(text) + len(label))
            if role == "title" and not self._output.title:
                self._output.title = "".join(run.text for run in line.runs if not run.markup)
            if level:
                yield Heading(f"{markdown.escape(label, part=True)} {text}".lstrip(), level)
            elif marker:
                yield list_item(text, marker.depth, label) if marker.visible else Continuation(text, marker.depth)
            else:
                yield Quote(text) if role == "quote" else Paragraph(text)
        yield from line.floating

    def _inline(self, line: _OpenParagraph, *, unstyled: bool, shares_cell: bool) -> str:
        runs = [run._replace(bold=False, italic=False) for run in line.runs] if unstyled else line.runs
        return markdown.inline(runs, part=shares_cell).replace("\t", " ").strip()

    def _read_inline(self, parent: Element, line: _OpenParagraph, url: str | None) -> None:
        for child in unwrapped(parent):
            if local_name(child) == "r":
                self._read_run(child, line, url)
            elif local_name(child) == "hyperlink":
                self._read_inline(
                    child, line, self._part.link_by_id(child.get(RELATIONSHIP_ID), attribute(child, "anchor")) or url
                )
            elif local_name(child) == "fldSimple":
                self._fields.begin()
                self._fields.add_instruction(attribute(child, "instr"))
                line.runs.append(Run(self._fields.separate()))
                self._read_inline(child, line, url)
                self._fields.end()
            elif local_name(child) in ("oMath", "oMathPara"):
                line.runs.append(Run(equation_text(child).strip()))

    def _read_run(self, run: Element, line: _OpenParagraph, url: str | None) -> None:
        run_format = self._document.styles.run_format(line.format.style, run)
        for child in unwrapped(run):
            tag, text = local_name(child), ""
            if tag == "fldChar":
                text = self._fields.read_marker(child)
            elif tag == "instrText":
                self._fields.add_instruction(child.text or "")
            elif not (run_format.hidden or self._fields.is_hidden):
                text = self._run_content(child, run_format, line, url)
            if text and not run_format.hidden:
                strike = run_format.strike or run_format.double_strike
                line.runs.append(
                    Run(
                        text,
                        run_format.bold,
                        run_format.italic,
                        strike,
                        run_format.code,
                        run_format.script,
                        url or self._fields.url,
                    )
                )

    def _run_content(self, element: Element, run_format: RunFormat, line: _OpenParagraph, url: str | None) -> str:
        """The text of one child of a run. What is not plain text is added to the line instead."""
        tag = local_name(element)
        if tag == "t":
            text = in_unicode(element.text or "", run_format.font)
            # Only a `br` breaks a line; Word shows a line end in the XML as a space.
            return text if line.format.role == "code" else text.replace("\n", " ")
        if tag == "sym" and _HEXADECIMAL.fullmatch(attribute(element, "char")):
            return symbol(int(attribute(element, "char"), 16), attribute(element, "font"))
        if tag == "ruby":
            base, reading = (
                "".join(each.text or "" for each in element.iterfind(f"{{*}}{name}//{{*}}t"))
                for name in ("rubyBase", "rt")
            )
            return f"{base}({reading})"
        if tag in _NOTE_KINDS:
            line.runs.append(
                Run(f"[^{self._document.note_label(_NOTE_KINDS[tag], attribute(element, 'id'))}]", markup=True)
            )
        elif tag in ("drawing", "pict", "object"):
            descriptions = (each.get("descr") or each.get("title") for each in element.iterfind("*/{*}docPr"))
            description = next(descriptions, None) or next(
                (each.get("alt") for each in element.findall("{*}shape")), None
            )
            if image := picture(element, description or "", self._part):
                line.runs.append(Run(image, url=url, markup=True))
            line.floating += self._drawing_blocks(element)
        elif tag == "br":
            # A page or column break separates words too, but python-docx gives no text for it.
            return "\n"
        return str(element) if tag in _CHARACTER_TAGS else ""

    def _drawing_blocks(self, drawing: Element) -> Iterator[Block]:
        for child in drawing:
            if local_name(child) == "txbxContent":
                yield from Story(self._document, self._part, in_header_or_footer=self._in_header_or_footer).blocks(
                    child
                )
            elif local_name(child) in ("chart", "relIds", "OLEObject"):
                yield from graphic(child, self._part)
            elif local_name(child) == "textpath" and child.get("string"):
                yield Paragraph(markdown.escape(child.get("string", "")))
            else:
                yield from self._drawing_blocks(
                    best_alternative(child) if local_name(child) == "AlternateContent" else child
                )
