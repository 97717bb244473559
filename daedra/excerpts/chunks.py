"""A whole page as chunks, for a caller's own index. Each is as many passages in a row as fit."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby, zip_longest

from ..formats.registry import gives_markdown
from ..markdown.outline import Layout
from ..models.chunk import Chunk
from ..models.page import Page
from ..models.positions import Span
from ..runtime.arguments import whole_number
from .passages.quote import Quotation
from .passages.split import Passage, cut, split_text, with_csv_head

_MIN_CHUNK_CHARS = 50
_MAX_CHUNK_CHARS = 1_000_000


def checked_chunk_length(max_length: object) -> int:
    return whole_number("max_length", max_length, _MIN_CHUNK_CHARS, _MAX_CHUNK_CHARS)


def chunks_of(page: Page, max_length: int) -> Iterator[Chunk]:
    layout = Layout(page.content, page.positions, markdown=gives_markdown(page.format))
    # A passage takes at most half of a chunk, to leave room for a table's head. A code block may fill one.
    passages = with_csv_head(split_text(layout, max_length // 2, 2 * max_length), layout, page.format)
    pairs = zip_longest(passages, passages[1:])
    passages = [each for each, following in pairs if not _is_outer_heading(each, following, layout)]
    for _, group in groupby(passages, key=lambda passage: (passage.division, passage.page)):
        in_division = list(group)
        first = in_division[0]
        for content in _joined(in_division, max_length):
            yield Chunk(first.address(page.url), page.title, first.headings, first.page, content)


def _is_outer_heading(passage: Passage, following: Passage | None, layout: Layout) -> bool:
    """A heading with no text of its own is a passage. It needs no chunk if those below it name it."""
    section = layout.section_at(passage.body.start)
    if section is None or following is None or passage.body.start != section.span.start:
        return False
    return following.body.start < section.end


def _joined(passages: list[Passage], max_length: int) -> Iterator[str]:
    # A chunk is no excerpt, so no gap is marked between a table's head and its later rows.
    pieces = (piece for passage in passages for piece in passage.pieces)
    row_starts = {piece.start for piece in pieces if piece.is_inside_block}
    quotation = Quotation()
    for passage in passages:
        if quotation.add(passage.pieces, max_length):
            continue
        if quotation.length:
            yield quotation.write(row_starts)[0]
        quotation = Quotation()
        if not quotation.add(passage.pieces, max_length):
            # The head of its table, or its term, is too long to be repeated, and so is given only once.
            if passage is passages[0] and passage.term:
                yield from _cut(passage.term, max_length)
            yield from _cut(passage.body.text, max_length)
    if quotation.length:
        yield quotation.write(row_starts)[0]


def _cut(text: str, max_length: int) -> Iterator[str]:
    return (text[start:end] for start, end in cut(Layout(text, markdown=False), Span(0, len(text)), max_length))
