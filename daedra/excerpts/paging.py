"""Where to cut a long text, so that each part reads well and the parts join to exactly the whole."""

from __future__ import annotations

import re
import unicodedata

from ..markdown.outline import Layout

# Each pattern ends where the next part may begin.
_BLOCK_BREAK = re.compile(r"\n(?:[ \t]*\n)+")
_ITEM_BREAK = re.compile(r"\n(?=\S)")
_LINE_BREAK = re.compile(r"\n")
_SENTENCE_BREAK = re.compile(r"[.!?] +|[。！？]")
_WORD_BREAK = re.compile(r"[ \t]+|[,，、]")


def end_of_part(layout: Layout, start: int, max_length: int) -> int:
    """An index after `start` and at most `max_length` from it."""
    limit = start + max_length
    if limit >= len(layout.text):
        return len(layout.text)
    halfway = start + max_length // 2
    for pattern in (_BLOCK_BREAK, _ITEM_BREAK, _LINE_BREAK):
        cut = _last_break(layout, pattern, start, limit)
        if not cut or (cut <= halfway and _has_only_headings(layout, start, cut)):
            continue
        # A short part is worth it only if it spares the next block from being split.
        if cut > halfway or _next_block_fits(layout, pattern, cut, limit, cut + max_length):
            return _before_headings(layout, pattern, start, cut, max_length)
    for pattern in (_LINE_BREAK, _SENTENCE_BREAK, _WORD_BREAK):
        if cuts := [match.end() for match in pattern.finditer(layout.lines, halfway, limit)]:
            return _between_characters(layout.text, start, cuts[-1])
    return _between_characters(layout.text, start, limit)


def _last_break(layout: Layout, pattern: re.Pattern[str], start: int, limit: int) -> int | None:
    """The last break outside fences, after `start` and up to `limit`."""
    # One character more lets a pattern look ahead.
    cuts = [match.end() for match in pattern.finditer(layout.lines, start, limit + 1)]
    return next((cut for cut in reversed(cuts) if cut <= limit and not layout.fence_around(cut)), None)


def _next_block_fits(layout: Layout, pattern: re.Pattern[str], cut: int, limit: int, reach: int) -> bool:
    return reach >= len(layout.text) or (_last_break(layout, pattern, cut, reach) or 0) > limit


def _before_headings(layout: Layout, pattern: re.Pattern[str], start: int, cut: int, max_length: int) -> int:
    """Move the cut above the headings that would end the part, if their text can then follow them."""
    above = _above_headings(layout, start + 1, cut)
    moved = above < cut and _next_block_fits(layout, pattern, above, cut, above + max_length)
    return above if moved else cut


def _has_only_headings(layout: Layout, start: int, end: int) -> bool:
    return _above_headings(layout, start, end) == start


def _above_headings(layout: Layout, earliest: int, index: int) -> int:
    """Where the headings begin that stand just before `index`, with no text after them."""
    while True:
        section = layout.last_section_from(index - 1)
        if section is None or section.span.start < earliest or layout.lines[section.heading_end : index].strip():
            return index
        index = section.span.start


def _between_characters(text: str, start: int, cut: int) -> int:
    """Step back rather than part a letter from its accent, or a CR from its LF."""
    for index in range(cut, max(start, cut - 8), -1):
        if not unicodedata.category(text[index]).startswith("M") and text[index - 1 : index + 1] != "\r\n":
            return index
    return cut
