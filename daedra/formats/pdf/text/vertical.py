"""Vertical writing that is made by placing each character below the last, in a horizontal font."""

from __future__ import annotations

from dataclasses import replace
from itertools import chain, pairwise
from operator import attrgetter
from statistics import median

from .characters import UNSPACED_SCRIPT
from .lines import TextFragment

#: The direction of text that is read down the page, in degrees.
DOWNWARDS = 270

_MIN_COLUMN_CHARS = 4
# From one character to the next. Punctuation and small kana stand to the right of the column's middle.
_MIN_STEP = 0.3
_MAX_STEP = 1.7
_MAX_SIDE_STEP = 0.75
_MAX_STEP_IN_GRID = 1.25
_MIN_STEP_DIFFERENCE = 0.1
_MAX_UPRIGHT_CHARS = 2
_ASCENT = 0.88
_PUNCTUATION = frozenset("。、︒︑")


def take_vertical_text(horizontal: list[TextFragment]) -> list[TextFragment]:
    """Move the columns out of `horizontal` if they are prose or most of its text, and so not a table's head."""
    if not any(UNSPACED_SCRIPT.match(fragment.text) for fragment in horizontal if not fragment.text.isascii()):
        return []
    stacks = _stacks(horizontal)
    if not any(len(stack) >= _MIN_COLUMN_CHARS for stack in stacks):
        stacks = _stacks_drawn_by_rows(horizontal) or stacks
    in_columns = [
        fragment for stack in stacks if len(stack) >= _MIN_COLUMN_CHARS and _is_column(stack) for fragment in stack
    ]
    is_prose = any(fragment.text in _PUNCTUATION for fragment in in_columns)
    if not is_prose and len(in_columns) <= sum(len(fragment.text) for stack in stacks for fragment in stack) / 2:
        return []
    horizontal[:] = chain.from_iterable(stack for stack in stacks if not _is_column(stack))
    return [_turned(fragment, stack[0]) for stack in stacks if _is_column(stack) for fragment in stack]


def _stacks(fragments: list[TextFragment]) -> list[list[TextFragment]]:
    stacks: list[list[TextFragment]] = []
    for fragment in fragments:
        if stacks and _is_below(stacks[-1][-1], fragment):
            stacks[-1].append(fragment)
        else:
            stacks.append([fragment])
    return stacks


def _stacks_drawn_by_rows(fragments: list[TextFragment]) -> list[list[TextFragment]]:
    """Characters in a grid are read downwards if they are closer to those below than to those beside them."""
    pieces = [piece for fragment in fragments for piece in _spaced_characters(fragment)]
    columns: list[list[TextFragment]] = []
    for piece in sorted((piece for piece in pieces if len(piece.text.strip()) == 1), key=lambda piece: -piece.left):
        if columns and columns[-1][0].left - piece.left < _MAX_SIDE_STEP * piece.size:
            columns[-1].append(piece)
        else:
            columns.append([piece])
    stacks = _stacks([piece for column in columns for piece in sorted(column, key=attrgetter("y"))])
    long = [stack for stack in stacks if len(stack) >= _MIN_COLUMN_CHARS and _is_column(stack)]
    steps_across = [(right[0].left - left[0].left) / left[0].size for right, left in pairwise(long)]
    steps_across = [step for step in steps_across if step > _MAX_SIDE_STEP]
    if not steps_across:
        return []
    step_down = median((below.y - above.y) / above.size for stack in long for above, below in pairwise(stack))
    if step_down > min(_MAX_STEP_IN_GRID, median(steps_across) - _MIN_STEP_DIFFERENCE):
        return []
    # What is no part of a column stays in the order in which it was drawn.
    in_columns = [stack for stack in stacks if _is_column(stack)]
    taken = {id(piece) for stack in in_columns for piece in stack}
    return in_columns + [[piece] for piece in pieces if id(piece) not in taken]


def _spaced_characters(fragment: TextFragment) -> list[TextFragment]:
    """A row that is drawn as one widely spaced string gives each of its characters. Any other fragment stays whole."""
    places = fragment.text.replace(" ", "")
    if len(places) < 2 or not UNSPACED_SCRIPT.search(places):
        return [fragment]
    step = (fragment.right - fragment.tracking - fragment.left - fragment.size) / (len(places) - 1)
    if step < (1 + _MIN_STEP_DIFFERENCE) * fragment.size:
        return [fragment]
    lefts = [fragment.left + index * step for index in range(len(places))]
    return [
        replace(fragment, text=character, left=left, right=left + fragment.size)
        for character, left in zip(places, lefts, strict=True)
        if not character.isspace()
    ]


def _is_below(above: TextFragment, fragment: TextFragment) -> bool:
    if max(len(above.text), len(fragment.text)) > _MAX_UPRIGHT_CHARS:
        return False
    step = (fragment.y - above.y) / above.size
    return _MIN_STEP < step < _MAX_STEP and abs(fragment.left - above.left) < _MAX_SIDE_STEP * above.size


def _is_column(stack: list[TextFragment]) -> bool:
    return len(stack) > 1 and sum(1 for fragment in stack if UNSPACED_SCRIPT.match(fragment.text)) >= len(stack) / 2


def _turned(fragment: TextFragment, first: TextFragment) -> TextFragment:
    top = fragment.y - _ASCENT * fragment.size
    return replace(fragment, left=top, right=top + fragment.size, y=-first.left)
