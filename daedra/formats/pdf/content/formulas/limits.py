"""The limits of a sum, an integral or `lim`, which become its subscript and its superscript."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise, takewhile

from ...text.lines import SCRIPT_SIZE_RATIO, TextFragment, visible_fragments
from .parts import LARGE_OPERATORS, MAX_PARTS, TALL_SIGNS, on_line, spread

_OPERATORS = LARGE_OPERATORS | {"lim", "lim sup", "lim inf", "max", "min", "sup", "inf", "arg max", "arg min"}
_INTEGRALS = "∫∬∭∮"
_MAX_LIMIT_FRAGMENTS = 40
# In ems. The upper limit of an integral stands further off, because the sign is slanted.
_MAX_GAP = 0.12
_MAX_GAP_AFTER_INTEGRAL = 0.6
_MAX_GAP_IN_LIMIT = 0.35
_MAX_LINE_DROP = 1.6
_MAX_LIMIT_DISTANCE = 2.2
# A limit that is drawn before its operator is further from the line than the scripts of the term before.
_MIN_LIMIT_DISTANCE = 0.55
_SCRIPT_SHIFT = 0.3
_SCRIPT_SIZE = 0.7


def join_limits(fragments: list[TextFragment]) -> None:
    operators = [index for index, each in enumerate(fragments) if each.text in _OPERATORS][:MAX_PARTS]
    growth = 0
    for index in operators:
        count = len(fragments)
        _join(fragments, index + growth)
        growth += len(fragments) - count


def _join(fragments: list[TextFragment], index: int) -> None:
    operator = fragments[index]
    preceding = fragments[max(index - _MAX_LIMIT_FRAGMENTS, 0) : index][::-1]
    following = fragments[index + 1 : index + _MAX_LIMIT_FRAGMENTS]
    line = _line_of(operator, following) or _line_of(operator, preceding) or operator

    def is_limit(each: TextFragment, min_distance: float = 0) -> bool:
        is_near = min_distance <= abs(each.y - line.y) / line.size < _MAX_LIMIT_DISTANCE
        return is_near and each.size < SCRIPT_SIZE_RATIO * operator.size and each.text not in _OPERATORS

    before = list(takewhile(lambda each: is_limit(each, _MIN_LIMIT_DISTANCE), preceding))[::-1]
    if not any(each.left < operator.right and operator.left < each.right for each in before):
        before = []
    after = _adjoining(operator, list(takewhile(is_limit, following)), line)
    limits = visible_fragments(before + after)
    if not limits:
        operator.y = line.y
        return
    pieces = [replace(line, text=" " + operator.text)]
    pieces += _as_script([each for each in limits if each.y > line.y], line, _SCRIPT_SHIFT)
    pieces += _as_script([each for each in limits if each.y <= line.y], line, -_SCRIPT_SHIFT)
    pieces.append(replace(line, text=" "))
    left, right = min(each.left for each in [operator, *limits]), max(each.right for each in [operator, *limits])
    fragments[index - len(before) : index + 1 + len(after)] = spread(pieces, left, right)


def _line_of(operator: TextFragment, others: list[TextFragment]) -> TextFragment | None:
    """The nearest ordinary text, if it can be on the line that a large operator hangs down to."""
    if operator.text not in LARGE_OPERATORS:
        return operator
    ordinary = (each for each in visible_fragments(others) if each.size >= SCRIPT_SIZE_RATIO * operator.size)
    nearest = next((each for each in ordinary if each.text not in TALL_SIGNS), None)
    if nearest and -_MAX_GAP < (nearest.y - operator.y) / operator.size < _MAX_LINE_DROP:
        return replace(operator, y=nearest.y)
    return None


def _adjoining(operator: TextFragment, small: list[TextFragment], line: TextFragment) -> list[TextFragment]:
    """The first of the fragments, up to one that stands apart, as the upper limit of the next operator does."""
    gap = _MAX_GAP_AFTER_INTEGRAL if operator.text in _INTEGRALS else _MAX_GAP
    # How far the lower and the upper limit may go on.
    reach = dict.fromkeys((False, True), operator.right + gap * line.size)
    for count, each in enumerate(small):
        is_upper = each.y <= line.y
        if each.left > reach[is_upper]:
            return small[:count]
        reach[is_upper] = max(reach[is_upper], each.right + _MAX_GAP_IN_LIMIT * line.size)
    return small


def _as_script(limit: list[TextFragment], line: TextFragment, shift: float) -> list[TextFragment]:
    """One fragment, since a script has no scripts of its own in plain text."""
    if not limit:
        return []
    texts = [piece.text for piece in on_line(limit, line)]
    for index, (before, after) in enumerate(pairwise(limit), 1):
        if after.y - before.y > _MIN_LIMIT_DISTANCE * before.size and after.left < before.left + before.size / 2:
            texts[index] = ", " + texts[index]
        elif after.size < SCRIPT_SIZE_RATIO * before.size:
            texts[index] = ("^" if after.y < before.y else "_") + texts[index]
    # Markdown's writer takes a lone sign for the mark of a footnote, and does not show that it is raised.
    if texts == ["∞"] and shift < 0:
        return [replace(line, text="^∞")]
    return [replace(line, text="".join(texts), y=line.y + shift * line.size, size=_SCRIPT_SIZE * line.size)]
