"""A table whose numbers could not each be given a cell is shown as it is laid out, and not as a wrong table."""

from __future__ import annotations

import re
from itertools import chain
from statistics import median

from ..text.lines import TextLine
from ..text.rows import TextRow
from .cells import GridCell, is_value

# The cells are in doubt if this many of those with numbers, and this share of them, hold several.
_MIN_CROWDED_CELLS = 2
_MIN_CROWDED_SHARE = 0.15
# Whole numbers are left out, as those may be the groups of a telephone number.
_SEVERAL_AMOUNTS = re.compile(r"(?:[-−$€£]?\d+(?:[.,]\d+)+%? ){1,60}[-−$€£]?\d+(?:[.,]\d+)+%?")
# A little less than a letter's mean width, so that a text ends before the next column starts.
_CHARACTER_WIDTH_SHARE = 0.85
_MAX_LINE_LENGTH = 300


def are_in_doubt(body: list[list[GridCell]]) -> bool:
    with_numbers = [cell for cell in set(chain.from_iterable(body)) if cell.lines and all(map(is_value, cell.lines))]
    crowded = [cell for cell in with_numbers if len(cell.lines) > 1 or _SEVERAL_AMOUNTS.fullmatch(cell.lines[0].text)]
    return len(crowded) >= max(_MIN_CROWDED_CELLS, _MIN_CROWDED_SHARE * len(with_numbers))


def as_laid_out(rows: list[TextRow]) -> str:
    """Plain text, in which spaces put each line about where the page has it."""
    lines: list[TextLine] = list(chain.from_iterable(rows))
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    character_width = _CHARACTER_WIDTH_SHARE * median(line.width / len(line.text) for line in lines)
    character_width = max(character_width, (right - left) / _MAX_LINE_LENGTH) or 1
    written = []
    for row in rows:
        text = ""
        for line in row:
            text = (text + "  " if text else "").ljust(round((line.left - left) / character_width)) + line.text
        written.append(text)
    return "\n".join(written)
