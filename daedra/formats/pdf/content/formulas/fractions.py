"""Fractions: text above and below a bar is put on the line that the bar belongs to, as `(a + b)/2`."""

from __future__ import annotations

import re
from dataclasses import replace
from operator import attrgetter

from ...text.characters import LONG_WORD
from ...text.lines import FragmentsByBaseline, TextFragment, visible_fragments
from ..drawing import Drawing, Rule
from .parts import MAX_PART_FRAGMENTS, MAX_PARTS, TALL_SIGNS, as_term, is_on_one_line, main_fragment, spread

# In points: how far above and below a bar its text is looked for.
_REACH = 20
# In ems. The bar is as high above the baseline of its line as a minus is. An underline or a table's rule is not.
_MIN_BAR_HEIGHT = 0.2
_MAX_BAR_HEIGHT = 0.36
_MAX_NEIGHBOUR_GAP = 0.7
_MAX_OVERHANG = 0.2
_MAX_NUMERATOR_RISE = 0.95
_MAX_DENOMINATOR_DROP = 1.25
_AXIS_HEIGHT = 0.25
_MIN_LONE_NUMERATOR_RISE = 0.3
_FACTOR = re.compile(r"[\w(√]")


def join_fractions(fragments: list[TextFragment], drawing: Drawing) -> bool:
    """Returns whether all could be joined. The bars of those that were are taken out of `drawing`."""
    if not drawing.horizontal or len(drawing.horizontal) > MAX_PARTS:
        return True
    by_baseline = FragmentsByBaseline(visible_fragments(fragments))
    # By the id of each fragment that is used. The start of the numerator stands for the whole fraction.
    replacements: dict[int, list[TextFragment]] = {}
    bars = []
    all_joined = True
    for bar in drawing.horizontal:
        near = by_baseline.between(bar.position - _REACH, bar.position + _REACH, MAX_PART_FRAGMENTS)
        inside = [each for each in near if bar.start - 1 < each.left and each.right < bar.end + 1]
        if len(inside) < 2 or not _fills(bar, inside):
            continue
        beside = [each for each in near if _is_beside(bar, each)]
        line = _line_of(bar, beside)
        size = (line or main_fragment(inside)).size
        numerator = _part(bar, [each for each in inside if 0 < bar.position - each.y < _MAX_NUMERATOR_RISE * size])
        denominator = _part(bar, [each for each in inside if 0 < each.y - bar.position < _MAX_DENOMINATOR_DROP * size])
        used = numerator + denominator
        if not (numerator and denominator and _fills(bar, used)):
            continue
        if not line:
            all_joined &= not _is_lone_fraction(bar, numerator, denominator)
            continue
        if (
            any(id(each) in replacements for each in used)
            or _has_inner_rule(bar, drawing.horizontal, size)
            or not (is_on_one_line(numerator) and is_on_one_line(denominator))
        ):
            all_joined = False
            continue
        pieces = [*as_term(numerator, line), replace(line, text="/"), *as_term(denominator, line)]
        if any(0 <= each.left - bar.end < _MAX_OVERHANG * size and _FACTOR.match(each.text) for each in beside):
            pieces = [replace(line, text="("), *pieces, replace(line, text=")")]
        if not any(each.text in "([{" and each.left < bar.start for each in beside):
            pieces[0].text = " " + pieces[0].text
        replacements.update({id(each): [] for each in used})
        replacements[id(numerator[0])] = spread(pieces, bar.start, bar.end)
        bars.append(bar)
    if bars:
        fragments[:] = [piece for each in fragments for piece in replacements.get(id(each), [each])]
        drawing.horizontal = [rule for rule in drawing.horizontal if rule not in bars]
    return all_joined


def _fills(bar: Rule, fragments: list[TextFragment]) -> bool:
    width = max([each.right for each in fragments]) - min([each.left for each in fragments])
    return bar.end - bar.start - width <= 2 * _MAX_OVERHANG * max([each.size for each in fragments])


def _is_lone_fraction(bar: Rule, numerator: list[TextFragment], denominator: list[TextFragment]) -> bool:
    """With nothing beside it, it might also be a table's head or a sum, so it is only reported."""
    text = " ".join(each.text for each in numerator + denominator)
    above = main_fragment(numerator)
    is_underlined = bar.position - above.y < _MIN_LONE_NUMERATOR_RISE * above.size
    has_variable = any(each.text.isalpha() and len(each.text) == 1 for each in numerator + denominator)
    return has_variable and not is_underlined and not LONG_WORD.search(text)


def _has_inner_rule(bar: Rule, rules: list[Rule], size: float) -> bool:
    """That of a root, or of a fraction within the fraction."""
    return any(
        0 < abs(rule.position - bar.position) < _MAX_DENOMINATOR_DROP * size
        and bar.start - 1 < rule.start
        and rule.end < bar.end + 1
        and rule.end - rule.start < bar.end - bar.start - 1
        for rule in rules
    )


def _is_beside(bar: Rule, fragment: TextFragment) -> bool:
    if not -1 < max(bar.start - fragment.right, fragment.left - bar.end) < _MAX_NEIGHBOUR_GAP * fragment.size:
        return False
    return _is_on_line_of(bar, fragment) or (fragment.text in TALL_SIGNS and fragment.y < bar.position)


def _is_on_line_of(bar: Rule, fragment: TextFragment) -> bool:
    return _MIN_BAR_HEIGHT < (fragment.y - bar.position) / fragment.size < _MAX_BAR_HEIGHT


def _line_of(bar: Rule, beside: list[TextFragment]) -> TextFragment | None:
    """A fragment with the size and the baseline of the line that the bar belongs to."""
    line = max(beside, key=lambda each: (_is_on_line_of(bar, each), each.size), default=None)
    if line and not _is_on_line_of(bar, line):
        return replace(line, y=bar.position + _AXIS_HEIGHT * line.size)
    return line


def _part(bar: Rule, fragments: list[TextFragment]) -> list[TextFragment]:
    """A numerator or a denominator from the left. It is centred on the bar."""
    if not fragments:
        return []
    part = sorted(fragments, key=attrgetter("left"))
    size = max(each.size for each in part)
    is_centred = abs(part[0].left - bar.start - (bar.end - max(each.right for each in part))) < _MAX_OVERHANG * size
    return part if is_centred else []
