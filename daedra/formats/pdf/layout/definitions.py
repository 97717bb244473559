"""The signature that opens a definition in a Texinfo manual, with a category such as [Function] at its right."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from ..blocks import PdfParagraph
from ..text.rows import TextRow, join_lines

_CATEGORY = re.compile(r"\[[A-Z][A-Za-z][\w :+-]{1,60}\]")
_MAX_SPACE = 1.2
_MAX_WRAPPED_SPACING = 1.5
# The rest of a signature is indented further than the text that explains it, which has about 2.6 ems.
_MIN_WRAPPED_INDENT = 4


def split_definitions(rows: list[TextRow]) -> Iterator[PdfParagraph | list[TextRow]]:
    """Each signature, whole and followed by its category, and the stretches of other rows."""
    start = 0
    for index, row in enumerate(rows):
        if index < start or not _opens_definition(row):
            continue
        if start < index:
            yield rows[start:index]
        *signature, category = row
        lines = [join_lines(signature)]
        start = index + 1
        while start < len(rows) and _is_wrapped(rows[start], rows[start - 1], margin=row[0].left):
            lines.append(join_lines(rows[start]))
            start += 1
        lines.append(category)
        text = " ".join(line.text for line in lines)
        yield PdfParagraph([line.runs for line in lines], text, size=round(category.size, 1))
    if start < len(rows):
        yield rows[start:]


def _opens_definition(row: TextRow) -> bool:
    if len(row) < 2 or row[-1].monospaced or not _CATEGORY.fullmatch(row[-1].text):
        return False
    is_one_line = all(after.left - before.right < _MAX_SPACE * after.size for before, after in pairwise(row[:-1]))
    return is_one_line and row[0].fragments[0].monospaced


def _is_wrapped(row: TextRow, above: TextRow, margin: float) -> bool:
    size = above[-1].size
    return row[0].y - above[0].y < _MAX_WRAPPED_SPACING * size and row[0].left - margin > _MIN_WRAPPED_INDENT * size
