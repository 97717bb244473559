"""Characters that are drawn as shapes: TeX's underscores, and the bullets of a browser's lists."""

from __future__ import annotations

from dataclasses import replace
from operator import attrgetter

from ..geometry import Rectangle
from ..text.lines import FragmentsByBaseline, TextFragment, visible_fragments

# A page with more marks than this is a plot. The limits bound the search.
_MAX_MARKS = 400
_MAX_FRAGMENTS_PER_MARK = 200
# In points: how far the baseline of a mark's text may be above and below the mark's lower edge.
_MAX_BASELINE_RISE = 2
_MAX_BASELINE_DROP = 8

_MIN_UNDERSCORE_WIDTH = 0.25
_MAX_UNDERSCORE_WIDTH = 0.45
_MAX_UNDERSCORE_THICKNESS = 0.08
_MAX_UNDERSCORE_GAP = 0.2
_MIN_BULLET_SIZE = 0.2
_MAX_BULLET_SIZE = 0.45
_MIN_BULLET_GAP = 0.3
_MAX_BULLET_GAP = 1.3
# Of the bullet's middle, above the baseline.
_MIN_BULLET_HEIGHT = 0.15
_MAX_BULLET_HEIGHT = 0.5
_CLEAR_SPACE_BEFORE_BULLET = 1.5


def add_drawn_characters(fragments: list[TextFragment], marks: list[Rectangle]) -> None:
    if not marks or len(marks) > _MAX_MARKS:
        return
    by_baseline = FragmentsByBaseline(visible_fragments(fragments))
    bullets: dict[int, TextFragment] = {}
    # From the left, so that an underscore can follow another.
    for mark in sorted(marks):
        top, bottom = mark.bottom - _MAX_BASELINE_RISE, mark.bottom + _MAX_BASELINE_DROP
        level = by_baseline.between(top, bottom, _MAX_FRAGMENTS_PER_MARK)
        if mark.height < mark.width / 2:
            _add_underscore(mark, level)
        elif item := _item_after(mark, level):
            right = item.left - _MIN_BULLET_GAP * item.size
            bullets[id(item)] = replace(item, text="•", left=mark.left, right=right, url=None, monospaced=False)
    if bullets:
        fragments[:] = [part for each in fragments for part in (bullets.get(id(each)), each) if part]


def _add_underscore(mark: Rectangle, level: list[TextFragment]) -> None:
    on_line = [
        fragment
        for fragment in level
        if _MIN_UNDERSCORE_WIDTH < mark.width / fragment.size < _MAX_UNDERSCORE_WIDTH
        and max(mark.height, abs(mark.bottom - fragment.y)) < _MAX_UNDERSCORE_THICKNESS * fragment.size
    ]
    middle = (mark.left + mark.right) / 2
    # Below a letter, it is an underline or an accent.
    if any(fragment.left < middle < fragment.right for fragment in on_line):
        return
    before = next((each for each in on_line if abs(mark.left - each.right) < _MAX_UNDERSCORE_GAP * each.size), None)
    after = next((each for each in on_line if abs(each.left - mark.right) < _MAX_UNDERSCORE_GAP * each.size), None)
    if before:
        before.text += "_"
        before.right = after.left if after else mark.right
    elif after:
        after.text = "_" + after.text
        after.left = mark.left


def _item_after(mark: Rectangle, level: list[TextFragment]) -> TextFragment | None:
    """The start of the line that has this mark as its bullet."""
    item = min((fragment for fragment in level if fragment.left > mark.right), key=attrgetter("left"), default=None)
    if item is None or abs(mark.width - mark.height) > mark.width / 4:
        return None
    clear_from = mark.left - _CLEAR_SPACE_BEFORE_BULLET * item.size
    is_bullet = (
        _MIN_BULLET_SIZE < mark.width / item.size < _MAX_BULLET_SIZE
        and _MIN_BULLET_GAP < (item.left - mark.right) / item.size < _MAX_BULLET_GAP
        and _MIN_BULLET_HEIGHT < (item.y - (mark.top + mark.bottom) / 2) / item.size < _MAX_BULLET_HEIGHT
        and not any(fragment.left < mark.right and fragment.right > clear_from for fragment in level)
    )
    return item if is_bullet else None
