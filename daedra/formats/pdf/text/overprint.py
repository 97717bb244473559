"""Bold type and shadows that are made by drawing text again, at a slight offset."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from math import inf

from .lines import TextFragment
from .slicing import character_edges

# In ems. The second applies within a fragment, where the positions of characters are estimates.
_MAX_OFFSET = 0.15
_MAX_ESTIMATED_OFFSET = 0.6
_MIN_CHARS_WITHIN = 2
_MAX_COMPARED = 120
_MAX_CHARS = 500


def without_overprints(fragments: Iterable[TextFragment]) -> list[TextFragment]:
    """Each character once. The copies need not be cut into fragments at the same places."""
    kept = []
    # By the rounded baseline: the fragments on it, and where those on it or a point away end.
    on_baseline: defaultdict[int, list[TextFragment]] = defaultdict(list)
    ends: dict[int, float] = {}
    for fragment in fragments:
        baseline = round(fragment.y)
        end = ends.get(baseline, -inf)
        if fragment.left < end - _MAX_OFFSET * fragment.size:
            for level in (baseline, baseline - 1, baseline + 1):
                for earlier in on_baseline[level][-_MAX_COMPARED:]:
                    if earlier.left < fragment.right and fragment.left < earlier.right:
                        fragment = _new_part(fragment, earlier)
            if not fragment.text:
                continue
        kept.append(fragment)
        on_baseline[baseline].append(fragment)
        if fragment.right > end:
            ends[baseline - 1] = ends[baseline] = ends[baseline + 1] = fragment.right
    return kept


def _new_part(fragment: TextFragment, earlier: TextFragment) -> TextFragment:
    """What is left of `fragment` without the characters at its start that `earlier` has in the same place."""
    text, size = fragment.text, earlier.size
    # Two narrow letters that follow each other are no copies.
    max_offset = min(_MAX_OFFSET * size, (min(fragment.right - fragment.left, earlier.right - earlier.left)) / 2)
    is_level = abs(fragment.y - earlier.y) < _MAX_OFFSET * size and abs(fragment.size - size) < _MAX_OFFSET * size
    if not text.strip() or not is_level:
        return fragment
    if abs(fragment.left - earlier.left) < max_offset:
        starts = [0]
    elif abs(fragment.right - earlier.right) < max_offset:
        starts = [len(earlier.text) - len(text)] if earlier.text.endswith(text) else []
    elif (
        len(earlier.text) <= _MAX_CHARS and len(text) >= _MIN_CHARS_WITHIN and text[:_MIN_CHARS_WITHIN] in earlier.text
    ):
        edges = character_edges(earlier)[:-_MIN_CHARS_WITHIN]
        starts = [index for index, edge in enumerate(edges) if abs(edge - fragment.left) < _MAX_ESTIMATED_OFFSET * size]
    else:
        starts = []
    for start in starts:
        shared = earlier.text[start : start + len(text)]
        if shared and text.startswith(shared):
            earlier.bold |= len(shared) > len(earlier.text) / 2
            return replace(fragment, text=text[len(shared) :], left=min(earlier.right, fragment.right))
    return fragment
