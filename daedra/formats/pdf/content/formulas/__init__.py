"""Formulas: what is set above and below the line is put on it, as in `∑_(i=1)^n (a + b)/2` and `(1, 2; 3, 4)`.

Programs draw the parts of a formula one after the other, so the drawing order shows what belongs together.
"""

from __future__ import annotations

from itertools import pairwise

from ...text.lines import SCRIPT_SIZE_RATIO, TextFragment, visible_fragments
from ..drawing import Drawing
from .brackets import join_bracket_pieces, join_matrices, split_bracket_runs
from .fractions import join_fractions
from .limits import join_limits
from .parts import TALL_SIGNS
from .roots import join_roots

_MAX_NESTING = 4
_OPERATORS = frozenset("=+−×≤≥≈")
# In ems.
_MIN_BASELINE_STEP = 0.3
_MAX_BASELINE_STEP = 2.5
_MAX_GAP = 0.7


def join_formulas(fragments: list[TextFragment], drawing: Drawing) -> bool:
    """Returns whether all could be put on their lines. The bars of fractions and roots are taken out of `drawing`."""
    join_bracket_pieces(fragments)
    split_bracket_runs(fragments)
    # Each round joins the innermost parts that are left.
    for _ in range(_MAX_NESTING):
        rule_count = len(drawing.horizontal)
        join_roots(fragments, drawing)
        fractions_are_whole = join_fractions(fragments, drawing)
        join_matrices(fragments)
        if len(drawing.horizontal) == rule_count:
            break
    join_limits(fragments)
    # Brackets may stand around a sum.
    join_matrices(fragments)
    return fractions_are_whole and not _has_stacked_part(fragments)


def _has_stacked_part(fragments: list[TextFragment]) -> bool:
    """Whether a formula goes on above or below its line, next to an operator or a tall sign."""
    for before, after in pairwise(visible_fragments(fragments)):
        size = max(before.size, after.size)
        if (
            _MIN_BASELINE_STEP * size < abs(after.y - before.y) < _MAX_BASELINE_STEP * size
            and -_MAX_GAP / 4 < (after.left - before.right) / size < _MAX_GAP
            and min(before.size, after.size) >= SCRIPT_SIZE_RATIO * size
            and not (before.monospaced or after.monospaced)
        ):
            left, right = before.text.strip(), after.text.strip()
            if left[-1] in _OPERATORS or right[0] in _OPERATORS or left in TALL_SIGNS or right in TALL_SIGNS:
                return True
    return False
