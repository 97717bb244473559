"""Writing and reading Markdown: CommonMark with GitHub's tables and strikethrough.

This module exports the writer. The reader is `outline.Layout`, for a text's sections, code, tables and links, and
`inline_reader`, for plain text and word counts.

Plain text goes through `escape`, or `inline` when it has styles; either gives inline Markdown. That goes into a block:
`paragraph`, `heading`, a cell of a `Table`. Blocks go into `nested_list`, `quote` and `document`.

Agents read the Markdown raw and pay for every token, so a character is escaped only where it could be taken for markup.

The writer is not a library's, because it must serve every format and keep to the call's deadline.
"""

from .blocks import (
    MAX_DEPTH,
    RULE,
    Item,
    document,
    fence,
    heading,
    list_marker,
    nested_list,
    paragraph,
    prefixed,
    quote,
)
from .escaping import escape
from .runs import Run, inline
from .spans import code_span, image, is_safe_url, link, subscript, superscript
from .table_heads import with_evident_head
from .tables import Cell, CellSpan, Table, indexes_within

__all__ = [
    "MAX_DEPTH",
    "RULE",
    "Cell",
    "CellSpan",
    "Item",
    "Run",
    "Table",
    "code_span",
    "document",
    "escape",
    "fence",
    "heading",
    "image",
    "indexes_within",
    "inline",
    "is_safe_url",
    "link",
    "list_marker",
    "nested_list",
    "paragraph",
    "prefixed",
    "quote",
    "subscript",
    "superscript",
    "with_evident_head",
]
