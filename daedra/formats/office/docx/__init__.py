"""Word documents: headers, the body, footers, and then footnotes, endnotes and comments."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

from .... import markdown
from ....models.source import MAX_BODY_BYTES, MAX_HTML_BYTES, Conversion, Source
from ..ooxml.blocks import Block, Paragraph, flatten, render
from ..ooxml.conversion import convert_package
from ..ooxml.output import Output
from ..ooxml.package import Package, Part
from ..ooxml.parts import switch
from . import imported
from .fields import PAGE_NUMBER
from .numbering import Numbering
from .story import Document, Story
from .styles import Styles

_USUAL_MAIN_PART = "word/document.xml"
# A page number with the words that go with it, as in "Page 3 of 12".
_PAGE_LABEL = re.compile(
    rf"(?:\b(?:page|p\.|seite|página|pagina|стр\.|страница)\s?|第\s?)?{PAGE_NUMBER}"
    rf"(?:\s?\S{{1,4}}\s?{PAGE_NUMBER})?(?:\s?[页頁])?",
    re.IGNORECASE,
)


def convert(source: Source) -> Conversion:
    return convert_package(source, _USUAL_MAIN_PART, _read_document)


def _read_document(main: Part, output: Output) -> None:
    _read_into(output.blocks, main, label_prefix="")


def _read_into(blocks: list[Block], main: Part, *, label_prefix: str) -> None:
    """`label_prefix` keeps the notes of an imported document apart from those of the one around it."""
    imports = itertools.count(1)
    document = Document(
        Styles(main.related("styles").parse_if_sound()),
        Numbering(main.related("numbering").parse_if_sound()),
        lambda part: _imported(part, "" if label_prefix else f"{next(imports)}-"),
        label_prefix,
    )
    # One by one, so that what was read is kept if the deadline passes.
    for block in Story(document, main).blocks(main.stream(depth=2)):
        blocks.append(block)
    blocks[:0] = _margins(document, main, "header")
    blocks += _margins(document, main, "footer")
    for kind in document.mentioned:
        blocks += _notes(document, main.related(f"{kind}s"), kind)


def _imported(part: Part, label_prefix: str) -> list[Block]:
    """An `altChunk`. An imported document gets no prefix to hand on, and so imports no further documents."""
    output, extension = part.package.output, part.name.rpartition(".")[2].lower()
    blocks: list[Block] = []
    is_document = extension in ("docx", "docm", "dotx") and bool(label_prefix)
    body = part.read(MAX_BODY_BYTES if is_document else MAX_HTML_BYTES)
    if body is not None and is_document:
        main = Package(body, output).root.related("officeDocument", _USUAL_MAIN_PART)
        _read_into(blocks, main, label_prefix=label_prefix)
    elif body is not None and extension in imported.EXTENSIONS:
        output.spend(len(body))
        blocks += imported.imported_blocks(body, extension, output)
    else:
        output.note(f"The imported part {part.name} was left out, for its format or size.")
    return blocks


def _margins(document: Document, main: Part, kind: str) -> list[Block]:
    """Each line of the headers or footers in use, once, unless it is only a page number."""
    even_pages_differ = switch(main.related("settings").parse_if_sound(), "evenAndOddHeaders")
    parts: dict[str, Part] = {}
    for section in document.sections:
        in_use = {"first": switch(section, "titlePg"), "even": even_pages_differ}
        for reference in section.findall(f"{kind}Reference"):
            if in_use.get(reference.get("type", ""), True) and (part := main.referred(reference.get("r:id"))):
                parts[part.name] = part
    texts = (flatten(Story(document, part, in_margin=True).blocks(part.parse_if_sound())) for part in parts.values())
    lines = (_without_page_number(line) for text in texts for line in text.splitlines())
    return [Paragraph(line) for line in dict.fromkeys(lines) if any(map(str.isalnum, line))]


def _without_page_number(line: str) -> str:
    return " ".join(_PAGE_LABEL.sub("", line).split()).strip(" -–—|/·;") if PAGE_NUMBER in line else line


def _notes(document: Document, part: Part, kind: str) -> Iterator[Block]:
    if not document.mentioned[kind]:
        return
    elements = {element.get("id"): element for element in part.parse_if_sound()}
    for identifier, label in list(document.mentioned[kind].items()):
        if (element := elements.get(identifier)) is None:
            part.package.output.note(f"The file lacks the text of some {kind}s.")
            continue
        text = render(Story(document, part).blocks(element))
        if kind == "comment":
            author = " ".join(element.get("author", "").split())
            text = f"Comment{f' by {markdown.escape(author, part=True)}' if author else ''}: {text}"
        yield markdown.prefixed(text, f"[^{label}]: ", "    ")
