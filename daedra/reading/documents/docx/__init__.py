"""Word documents: headers, the body, footers, and then footnotes, endnotes and comments."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ... import markdown
from ...source import Conversion, Source
from ..ooxml.blocks import Block, Paragraph, flatten, render
from ..ooxml.conversion import convert_package
from ..ooxml.output import Output
from ..ooxml.package import Part
from ..ooxml.parts import switch
from .fields import PAGE_NUMBER
from .numbering import Numbering
from .story import Document, Story
from .styles import Styles

# A page number with the words that go with it, as in "Page 3 of 12".
_PAGE_LABEL = re.compile(
    rf"(?:\b(?:page|p\.|seite|página|pagina|стр\.|страница)\s?|第\s?)?{PAGE_NUMBER}"
    rf"(?:\s?\S{{1,4}}\s?{PAGE_NUMBER})?(?:\s?[页頁])?",
    re.IGNORECASE,
)


def convert(source: Source) -> Conversion:
    return convert_package(source, "word/document.xml", _read_document)


def _read_document(main: Part, output: Output) -> None:
    document = Document(
        Styles(main.related("styles").parse_if_sound()), Numbering(main.related("numbering").parse_if_sound())
    )
    # One by one, so that what was read is kept if the deadline passes.
    for block in Story(document, main).blocks(main.stream(depth=2)):
        output.blocks.append(block)
    output.blocks[:0] = _margins(document, main, "header")
    output.blocks += _margins(document, main, "footer")
    for kind in document.mentioned:
        output.blocks += _notes(document, main.related(f"{kind}s"), kind)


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
    lines = (
        " ".join(_PAGE_LABEL.sub("", line).split()).strip(" -–—|/·;") for text in texts for line in text.splitlines()
    )
    return [Paragraph(line) for line in dict.fromkeys(lines) if any(map(str.isalnum, line))]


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
