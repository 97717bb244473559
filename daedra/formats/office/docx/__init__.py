"""Word documents: headers, the body, footers, and then footnotes, endnotes and comments."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from .... import markdown
from ....models.source import MAX_BODY_BYTES, MAX_HTML_BYTES, Conversion, Source
from ....runtime.optional import dependencies_of
from ..ooxml.blocks import Block, flatten, render
from ..ooxml.elements import RELATIONSHIP_TYPES, attribute
from ..ooxml.package import PackagePart, convert_package
from . import imported
from .appearance import Appearance
from .fields import PAGE_NUMBER
from .numbering import ListCounter
from .package import WordPackage, word_element
from .story import SharedState, Story
from .styles import Styles

with dependencies_of("Reading DOCX"):
    from docx.document import Document
    from docx.section import Section

# A page number with the words that go with it, as in "Page 3 of 12".
_PAGE_LABEL = re.compile(
    rf"(?:\b(?:page|p\.|seite|página|pagina|стр\.|страница)\s?|第\s?)?{PAGE_NUMBER}"
    rf"(?:\s?\S{{1,4}}\s?{PAGE_NUMBER})?(?:\s?[页頁])?",
    re.IGNORECASE,
)


def convert(source: Source) -> Conversion:
    return convert_package(source, WordPackage, lambda package: _read_into(package.output.blocks, package))


def _read_into(blocks: list[Block], package: WordPackage, label_prefix: str = "") -> None:
    """`label_prefix` keeps the notes of an imported document apart from those of the one around it."""
    imports = itertools.count(1)
    document, body = package.load()
    styles = Styles(document.styles)
    related = document.part.rels.values()
    headers = [each.target_part.element for each in related if each.reltype.endswith(("/header", "/footer"))]
    shared = SharedState(
        package,
        styles,
        Appearance(styles, document.element, headers),
        ListCounter(document.part.numbering_part.element),
        lambda part: _imported(part, "" if label_prefix else f"{next(imports)}-"),
        label_prefix,
    )
    # One by one, so that what was read is kept if the deadline passes.
    for block in Story(shared, document.part).blocks(body):
        blocks.append(block)
    blocks[:0] = _headers_or_footers(shared, document, "header")
    blocks += _headers_or_footers(shared, document, "footer")
    for kind in shared.mentioned:
        blocks += _notes(shared, document.part.part_related_by(f"{RELATIONSHIP_TYPES}/{kind}s"), kind)


def _imported(part: PackagePart, label_prefix: str) -> list[Block]:
    """Read an `altChunk`. `label_prefix` is empty inside an imported document, which may import no further ones."""
    output, extension = part.output, part.name.rpartition(".")[2].lower()
    blocks: list[Block] = []
    is_document = extension in ("docx", "docm", "dotx") and bool(label_prefix)
    archive = part.package.archive
    if is_document and archive.size(part.name) <= MAX_BODY_BYTES:
        _read_into(blocks, WordPackage(b"".join(archive.chunks(part.name)), output), label_prefix)
    elif extension in imported.EXTENSIONS and archive.size(part.name) <= MAX_HTML_BYTES:
        output.count_characters(archive.size(part.name))
        blocks += imported.imported_blocks(b"".join(archive.chunks(part.name)), extension, output)
    else:
        output.note(f"The imported part {part.name} was left out, for its format or size.")
    return blocks


def _headers_or_footers(shared: SharedState, document: Document, kind: str) -> list[Block]:
    """Each line of the headers or footers in use, once, unless it is only a page number."""
    even_pages_differ = document.settings.odd_and_even_pages_header_footer
    parts = []
    # A section inherits each header that it does not define, even from a section that did not use it.
    latest: dict[str, Any] = {}
    for section in (Section(word_element(element), document.part) for element in shared.sections):
        in_use = {"even_page_": even_pages_differ, "": True, "first_page_": section.different_first_page_header_footer}
        for pages in in_use:
            each = getattr(section, pages + kind)
            # KeyError: the file lacks the part.
            with suppress(KeyError):
                if not each.is_linked_to_previous:
                    latest[pages] = each.part
            if in_use[pages] and pages in latest:
                parts.append(latest[pages])
    texts = (
        flatten(Story(shared, part, in_header_or_footer=True).blocks(part.element)) for part in dict.fromkeys(parts)
    )
    lines = (_without_page_number(line) for text in texts for line in text.splitlines())
    return [Block(line) for line in dict.fromkeys(lines) if any(map(str.isalnum, line))]


def _without_page_number(line: str) -> str:
    return " ".join(_PAGE_LABEL.sub("", line).split()).strip(" -–—|/·;") if PAGE_NUMBER in line else line


def _notes(shared: SharedState, part: Any, kind: str) -> Iterator[Block]:
    elements = {attribute(element, "id"): element for element in part.element}
    for identifier, label in list(shared.mentioned[kind].items()):
        element = elements.get(identifier)
        if element is None:
            shared.package.output.note(f"The file lacks the text of some {kind}s.")
            continue
        text = render(Story(shared, part).blocks(element))
        if kind == "comment":
            author = " ".join(attribute(element, "author").split())
            text = f"Comment{f' by {markdown.escape(author, part=True)}' if author else ''}: {text}"
        yield Block(markdown.prefixed(text, f"[^{label}]: ", "    "), "markdown")
