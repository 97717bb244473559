"""Fractions: text above and below a bar is put on the line that the bar belongs to, as `(a + b)/2`."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import pairwise
from operator import attrgetter

from ..text.lines import FragmentsByBaseline, TextFragment, visible_fragments
from ..text.spacing import WORD_GAP
from .drawing import Drawing, Rule

# These bound the search. The first is in points above and below the bar.
_REACH = 20
_MAX_RULES = 300
_MAX_FRAGMENTS_PER_RULE = 300
# In ems. The bar is as high above the baseline of its line as a minus is. An underline or a table's rule is not.
_MIN_BAR_HEIGHT = 0.2
_MAX_BAR_HEIGHT = 0.36
_MAX_NEIGHBOUR_GAP = 0.7
_MAX_OVERHANG = 0.2
_MAX_NUMERATOR_RISE = 0.95
_MAX_DENOMINATOR_DROP = 1.25
_FACTOR = re.compile(r"[\w(]")
_SINGLE_TERM = re.compile(r"[\d.,]+|[∂d]?[^\W\d_]")


def join_fractions(fragments: list[TextFragment], drawing: Drawing) -> bool:
    """Returns whether all could be joined. The bars of those that were are taken out of `drawing`."""
    if not drawing.horizontal or len(drawing.horizontal) > _MAX_RULES:
        return True
    by_baseline = FragmentsByBaseline(visible_fragments(fragments))
    # By the id of each fragment that is used. The start of the numerator stands for the whole fraction.
    replacements: dict[int, list[TextFragment]] = {}
    bars = []
    all_joined = True
    for bar in drawing.horizontal:
        level = by_baseline.between(bar.position, bar.position + _MAX_BAR_HEIGHT * _REACH, _MAX_FRAGMENTS_PER_RULE)
        beside = [each for each in level if _is_on_line_of(bar, each)]
        if not beside:
            continue
        line = max(beside, key=attrgetter("size"))
        near = by_baseline.between(bar.position - _REACH, bar.position + _REACH, _MAX_FRAGMENTS_PER_RULE)
        over = [each for each in near if each.left < bar.end and bar.start < each.right]
        numerator = _part(bar, [each for each in over if 0 < bar.position - each.y < _MAX_NUMERATOR_RISE * line.size])
        denominator = _part(
            bar, [each for each in over if 0 < each.y - bar.position < _MAX_DENOMINATOR_DROP * line.size]
        )
        used = numerator + denominator
        if not (numerator and denominator):
            continue
        width = max(each.right for each in used) - min(each.left for each in used)
        if bar.end - bar.start - width > 2 * _MAX_OVERHANG * line.size:
            continue
        if (
            any(id(each) in replacements for each in used)
            or _has_inner_rule(bar, drawing.horizontal, line.size)
            or _is_stacked(numerator)
            or _is_stacked(denominator)
        ):
            all_joined = False
            continue
        pieces = [*_on_line(numerator, line), replace(line, text="/"), *_on_line(denominator, line)]
        if any(0 <= each.left - bar.end < _MAX_OVERHANG * line.size and _FACTOR.match(each.text) for each in beside):
            pieces = [replace(line, text="("), *pieces, replace(line, text=")")]
        pieces[0].text = " " + pieces[0].text
        step = (bar.end - bar.start) / len(pieces)
        for index, piece in enumerate(pieces):
            piece.left, piece.right = bar.start + index * step, bar.start + (index + 1) * step
        replacements.update({id(each): [] for each in used})
        replacements[id(numerator[0])] = pieces
        bars.append(bar)
    if bars:
        fragments[:] = [piece for each in fragments for piece in replacements.get(id(each), [each])]
        drawing.horizontal = [rule for rule in drawing.horizontal if rule not in bars]
    return all_joined


def _has_inner_rule(bar: Rule, rules: list[Rule], size: float) -> bool:
    """That of a root, or of a fraction within the fraction."""
    return any(
        0 < abs(rule.position - bar.position) < _MAX_DENOMINATOR_DROP * size
        and bar.start - 1 < rule.start
        and rule.end < bar.end + 1
        and rule.end - rule.start < bar.end - bar.start - 1
        for rule in rules
    )


def _is_stacked(part: list[TextFragment]) -> bool:
    return any(after.left < before.right - _MAX_OVERHANG * before.size for before, after in pairwise(part))


def _is_on_line_of(bar: Rule, fragment: TextFragment) -> bool:
    if not _MIN_BAR_HEIGHT < (fragment.y - bar.position) / fragment.size < _MAX_BAR_HEIGHT:
        return False
    return 0 <= max(bar.start - fragment.right, fragment.left - bar.end) < _MAX_NEIGHBOUR_GAP * fragment.size


def _part(bar: Rule, fragments: list[TextFragment]) -> list[TextFragment]:
    """A numerator or a denominator from the left. It is centred on the bar."""
    part = [each for each in fragments if bar.start - 1 < each.left and each.right < bar.end + 1]
    if not part:
        return []
    part.sort(key=attrgetter("left"))
    size = max(each.size for each in part)
    is_centred = abs(part[0].left - bar.start - (bar.end - max(each.right for each in part))) < _MAX_OVERHANG * size
    return part if is_centred else []


def _on_line(part: list[TextFragment], line: TextFragment) -> list[TextFragment]:
    """Copies in the size and on the baseline of `line`, with their exponents, and in brackets if they need any."""
    main = max(part, key=lambda each: (each.size, each.y))
    scale = line.size / main.size
    pieces = [replace(each, y=line.y + scale * (each.y - main.y), size=scale * each.size) for each in part]
    for before, piece in pairwise(pieces):
        if piece.left - before.right > WORD_GAP * main.size:
            piece.text = " " + piece.text
    if _SINGLE_TERM.fullmatch("".join(piece.text for piece in pieces)):
        return pieces
    return [replace(line, text="("), *pieces, replace(line, text=")")]
