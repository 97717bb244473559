"""Tables that continue on the next page."""

from __future__ import annotations

from dataclasses import replace
from itertools import chain, pairwise, takewhile

from ..blocks import CAPTION, FoundTable, PdfBlock, PdfParagraph, PdfTable, RunLines, cell_text, ends_sentence
from ..text.lines import Extent, TextLine
from ..text.rows import TextRow
from .cells import build_table
from .columns import has_cells
from .numbers import is_amount

# The text of a table's two parts differs in width by at most this share.
_MAX_WIDTH_CHANGE = 0.5
_FOOTNOTE_SIZE_RATIO = 0.9
_MAX_HEADING_CHARS = 60
# A cell of one line may have been cut by the end of the page if it is this long.
_MIN_CUT_CELL_CHARS = 20
_MAX_ROW_SPACING = 3.5


def _open_table(blocks: list[PdfBlock]) -> PdfTable | None:
    """The table that ends a page, if one does. Footnotes and watermarks may come after it."""
    largest = 0.0
    for block in reversed(blocks):
        if isinstance(block, PdfTable):
            return block if largest < _FOOTNOTE_SIZE_RATIO * block.size and not block.as_laid_out else None
        if not isinstance(block, PdfParagraph):
            return None
        if not block.is_rotated:
            largest = max(largest, block.size)
    return None


def find_by_continuation(blocks_before: list[PdfBlock], rows: list[TextRow]) -> FoundTable | None:
    """The rest of the previous page's table, if it is too short to look like one: a row, or the end of a cell."""
    start = _open_table(blocks_before)
    if not start:
        return None
    extents = [start.extents[column] for column in sorted(start.extents)]
    if len(extents) < len(start.rows[0]) or extents != sorted(extents):
        return None
    taken = _rows_in_columns(rows, start, extents)
    if not taken or CAPTION.match(taken[0][0].text):
        return None
    middles = [(before + after) / 2 for (_, before), (after, _) in pairwise(extents)]
    rest = build_table(taken, middles)
    body = rest.rows[_repeated_row_count(start, rest) :]
    if not body or len(body[0]) != len(extents):
        return None
    is_single_row = len(body) == 1 and sum(map(bool, body[0])) > 1
    if not is_single_row and not _is_rest_of_row(start, body[0], rest):
        return None
    # The page after this may go on with the same cell.
    rest.extents = start.extents
    return FoundTable(rest, list(chain.from_iterable(taken)))


def with_repeated_head(blocks_before: list[PdfBlock], rows: list[TextRow], tagged: FoundTable) -> FoundTable:
    """Tags leave out the head that is repeated above the rest of a table, so it is known by its words."""
    start = _open_table(blocks_before)
    if not start or len(start.rows[0]) != len(tagged.table.rows[0]):
        return tagged
    top = min(line.y for line in tagged.lines)
    lines = [line for row in rows if row[0].y < top for line in row if line not in tagged.lines]
    head = start.rows[: start.head_rows]
    words = {word for row in head for text in _texts(row) for word in text.split()}
    if {word for line in lines for word in line.text.split()} != words:
        return tagged
    table = replace(
        tagged.table, rows=head + tagged.table.rows, head_rows=start.head_rows, has_tagged_head=start.has_tagged_head
    )
    return FoundTable(table, lines + tagged.lines)


def _rows_in_columns(rows: list[TextRow], table: PdfTable, extents: list[Extent]) -> list[TextRow]:
    """The rows at the top of the page that keep to the table's columns."""
    taken: list[TextRow] = []
    for row in rows:
        if taken and row[0].y - taken[-1][0].y > _MAX_ROW_SPACING * table.size:
            break
        if not all(_fits(line, table, extents) for line in row):
            # More cells follow, so the rows are left to be found together with those.
            if has_cells(row):
                taken = list(takewhile(lambda each: len(each) == 1, taken))
            break
        taken.append(row)
    # A line that is alone in the first column may be any short paragraph.
    _, first_column_end = extents[0]
    while taken and taken[-1][-1].left < first_column_end:
        taken.pop()
    return taken if taken and taken[0][-1].left >= first_column_end else []


def _fits(line: TextLine, table: PdfTable, extents: list[Extent]) -> bool:
    """Whether the line is set in one of the columns, and touches no other."""
    touched = [(left, right) for left, right in extents if line.left < right and line.right > left]
    if len(touched) != 1 or abs(line.size - table.size) > (1 - _FOOTNOTE_SIZE_RATIO) * table.size:
        return False
    return line.bold or line.is_aligned_in(touched[0])


def continue_table(blocks: list[PdfBlock], next_blocks: list[PdfBlock]) -> None:
    """Finish a row that the page's end cut, and give the rest a head, as Markdown would take its first row for one."""
    start = _open_table(blocks)
    # The end of a cell and the rows after it may have been found as two tables.
    while start and next_blocks and isinstance(rest := next_blocks[0], PdfTable):
        _join(start, rest)
        if rest.rows:
            break
        del next_blocks[0]


def _join(start: PdfTable, rest: PdfTable) -> None:
    """This leaves `rest` without rows if all of it belongs to the last row of `start`."""
    if len(start.rows[0]) != len(rest.rows[0]) or rest.as_laid_out:
        return
    head_length = _repeated_row_count(start, rest)
    looks_like_head = _starts_with_words(rest) and not _is_rest_of_row(start, rest.rows[0], rest)
    if not head_length and (rest.starts_bold or looks_like_head):
        return
    is_as_wide = abs(start.width - rest.width) <= _MAX_WIDTH_CHANGE * start.width
    if not (head_length or is_as_wide or len(rest.rows) == 1):
        return
    head, body = rest.rows[:head_length], rest.rows[head_length:]
    if body and _is_rest_of_row(start, body[0], rest):
        start.rows[-1] = [cell + more for cell, more in zip(start.rows[-1], body.pop(0), strict=True)]
        if not body:
            rest.rows = []
            return
    head = head or (start.rows[: start.head_rows] if _has_head(start) else [])
    rest.rows = head + body
    rest.head_rows = max(1, min(len(head), start.head_rows))
    rest.has_tagged_head = start.has_tagged_head
    rest.starts_bold = start.starts_bold


def _repeated_row_count(start: PdfTable, rest: PdfTable) -> int:
    pairs = list(zip(start.rows, rest.rows, strict=False))
    return next((index for index, (ours, theirs) in enumerate(pairs) if _texts(ours) != _texts(theirs)), len(pairs))


def _is_rest_of_row(start: PdfTable, row: list[RunLines], rest: PdfTable) -> bool:
    """Whether `row` holds only what did not fit into the last row of `start`."""
    last = start.rows[-1]
    pairs = [(above, cell) for above, cell in zip(last, row, strict=True) if cell]
    if not pairs or (last[0] and len(pairs) >= sum(map(bool, last))):
        return False
    if row is rest.rows[0] and rest.starts_bold:
        return False
    if _all_read_on(pairs):
        return True
    # Where other rows lack their first cell too, an empty one only means "as above".
    others_have_labels = all(other[0] for other in start.rows[1:] + rest.rows if other is not row)
    are_long = all(len(above) > 1 or len(cell_text(above)) >= _MIN_CUT_CELL_CHARS for above, _ in pairs)
    return not row[0] and others_have_labels and are_long and not _has_shared_first_cell(start)


def _has_shared_first_cell(table: PdfTable) -> bool:
    return any(above[0] and above[0] == row[0] for above, row in pairwise(table.rows))


def _all_read_on(pairs: list[tuple[RunLines, RunLines]]) -> bool:
    texts = [(cell_text(above), cell_text(cell)) for above, cell in pairs]
    return any(len(above) >= _MIN_CUT_CELL_CHARS for above, _ in texts) and all(
        above and not ends_sentence(above) and text[0].islower() for above, text in texts
    )


def _has_head(table: PdfTable) -> bool:
    """A list of terms and their meanings has none, and to repeat its first entry would misplace it."""
    first = table.rows[0]
    texts = _texts(first)
    if not table.starts_bold and sum(1 for text in texts if is_amount(text) and not text.isdecimal()) > len(texts) / 2:
        return False
    has_sentence = any(len(text) > _MAX_HEADING_CHARS or (text.endswith(".") and text.count(" ") > 2) for text in texts)
    starts_with_code = bool(first[0]) and all(run.code for line in first[0] for run in line)
    is_all_code = all(run.code for cell in first for line in cell for run in line)
    return table.starts_bold or not (has_sentence or texts[0].endswith(":") or (starts_with_code and not is_all_code))


def _starts_with_words(table: PdfTable) -> bool:
    """Whether the first row is the only one without a digit."""
    first, *others = (any(map(str.isdigit, "".join(_texts(row)))) for row in table.rows)
    return not first and bool(others) and all(others)


def _texts(row: list[RunLines]) -> list[str]:
    return [cell_text(cell) for cell in row]
