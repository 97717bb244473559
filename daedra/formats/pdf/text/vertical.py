"""Vertical writing that is made by placing each character below the last, in a horizontal font."""

from __future__ import annotations

from dataclasses import replace
from itertools import chain

from .characters import UNSPACED_SCRIPT
from .lines import TextFragment

#: The direction of text that is read down the page, in degrees.
DOWNWARDS = 270

_MIN_COLUMN_CHARS = 4
# From one character to the next. Punctuation and small kana stand to the right of the column's middle.
_MIN_STEP = 0.3
_MAX_STEP = 1.7
_MAX_SIDE_STEP = 0.75
_MAX_UPRIGHT_CHARS = 2
_ASCENT = 0.88
_PUNCTUATION = frozenset("。、︒︑")


def take_vertical_text(horizontal: list[TextFragment]) -> list[TextFragment]:
    """Move the columns out of `horizontal` if they are prose or most of its text, and so not a table's head."""
    if not any(len(fragment.text) == 1 and not fragment.text.isascii() for fragment in horizontal):
        return []
    stacks: list[list[TextFragment]] = []
    for fragment in horizontal:
        if stacks and _is_below(stacks[-1][-1], fragment):
            stacks[-1].append(fragment)
        else:
            stacks.append([fragment])
    in_columns = [
        fragment for stack in stacks if len(stack) >= _MIN_COLUMN_CHARS and _is_column(stack) for fragment in stack
    ]
    is_prose = any(fragment.text in _PUNCTUATION for fragment in in_columns)
    if not is_prose and len(in_columns) <= sum(len(fragment.text) for fragment in horizontal) / 2:
        return []
    horizontal[:] = chain.from_iterable(stack for stack in stacks if not _is_column(stack))
    return [_turned(fragment, stack[0]) for stack in stacks if _is_column(stack) for fragment in stack]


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
