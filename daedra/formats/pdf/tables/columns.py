"""The columns of a table whose extent is known: between its vertical rules, and where its text leaves white space.

Each gap between two texts of a row asks for a boundary within it. Boundaries are placed one by one, each where it
settles the most gaps and cuts through the least text.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import Enum, auto
from itertools import accumulate, chain, islice, pairwise
from typing import NamedTuple

from ..content.drawing import Rule
from ..text.lines import TextFragment, TextLine, visible_fragments
from ..text.list_markers import is_marker
from ..text.rows import TextRow
from ..text.slicing import character_edges, sliced
from .numbers import NUMBER
from .regions import TableRegion, covers

MAX_COLUMNS = 60
MIN_COLUMN_GAP = 0.3
_MIN_TIGHT_GAP = 0.42
# White space is no boundary if more lines cross it than this share of the gaps that it settles.
_MAX_CROSSING_SHARE = 0.5
# A heading may stand over several columns, so it only moves a boundary aside where there is room.
_HEADING_WEIGHT = 0.01
# Narrow gaps, and gaps between two drawn rules, make a column only in this many rows.
_MIN_ROWS = 3
# The place of a space within a fragment is only estimated, and may be this far from the rule that is drawn in it.
_MAX_SPACE_OFFSET = 1.2
_SPACES = re.compile(r"(?<=\S) +(?=\S)")
# A space before three digits may group the thousands of one number.
_SPACE_BETWEEN_NUMBERS = re.compile(r"(?<=[\d%)*]) +(?=[-−$€£.]?\d)")
_THOUSANDS = re.compile(r"(?<![\d.,])\d{1,3} \d{3}(?!\d)")


class _Width(Enum):
    #: The space between two numbers. It parts them only at a boundary that other rows show.
    SPACE = auto()
    #: Wider than a space, but within one line.
    TIGHT = auto()
    WIDE = auto()


class _Gap(NamedTuple):
    left: float
    right: float
    width: _Width


class _Ink(NamedTuple):
    left: float
    right: float
    weight: float


def has_cells(row: TextRow) -> bool:
    return len(row) > 2 or (len(row) == 2 and not is_marker(row[0].text))


def column_of(line: TextLine, boundaries: list[float]) -> int:
    return bisect_right(boundaries, line.centre)


def columns_of(line: TextLine, boundaries: list[float]) -> range:
    """A line must reach half an em past a boundary, on both sides, to span it."""
    first = bisect_right(boundaries, line.left)
    if first == len(boundaries) or line.right <= boundaries[first]:
        return range(first, first + 1)
    overhang = min(line.size, line.width) / 2
    first = bisect_right(boundaries, line.left + overhang)
    return range(first, max(first, bisect_left(boundaries, line.right - overhang)) + 1)


def column_boundaries(head: list[TextRow], body: list[TextRow], region: TableRegion) -> list[float]:
    """The positions between the columns, from the left."""
    inner = region.box.grown(-5)
    drawn = sorted({rule.position for rule in region.vertical if inner.left < rule.position < inner.right})
    gaps: list[_Gap] = []
    ink: list[_Ink] = []
    for index, row in enumerate(head + body):
        weight = _HEADING_WEIGHT if index < len(head) else 1
        gaps += [_Gap(one.right, other.left, _Width.WIDE) for one, other in pairwise(row) if not _is_bullet(one.text)]
        for line in row:
            if not (within := _gaps_within(line)):
                ink.append(_Ink(line.left, line.right, weight))
                continue
            gaps += within
            edges = [line.left, *chain.from_iterable(gap[:2] for gap in within), line.right]
            ink += [_Ink(left, right, weight) for left, right in zip(edges[::2], edges[1::2], strict=True)]
    boundaries = list(drawn)
    min_tight_gaps = max(_MIN_ROWS, sum(map(has_cells, body)) / 2)
    for left, right in pairwise([float("-inf"), *drawn, float("inf")]):
        strip_gaps = [gap for gap in gaps if left < gap.left < gap.right < right]
        if not strip_gaps:
            continue
        row_count = sum(1 for row in body if any(left < line.centre < right for line in row))
        # Between drawn rules, a few wide gaps are more likely the spaces of justified text.
        min_gaps = max(_MIN_ROWS, 2 / 3 * row_count) if drawn else 1
        strip_ink = [each for each in ink if left < each.right and each.left < right]
        boundaries += islice(_white_space(strip_gaps, strip_ink, min_gaps, min_tight_gaps), MAX_COLUMNS)
    return sorted(boundaries)


def _white_space(gaps: list[_Gap], ink: list[_Ink], min_gaps: float, min_tight_gaps: float) -> Iterator[float]:
    """Each boundary leaves two strips, which are then searched on their own."""
    strips = [(gaps, ink)]
    while strips:
        gaps, ink = strips.pop()
        position = _best_boundary(gaps, ink, min_gaps, min_tight_gaps) if gaps else None
        if position is None:
            continue
        yield position
        # A line that crosses one boundary is a merged cell, and says nothing against another.
        headings = [each for each in ink if each.left < position < each.right and each.weight < 1]
        before, after = (
            [each for each in ink if each.right <= position],
            [each for each in ink if each.left >= position],
        )
        strips.append(([gap for gap in gaps if gap.right <= position], before + headings))
        strips.append(([gap for gap in gaps if gap.left >= position], after + headings))


def _best_boundary(gaps: list[_Gap], ink: list[_Ink], min_gaps: float, min_tight_gaps: float) -> float | None:
    edges = sorted({edge for each in chain(gaps, ink) for edge in each[:2]})
    weights = [
        _coverage(edges, [(gap.left, gap.right, 1) for gap in gaps if gap.width is width])
        for width in (_Width.WIDE, _Width.TIGHT, _Width.SPACE)
    ]
    candidates = []
    for (left, right), crossing, wide, tight, spaces in zip(
        pairwise(edges), _coverage(edges, ink), *weights, strict=False
    ):
        if not wide and tight < min_tight_gaps:
            continue
        settled, crossed = wide + tight + spaces, int(crossing + _HEADING_WEIGHT)
        if settled >= min_gaps and crossed <= (max(_MAX_CROSSING_SHARE * settled, settled > 1) if wide else 0):
            candidates.append((round(settled - crossing / _MAX_CROSSING_SHARE, 3), right - left, (left + right) / 2))
    return max(candidates)[-1] if candidates else None


def _coverage(edges: list[float], stretches: Iterable[tuple[float, float, float]]) -> list[float]:
    """From each edge to the next, the total weight of the stretches that cover it."""
    changes = dict.fromkeys(edges, 0.0)
    for left, right, weight in stretches:
        changes[left] += weight
        changes[right] -= weight
    return list(accumulate(changes.values()))


def _is_bullet(text: str) -> bool:
    """A dash is none here, as it often stands for a missing value."""
    return not text[0].isalnum() and text[0] not in "-–(*" and is_marker(text)


def _gaps_within(line: TextLine) -> list[_Gap]:
    """Where the line may hold the end of one cell and the start of the next."""
    if " " not in line.text:
        return []
    fragments = visible_fragments(line.fragments)
    are_numbers = all(map(NUMBER.fullmatch, line.text.split())) and not _THOUSANDS.search(line.text)
    if are_numbers:
        fragments = [word for fragment in fragments for word in cut_out(fragment, _SPACE_BETWEEN_NUMBERS)]
    gaps = []
    for before, after in pairwise(fragments):
        width = (after.left - before.right) / line.size
        # A monospaced space is as wide as a tight gap.
        is_space = before.monospaced and after.monospaced and not NUMBER.fullmatch(after.text.strip())
        if width > _MIN_TIGHT_GAP and not is_space and not (before is fragments[0] and is_marker(before.text.strip())):
            gaps.append(_Gap(before.right, after.left, _Width.TIGHT))
        elif are_numbers and width > MIN_COLUMN_GAP / 2:
            gaps.append(_Gap(before.right, after.left, _Width.SPACE))
    return gaps


def cut_out(fragment: TextFragment, pattern: re.Pattern[str]) -> list[TextFragment]:
    """The pieces of the fragment between the matches."""
    cuts = [edge for match in pattern.finditer(fragment.text) for edge in match.span()]
    if not cuts:
        return [fragment]
    edges, ends = character_edges(fragment), [0, *cuts, len(fragment.text)]
    return [
        sliced(fragment, edges, start, end) for start, end in zip(ends[::2], ends[1::2], strict=True) if start < end
    ]


def split_at_rules(line: TextLine, vertical: list[Rule]) -> list[TextLine]:
    """Split cells that are so close that they were taken for one line."""
    left, right = line.left + 1, line.right - 1
    cuts = [rule.position for rule in vertical if left < rule.position < right and covers(rule, line.middle)]
    return _split_at(line, cuts) if cuts else [line]


def split_at_gaps(line: TextLine, boundaries: list[float]) -> list[TextLine]:
    """Split a line where one of its gaps meets a boundary between columns."""
    if bisect_right(boundaries, line.left) == bisect_right(boundaries, line.right):
        return [line]
    cuts = [
        (gap.left + gap.right) / 2
        for gap in _gaps_within(line)
        if bisect_right(boundaries, gap.left - line.size) < bisect_right(boundaries, gap.right + line.size)
    ]
    return _split_at(line, sorted(cuts)) if cuts else [line]


def split_at_every_gap(line: TextLine) -> list[TextLine]:
    cuts = sorted((gap.left + gap.right) / 2 for gap in _gaps_within(line))
    return _split_at(line, cuts) if cuts else [line]


def as_drawn(line: TextLine) -> list[TextLine]:
    """The wrapped lines of two cells may be so close that they were joined, though other text was drawn in between."""
    parts = line.joined_from
    are_apart = parts and all(
        abs(after.draw_order - before.draw_order) > 1 and after.left - before.right > MIN_COLUMN_GAP * line.size
        for before, after in pairwise(parts)
    )
    return list(parts) if are_apart else [line]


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
