"""Tall brackets, and the matrices between them, which are written row by row as `(1, 2; 3, 4)`."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import groupby, pairwise

from ...text.lines import TextFragment, visible_fragments
from .parts import (
    CLOSING_BRACKETS,
    MAX_PART_FRAGMENTS,
    MAX_PARTS,
    OPENING_BRACKETS,
    TALL_SIGNS,
    is_on_one_line,
    main_fragment,
    on_line,
    rows_of,
    spread,
)

_PIECES = {"(": "⎛⎜⎝", ")": "⎞⎟⎠", "[": "⎡⎢⎣", "]": "⎤⎥⎦", "{": "⎧⎨⎩⎪", "}": "⎫⎬⎭", "|": "⏐∣", "‖": "∥"}
_BRACKET_BY_PIECE = {piece: bracket for bracket, pieces in _PIECES.items() for piece in pieces}
_BRACKET_RUN = re.compile(r"[()\[\]{}⟨⟩⌊⌋⌈⌉]{1,6}")
# In ems.
_MAX_PADDING = 1
_MIN_CELL_GAP = 0.6
_MIN_BASELINE_STEP = 0.2


def join_bracket_pieces(fragments: list[TextFragment]) -> None:
    """A very tall bracket is drawn as pieces, one below the other."""
    if not any(each.text in _BRACKET_BY_PIECE for each in fragments):
        return
    joined = []
    for left, group in groupby(fragments, lambda each: each.text in _BRACKET_BY_PIECE and each.left):
        first, *rest = group
        if left is not False and rest and not first.monospaced:
            joined.append(replace(first, text=_BRACKET_BY_PIECE[first.text]))
        else:
            joined += [first, *rest]
    fragments[:] = joined


def split_bracket_runs(fragments: list[TextFragment]) -> None:
    """Tall brackets that follow each other may be one fragment, though they belong to different parts."""
    runs = [index for index, each in enumerate(fragments) if len(each.text) > 1 and _BRACKET_RUN.fullmatch(each.text)]
    for index in reversed(runs[:MAX_PARTS]):
        run = fragments[index]
        if not any(
            each.y == run.y and not _BRACKET_RUN.fullmatch(each.text) for each in fragments[index - 1 : index + 2]
        ):
            fragments[index : index + 1] = spread([replace(run, text=each) for each in run.text], run.left, run.right)


def join_matrices(fragments: list[TextFragment]) -> None:
    """Brackets around a single row are only moved to its baseline. Going backwards joins the inner ones first."""
    starts = [index for index, each in enumerate(fragments) if each.text in OPENING_BRACKETS]
    for start in reversed([index for index in starts if _is_off_line(fragments, index)][:MAX_PARTS]):
        end = _closing_index(fragments, start)
        cells = visible_fragments(fragments[start + 1 : end]) if end else []
        if not cells:
            continue
        opening, closing = fragments[start], fragments[end]
        rows = rows_of(cells)
        if not all(is_on_one_line(row) and main_fragment(row).text.strip() not in TALL_SIGNS for row in rows):
            continue
        first, last = main_fragment(rows[0]), main_fragment(rows[-1])
        if len(rows) == 1:
            opening.y = closing.y = first.y
            continue
        line = replace(first, y=(first.y + last.y) / 2)
        pieces = [replace(line, text=opening.text)]
        for row in rows:
            pieces += [*_row_on_line(row, line), replace(line, text=closing.text if row is rows[-1] else "; ")]
        fragments[start : end + 1] = spread(pieces, opening.left, closing.right)


def _is_off_line(fragments: list[TextFragment], index: int) -> bool:
    bracket = fragments[index]
    following = visible_fragments(fragments[index + 1 : index + 9])
    return bool(following) and (
        abs(following[0].y - bracket.y) > _MIN_BASELINE_STEP * bracket.size
        and following[0].left > bracket.right - _MIN_BASELINE_STEP * bracket.size
    )


def _closing_index(fragments: list[TextFragment], start: int) -> int:
    """That of the bracket that is level with the one at `start` and has all since then between them, or else 0."""
    opening = fragments[start]
    tolerance = _MIN_BASELINE_STEP * opening.size
    right = opening.right
    for index, each in enumerate(fragments[start + 1 : start + MAX_PART_FRAGMENTS], start + 1):
        if not each.text.strip():
            continue
        if each.left < opening.right - tolerance:
            break
        is_level = abs(each.y - opening.y) < tolerance / 4
        if each.text in CLOSING_BRACKETS and is_level and -tolerance < each.left - right < _MAX_PADDING * each.size:
            return index
        right = max(right, each.right)
    return 0


def _row_on_line(row: list[TextFragment], line: TextFragment) -> list[TextFragment]:
    first, *rest = on_line(row, line)
    pieces = [first]
    for (before, after), piece in zip(pairwise(row), rest, strict=True):
        if after.left - before.right > _MIN_CELL_GAP * line.size:
            pieces.append(replace(line, text=","))
        pieces.append(piece)
    return pieces
