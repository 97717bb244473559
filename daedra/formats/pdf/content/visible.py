"""Text that the page does not show as it is stored: outside its box, or struck out."""

from __future__ import annotations

import re

from ..geometry import Rectangle
from ..text.lines import CELL_GAP, FragmentsByBaseline, TextFragment, visible_fragments
from ..text.slicing import character_edges, sliced
from .drawing import Rule

# A rule strikes text out if it is this far above the baseline, and if this share of it lies on text.
_MIN_STRIKE_HEIGHT = 0.17
_MAX_STRIKE_HEIGHT = 0.45
_MIN_STRUCK_SHARE = 0.7
# These bound the search. The first is in points above the baseline.
_MAX_STRIKE_POINTS = 12
_MAX_RULES = 2000
_MAX_FRAGMENTS_PER_RULE = 300
_WORD_WITH_SPACES = re.compile(r"\s*\S+\s*")


def drop_text_outside(fragments_by_angle: dict[int, list[TextFragment]], corners: list[float]) -> None:
    """Drop what lies wholly outside the page's box, such as the other half of a spread or a printer's marks."""
    box = Rectangle.from_corners(corners)
    if not box.area:
        return
    for angle, fragments in fragments_by_angle.items():
        left, top, right, bottom = box.turned(angle)
        kept: list[TextFragment] = []
        for fragment in fragments:
            is_inside = (
                fragment.right >= left and fragment.left <= right and top <= fragment.y <= bottom + fragment.size
            )
            if is_inside or (kept and _continues_line(kept[-1], fragment)):
                kept.append(fragment)
        fragments[:] = kept


def _continues_line(before: TextFragment, fragment: TextFragment) -> bool:
    """A line that is too long for the page, as code often is, is kept to its end."""
    return abs(fragment.y - before.y) < 1 and abs(fragment.left - before.right) < CELL_GAP * fragment.size


def mark_struck_text(fragments: list[TextFragment], rules: list[Rule]) -> None:
    """Mark the words that a rule passes through. A rule that goes on beyond the text belongs to a chart or a table."""
    if not rules or len(rules) > _MAX_RULES:
        return
    by_baseline = FragmentsByBaseline(visible_fragments(fragments))
    crossing: dict[int, list[Rule]] = {}
    for rule in rules:
        level = by_baseline.between(rule.position, rule.position + _MAX_STRIKE_POINTS, _MAX_FRAGMENTS_PER_RULE)
        crossed = [fragment for fragment in level if _crosses(rule, fragment)]
        covered = sum(min(rule.end, fragment.right) - max(rule.start, fragment.left) for fragment in crossed)
        if covered > _MIN_STRUCK_SHARE * (rule.end - rule.start):
            for fragment in crossed:
                crossing.setdefault(id(fragment), []).append(rule)
    if crossing:
        fragments[:] = [
            part
            for fragment in fragments
            for part in (_split_struck(fragment, crossing[id(fragment)]) if id(fragment) in crossing else [fragment])
        ]


def _crosses(rule: Rule, fragment: TextFragment) -> bool:
    height = (fragment.y - rule.position) / fragment.size
    overlap = min(rule.end, fragment.right) - max(rule.start, fragment.left)
    return _MIN_STRIKE_HEIGHT < height < _MAX_STRIKE_HEIGHT and overlap > 1


def _split_struck(fragment: TextFragment, rules: list[Rule]) -> list[TextFragment]:
    """The positions of words within a fragment are estimated, so a word is struck if its middle is."""
    edges = character_edges(fragment)
    words = [sliced(fragment, edges, *word.span()) for word in _WORD_WITH_SPACES.finditer(fragment.text)]
    for word in words:
        word.struck = any(rule.start < (word.left + word.right) / 2 < rule.end for rule in rules)
    return words
