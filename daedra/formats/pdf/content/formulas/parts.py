"""Moving the parts of a formula onto its line."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import pairwise

from ...text.lines import SCRIPT_SIZE_RATIO, TextFragment
from ...text.spacing import WORD_GAP

LARGE_OPERATORS = frozenset("∑∏∐⋃⋂⋀⋁⨁⨂∫∬∭∮")
OPENING_BRACKETS = frozenset("([{⟨⌊⌈|‖")
CLOSING_BRACKETS = frozenset(")]}⟩⌋⌉|‖")
#: These grow with the formula. TeX puts their baseline at their top, so it is not that of their line.
TALL_SIGNS = LARGE_OPERATORS | OPENING_BRACKETS | CLOSING_BRACKETS | {"√"}
#: These bound the search: how many parts of one kind a page may have, and how many fragments such a part.
MAX_PARTS = 300
MAX_PART_FRAGMENTS = 300

# In ems. Rows are further apart than the first, and a script is nearer to its baseline.
_MIN_ROW_SPACING = 0.75
_SINGLE_TERM = re.compile(r"√?(?:[\d.,]+|[∂d]?[^\W\d_])")


def main_fragment(part: list[TextFragment]) -> TextFragment:
    """One that has the size and the baseline of the part."""
    return max(part, key=lambda each: (each.text.strip() not in TALL_SIGNS, each.size, each.y))


def rows_of(part: list[TextFragment]) -> list[list[TextFragment]]:
    """The fragments from the left, for each baseline from the top. Scripts go with the nearest baseline."""
    size = main_fragment(part).size
    baselines: list[float] = []
    for y in sorted(each.y for each in part if each.size >= SCRIPT_SIZE_RATIO * size):
        if not baselines or y - baselines[-1] > _MIN_ROW_SPACING * size:
            baselines.append(y)
    rows: dict[float, list[TextFragment]] = {y: [] for y in baselines}
    for each in sorted(part, key=lambda each: each.left):
        rows[min(baselines, key=lambda y: abs(y - each.y))].append(each)
    return list(rows.values())


def is_on_one_line(part: list[TextFragment]) -> bool:
    main = main_fragment(part)
    full_size = (each for each in part if each.size >= SCRIPT_SIZE_RATIO * main.size)
    return all(abs(each.y - main.y) < WORD_GAP * main.size for each in full_size)


def on_line(part: list[TextFragment], line: TextFragment) -> list[TextFragment]:
    """Copies in the size and on the baseline of `line`, with their scripts and spaces."""
    main = main_fragment(part)
    scale = line.size / main.size
    pieces = [replace(each, y=line.y + scale * (each.y - main.y), size=scale * each.size) for each in part]
    for before, piece in pairwise(pieces):
        if piece.left - before.right > WORD_GAP * main.size:
            piece.text = " " + piece.text
    return pieces


def as_term(part: list[TextFragment], line: TextFragment) -> list[TextFragment]:
    """The part on the line, in brackets if it needs any."""
    pieces = on_line(part, line)
    if _SINGLE_TERM.fullmatch("".join(piece.text for piece in pieces)):
        return pieces
    return [replace(line, text="("), *pieces, replace(line, text=")")]


def spread(pieces: list[TextFragment], left: float, right: float) -> list[TextFragment]:
    """The pieces side by side, in the room that the formula has on the page."""
    step = (right - left) / len(pieces)
    return [
        replace(piece, left=left + index * step, right=left + (index + 1) * step) for index, piece in enumerate(pieces)
    ]
