"""Roots: the text below the bar is put in brackets, as `√(x + 1)`."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import replace
from itertools import pairwise

from ...text.lines import TextFragment
from ...text.slicing import character_edges, sliced
from ..drawing import Drawing, Rule
from .parts import MAX_PART_FRAGMENTS, MAX_PARTS, as_term, is_on_one_line, main_fragment, spread

# In ems: how far the bar may start from the end of the sign, and be above or below the sign's baseline.
_MAX_GAP = 0.2
_MAX_BAR_RISE = 1.6
_MAX_BAR_DROP = 0.2


def join_roots(fragments: list[TextFragment], drawing: Drawing) -> None:
    signs = [index for index, each in enumerate(fragments) if each.text == "√"][:MAX_PARTS]
    for index in reversed(signs):
        sign = fragments[index]
        bar = next((rule for rule in drawing.horizontal if _is_bar_of(sign, rule)), None)
        if not bar:
            continue
        radicand, rest = _below(bar, fragments[index + 1 : index + MAX_PART_FRAGMENTS])
        if radicand and is_on_one_line(radicand):
            line = main_fragment(radicand)
            pieces = spread([replace(line, text="√"), *as_term(radicand, line)], sign.left, bar.end)
            fragments[index : index + 1 + len(radicand)] = pieces + rest
            drawing.horizontal.remove(bar)


def _is_bar_of(sign: TextFragment, rule: Rule) -> bool:
    starts_at_sign = abs(rule.start - sign.right) < _MAX_GAP * sign.size
    return starts_at_sign and -_MAX_BAR_DROP < (sign.y - rule.position) / sign.size < _MAX_BAR_RISE


def _below(bar: Rule, following: list[TextFragment]) -> tuple[list[TextFragment], list[TextFragment]]:
    """The fragments below the bar, and the rest of the last one if that goes on beyond the bar."""
    below: list[TextFragment] = []
    for each in following:
        if not (bar.start - 1 < each.left < bar.end - 1 and each.y > bar.position):
            break
        if each.right > bar.end + 1:
            edges = character_edges(each)
            cut = max(bisect_left([(left + right) / 2 for left, right in pairwise(edges)], bar.end), 1)
            edges[cut] = bar.end
            return [*below, sliced(each, edges, 0, cut)], [sliced(each, edges, cut, len(each.text))]
        below.append(each)
    return below, []
