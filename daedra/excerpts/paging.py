"""Where to cut a long text, so that each part reads well and the parts join to exactly the whole."""

from __future__ import annotations

import re
import unicodedata

from ..markdown.outline import Layout
from .lead_ins import lead_in_before

# Each pattern ends where the next part may begin.
_BLOCK_BREAK = re.compile(r"\n(?:[ \t]*\n)+")
_ITEM_BREAK = re.compile(r"\n(?=\S)")
_LINE_BREAK = re.compile(r"\n")
_SENTENCE_BREAK = re.compile(r"[.!?] +|[。！？]")
_WORD_BREAK = re.compile(r"[ \t]+|[,，、]")


def end_of_part(layout: Layout, start: int, max_length: int) -> int:
    """Where the part that begins at `start` ends: after `start`, and at most `max_length` from it.

    The cut is between blocks if possible, or else between list items, lines, sentences or words, in that order.
    """
    limit = start + max_length
    if limit >= len(layout.text):
        return len(layout.text)
    halfway = start + max_length // 2
    for pattern in (_BLOCK_BREAK, _ITEM_BREAK, _LINE_BREAK):
        cut = _last_break(layout, pattern, start, limit)
        # A short part of nothing but headings is of no use.
        if not cut or (cut <= halfway and _start_of_headings(layout, start, cut) == start):
            continue
        # Accept a part of under half the length only if that keeps the next block in one piece.
        if cut > halfway or _next_block_fits(layout, pattern, cut, limit, cut + max_length):
            return _before_headings(layout, pattern, start, cut, max_length)
    for pattern in (_LINE_BREAK, _SENTENCE_BREAK, _WORD_BREAK):
        if cuts := [match.end() for match in pattern.finditer(layout.lines, halfway, limit)]:
            return _between_characters(layout.text, start, cuts[-1])
    return _between_characters(layout.text, start, limit)


def _last_break(layout: Layout, pattern: re.Pattern[str], start: int, limit: int) -> int | None:
    """The last break outside fences, after `start` and up to `limit`."""
    # The search goes one character past the limit, for the patterns that look ahead.
    cuts = [match.end() for match in pattern.finditer(layout.lines, start, limit + 1)]
    return next((cut for cut in reversed(cuts) if cut <= limit and not layout.fence_around(cut)), None)


def _next_block_fits(layout: Layout, pattern: re.Pattern[str], cut: int, limit: int, next_limit: int) -> bool:
    """Whether the block that crosses `limit` ends by `next_limit`, the limit of a part that begins at `cut`."""
    return next_limit >= len(layout.text) or (_last_break(layout, pattern, cut, next_limit) or 0) > limit


def _before_headings(layout: Layout, pattern: re.Pattern[str], start: int, cut: int, max_length: int) -> int:
    """Move headings or a lead-in from the end of a part to the next part, if their block fits there with them."""
    lead_in = lead_in_before(layout.lines, cut) if layout.markdown else None
    above = _start_of_headings(layout, start + 1, lead_in.start if lead_in and lead_in.start > start else cut)
    moved = above < cut and _next_block_fits(layout, pattern, above, cut, above + max_length)
    return above if moved else cut


def _start_of_headings(layout: Layout, earliest: int, index: int) -> int:
    """The start of the run of headings directly before `index`, or `index` itself if there is none."""
    while True:
        section = layout.last_section_from(index - 1)
        if section is None or section.span.start < earliest or layout.lines[section.heading_end : index].strip():
            return index
        index = section.span.start


def _between_characters(text: str, start: int, cut: int) -> int:
    """Move the cut back if it would separate a letter from its accent, or a CR from its LF."""
    for index in range(cut, max(start, cut - 8), -1):
        if not unicodedata.category(text[index]).startswith("M") and text[index - 1 : index + 1] != "\r\n":
            return index
    return cut
