"""Tables that run on to the next page."""

from __future__ import annotations

from .blocks import PdfBlock, PdfParagraph, PdfTable, RunLines, cell_text

# The text of a table's two parts differs in width by at most this share.
_MAX_WIDTH_CHANGE = 0.5
_FOOTNOTE_SIZE_RATIO = 0.9


def repeat_table_head(blocks: list[PdfBlock], next_blocks: list[PdfBlock]) -> None:
    """Give the rest of a table its head, as Markdown would take its first row for one. Each row stays on its page."""
    rest = next_blocks[0] if next_blocks else None
    if not isinstance(rest, PdfTable):
        return
    body = [block for block in blocks if not _is_footnote(block, rest)]
    start = body[-1] if body else None
    if not isinstance(start, PdfTable) or len(start.rows[0]) != len(rest.rows[0]):
        return
    has_own_head = rest.starts_bold or _starts_with_words(rest) or _texts(start.rows[0]) == _texts(rest.rows[0])
    if not has_own_head and abs(start.width - rest.width) <= _MAX_WIDTH_CHANGE * start.width:
        rest.rows.insert(0, start.rows[0])


def _starts_with_words(table: PdfTable) -> bool:
    """Whether the first row is the only one without a digit."""
    first, *others = (any(map(str.isdigit, "".join(_texts(row)))) for row in table.rows)
    return not first and bool(others) and all(others)


def _is_footnote(block: PdfBlock, table: PdfTable) -> bool:
    return isinstance(block, PdfParagraph) and block.size < _FOOTNOTE_SIZE_RATIO * table.size


def _texts(row: list[RunLines]) -> list[str]:
    return [cell_text(cell) for cell in row]
