"""The columns of a table whose extent is known: between its vertical rules, and where its text leaves white space."""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import replace
from itertools import chain, pairwise

from ..content.drawing import Rule
from ..text.lines import Extent, TextFragment, TextLine, visible_fragments
from ..text.list_markers import is_marker
from ..text.rows import TextRow
from .regions import TableRegion, covers

MIN_COLUMN_GAP = 0.3
_MIN_TIGHT_GAP = 0.42
# White space is no boundary if more lines cross it than this share of the rows that it divides.
_MAX_CROSSING_SHARE = 0.5
# The place of a space within a fragment is only estimated, and may be this far from the rule that is drawn in it.
_MAX_SPACE_OFFSET = 1.2
_SPACES = re.compile(r"(?<=\S) +(?=\S)")


def split_at_rules(line: TextLine, vertical: list[Rule]) -> list[TextLine]:
    """Split cells that are so close that they were taken for one line."""
    cuts = [
        rule.position
        for rule in vertical
        if line.left + 1 < rule.position < line.right - 1 and covers(rule, line.middle)
    ]
    return _split_at(line, cuts) if cuts else [line]


def split_at_gaps(line: TextLine, boundaries: list[float]) -> list[TextLine]:
    """Split a line where a gap that is wider than a space meets a boundary between columns."""
    if bisect_right(boundaries, line.left) == bisect_right(boundaries, line.right):
        return [line]
    cuts = [
        (before.right + after.left) / 2
        for before, after in pairwise(visible_fragments(line.fragments))
        if after.left - before.right > _MIN_TIGHT_GAP * line.size
        and any(before.right - line.size < boundary < after.left + line.size for boundary in boundaries)
    ]
    return _split_at(line, sorted(cuts)) if cuts else [line]


def _split_at(line: TextLine, cuts: list[float]) -> list[TextLine]:
    """The parts of a line between these positions, which are sorted. No word is cut."""
    parts: list[list[TextFragment]] = [[] for _ in range(len(cuts) + 1)]
    for fragment in line.fragments:
        for piece in _split_fragment(fragment, cuts):
            parts[bisect_right(cuts, (piece.left + piece.right) / 2)].append(piece)
    lines = [TextLine(part, line.draw_order) for part in parts if part]
    return [part for part in lines if part.text]


def _split_fragment(fragment: TextFragment, cuts: list[float]) -> list[TextFragment]:
    pieces = []
    for cut in cuts:
        if not fragment.left < cut < fragment.right or not fragment.text:
            continue
        char_width = (fragment.right - fragment.left) / len(fragment.text)
        index = (cut - fragment.left) / char_width
        offsets = [(abs(sum(space.span()) / 2 - index), space.end()) for space in _SPACES.finditer(fragment.text)]
        offset, end = min(offsets, default=(0, 0))
        if end and offset * char_width < _MAX_SPACE_OFFSET * fragment.size:
            pieces.append(replace(fragment, text=fragment.text[:end], right=cut - 1))
            fragment = replace(fragment, text=fragment.text[end:], left=cut + 1)
    return [*pieces, fragment]


def column_boundaries(rows: list[TextRow], region: TableRegion) -> list[float]:
    """The positions between the columns, from the left."""
    inner = region.box.grown(-5)
    drawn = sorted({rule.position for rule in region.vertical if inner.left < rule.position < inner.right})
    strips: list[list[TextRow]] = [[] for _ in range(len(drawn) + 1)]
    for row in rows:
        by_strip: dict[int, TextRow] = {}
        for line in row:
            by_strip.setdefault(bisect_right(drawn, line.centre), []).append(line)
        for index, lines in by_strip.items():
            strips[index].append(lines)
    boundaries = list(drawn)
    for strip in strips:
        divided = [row for row in strip if has_cells(row)]
        # Between drawn rules, a few wide gaps are more likely the spaces of justified text.
        if not drawn or (len(divided) > 2 and len(divided) > 2 / 3 * len(strip)):
            boundaries += _white_space(strip)
    return sorted(boundaries)


def has_cells(row: TextRow) -> bool:
    return len(row) > 2 or (len(row) == 2 and not is_marker(row[0].text))


def _white_space(rows: list[TextRow]) -> list[float]:
    # The rows with most cells come first, so that a heading over several columns cannot merge them.
    columns: list[Extent] = []
    fullest_first = sorted(rows, key=len, reverse=True)
    for line in chain.from_iterable(fullest_first):
        gap = MIN_COLUMN_GAP * line.size
        touched = [(left, right) for left, right in columns if line.left < right + gap and line.right > left - gap]
        if not touched:
            columns.append((line.left, line.right))
        elif len(touched) == 1:
            left, right = touched[0]
            columns[columns.index(touched[0])] = min(left, line.left), max(right, line.right)
    boundaries: list[float] = []
    for (_, before_end), (after_start, after_end) in pairwise(sorted(columns)):
        position = (before_end + after_start) / 2
        start = boundaries[-1] if boundaries else float("-inf")
        crossing = sum(1 for row in rows for line in row if line.left < position < line.right)
        before = [[line for line in row if start < line.right <= position] for row in rows]
        after = [[line for line in row if position <= line.left < after_end] for row in rows]
        divided = sum(1 for left, right in zip(before, after, strict=True) if left and right)
        # A centred heading may miss the text below it. The two are never side by side, and are one column.
        has_own_rows = min(sum(map(bool, before)), sum(map(bool, after))) > 2
        only_bullets = all(is_marker(line.text) and not line.text[0].isalnum() for line in chain.from_iterable(before))
        if (divided or has_own_rows) and crossing <= max(_MAX_CROSSING_SHARE * divided, 1) and not only_bullets:
            boundaries.append(position)
    return boundaries
