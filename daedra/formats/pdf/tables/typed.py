"""Tables whose layout was typed: cells held apart by spaces in a monospaced font, dot leaders, and rules of dashes."""

from __future__ import annotations

import re

from ..text.lines import TextFragment, TextLine
from ..text.rows import TextRow
from .columns import cut_out
from .numbers import is_quantity

_LEADER = r" ?(?:(?:[.·] ?){4,}|…{2,}\.*) *"
_BETWEEN_CELLS = re.compile(_LEADER)
_BETWEEN_MONOSPACED_CELLS = re.compile(rf"{_LEADER}|^ +| {{2,}}| +$")
_TYPED_RULE = re.compile(r"[-_=─ ]{10,}")
_MIN_ROWS_OF_NUMBERS = 3
# A prompt or a comment, an assignment, or a brace.
_SIGN_OF_LISTING = re.compile(r"^(?:##|#>|R?>+ |\$ )|<-|\w=\S|[{}]")


def cut_into_cells(row: TextRow, *, typewritten: bool) -> TextRow:
    """Without its dot leaders, if it is a table's row. On a `typewritten` page, runs of spaces part cells too."""
    has_leader = any(_BETWEEN_CELLS.search(line.text) for line in row)
    if not typewritten and not has_leader:
        return row
    cells = [cell for line in row for cell in _cut(line, _BETWEEN_MONOSPACED_CELLS if typewritten else _BETWEEN_CELLS)]
    if has_leader:
        # An entry in a table of contents has only one number after its dots.
        after_dots = _BETWEEN_CELLS.split(" ".join(line.text for line in row))[-1]
        if " " not in after_dots or len(cells) < 3 or not all(is_quantity(cell.text) for cell in cells[-2:]):
            return row
    return cells or row


def _cut(line: TextLine, pattern: re.Pattern[str]) -> list[TextLine]:
    groups: list[list[TextFragment]] = [[]]
    for fragment in line.fragments:
        for index, piece in enumerate(cut_out(fragment, pattern) if fragment.text.strip(" .") else []):
            if groups[-1] and (index or piece.left - groups[-1][-1].right > line.size):
                groups.append([])
            groups[-1].append(piece)
        if fragment.text.strip() == "." and groups[-1] and fragment.left - groups[-1][-1].right < line.size / 10:
            groups[-1].append(fragment)
    return [cell for group in groups if group and (cell := TextLine(group, line.draw_order)).text]


def is_typed_rule(row: TextRow) -> bool:
    return len(row) == 1 and bool(_TYPED_RULE.fullmatch(row[0].text))


def is_listing(rows: list[TextRow]) -> bool:
    """Whether a monospaced page shows a program or its output, and not a report that was typed."""
    return sum(1 for row in rows if _SIGN_OF_LISTING.search(" ".join(line.text for line in row))) > 1


def are_rows_of_numbers(rows: list[TextRow]) -> bool:
    """This tells a monospaced table from code."""
    count = sum(1 for row in rows if len(row) > 1 and all(is_quantity(line.text) for line in row[1:]))
    return count >= max(_MIN_ROWS_OF_NUMBERS, len(rows) / 2)
