"""Word documents: headers, the body, footers, and then footnotes, endnotes and comments."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

from .... import markdown
from ....models.source import MAX_BODY_BYTES, MAX_HTML_BYTES, Conversion, Source
from ..ooxml.blocks import Block, flatten, render
from ..ooxml.elements import RELATIONSHIP_ID, attribute, flag
from ..ooxml.package import PackagePart, convert_package
from . import imported
from .fields import PAGE_NUMBER
from .numbering import ListCounter
from .package import WordPackage
from .story import SharedState, Story
from .styles import Styles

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
    main = package.main
    imports = itertools.count(1)
    body = package.open_body()
    shared = SharedState(
        Styles(main.related("styles").parse_optional()),
        ListCounter(main.related("numbering").parse_optional()),
        lambda part: _imported(part, "" if label_prefix else f"{next(imports)}-"),
        label_prefix,
    )
    # One by one, so that what was read is kept if the deadline passes.
    for block in Story(shared, main).blocks(body):
        blocks.append(block)
    blocks[:0] = _headers_or_footers(shared, main, "header")
    blocks += _headers_or_footers(shared, main, "footer")
    for kind in shared.mentioned:
        blocks += _notes(shared, main.related(f"{kind}s"), kind)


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


def _headers_or_footers(shared: SharedState, main: PackagePart, kind: str) -> list[Block]:
    """Each line of the headers or footers in use, once, unless it is only a page number."""
    even_pages_differ = flag(main.related("settings").parse_optional(), "evenAndOddHeaders")
    parts: dict[str, PackagePart] = {}
    for section in shared.sections:
        in_use = {"first": flag(section, "titlePg"), "even": even_pages_differ}
        for reference in section.findall(f"{{*}}{kind}Reference"):
            part = main.part_by_id(reference.get(RELATIONSHIP_ID))
            if part and in_use.get(attribute(reference, "type"), True):
                parts[part.name] = part
    texts = (
        flatten(Story(shared, part, in_header_or_footer=True).blocks(part.parse_optional())) for part in parts.values()
    )
    lines = (_without_page_number(line) for text in texts for line in text.splitlines())
    return [Block(line) for line in dict.fromkeys(lines) if any(map(str.isalnum, line))]


def _without_page_number(line: str) -> str:
    return " ".join(_PAGE_LABEL.sub("", line).split()).strip(" -–—|/·;") if PAGE_NUMBER in line else line


def _notes(shared: SharedState, part: PackagePart, kind: str) -> Iterator[Block]:
    if not shared.mentioned[kind]:
        return
    elements = {attribute(element, "id"): element for element in part.parse_optional()}
    for identifier, label in list(shared.mentioned[kind].items()):
        element = elements.get(identifier)
        if element is None:
            part.output.note(f"The file lacks the text of some {kind}s.")
            continue
        text = render(Story(shared, part).blocks(element))
        if kind == "comment":
            author = " ".join(attribute(element, "author").split())
            text = f"Comment{f' by {markdown.escape(author, part=True)}' if author else ''}: {text}"
        yield Block(markdown.prefixed(text, f"[^{label}]: ", "    "), "markdown")
