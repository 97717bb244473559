"""A table whose cells are in doubt is shown as it is laid out, and not as a wrong table."""

from __future__ import annotations

import math
import re
from itertools import chain
from statistics import median

from ..text.lines import TextLine
from ..text.rows import TextRow
from .cells import GridCell, is_value

# A table is in doubt if this many of its cells are, and this share of them.
_MIN_DOUBTFUL_CELLS = 2
_MIN_DOUBTFUL_SHARE = 0.15
# Whole numbers are left out, as those may be the groups of a telephone number.
_SEVERAL_AMOUNTS = re.compile(r"(?:[-−$€£]?\d+(?:[.,]\d+)+%? ){1,60}[-−$€£]?\d+(?:[.,]\d+)+%?")
# A little less than a letter's mean width, so that a text ends before the next column starts.
_CHARACTER_WIDTH_SHARE = 0.85
_MAX_LINE_LENGTH = 300


def are_in_doubt(head: list[list[GridCell]], body: list[list[GridCell]]) -> bool:
    if any(cell.is_in_doubt for cell in chain.from_iterable(head)):
        return True
    cells = [cell for cell in dict.fromkeys(chain.from_iterable(body)) if cell.lines]
    return _share_numbers(cells) or _part_brackets(cells) or _have_floating_labels(body)


def _are_many(count: int, cells: list[GridCell]) -> bool:
    return count >= max(_MIN_DOUBTFUL_CELLS, _MIN_DOUBTFUL_SHARE * len(cells))


def _share_numbers(cells: list[GridCell]) -> bool:
    """Whether cells hold several numbers each."""

    def are_values(cell: GridCell) -> bool:
        return all(map(is_value, cell.lines))

    crowded = [cell for cell in cells if len(cell.lines) > 1 or _SEVERAL_AMOUNTS.fullmatch(cell.lines[0].text)]
    count = sum(map(are_values, crowded))
    return count > 0 and _are_many(count, list(filter(are_values, cells)))


def _part_brackets(cells: list[GridCell]) -> bool:
    """Whether brackets open in one cell and close in another, as when a formula was cut into columns."""
    bracketed = {cell for cell in cells for line in cell.lines if "(" in line.text or ")" in line.text}
    texts = ["".join(line.text for line in cell.lines if not line.monospaced) for cell in bracketed]
    # An interval may end in a square bracket.
    opening = sum(1 for text in texts if text.count("(") > text.count(")") + text.count("]"))
    closing = sum(1 for text in texts if text.count(")") > text.count("(") + text.count("["))
    return _are_many(2 * min(opening, closing), cells)


def _have_floating_labels(body: list[list[GridCell]]) -> bool:
    """Whether the first column names groups of rows, but from their middle, so that their ends are unknown."""
    if not body or len(body[0]) < 3 or body[0][0].lines:
        return False
    labelled = [index for index, cells in enumerate(body) if cells[0].lines]
    if len({body[index][0] for index in labelled}) < max(2, len(labelled)):
        return False
    # Each label has as many rows below it as above it. Where a page starts within a group, that is seldom so.
    end = 0.0
    for index in labelled:
        end = 2 * index - end + 1 if index >= end else math.inf
    have_own_labels = all(cells[1].lines and not is_value(cells[1].lines[0]) for cells in body)
    return have_own_labels and abs(end - len(body)) <= 1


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
