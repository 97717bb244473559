"""The blocks of a document, kept apart until it is known whether they stand alone or share a table cell."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from typing import NamedTuple

from .... import markdown
from ....markdown import Cell, Item


class Paragraph(NamedTuple):
    text: str


class Quote(NamedTuple):
    text: str


class Continuation(NamedTuple):
    """A further paragraph of the list item before it, if that has the same level."""

    text: str
    level: int


class Heading(NamedTuple):
    text: str
    level: int


class Code(NamedTuple):
    #: Plain text, where the other blocks hold inline Markdown.
    text: str


class Table(NamedTuple):
    rows: Sequence[Sequence[Cell]]


#: A string is finished Markdown.
Block = Paragraph | Continuation | Quote | Heading | Code | Table | Item | str


def list_item(text: str, level: int, label: str) -> Item:
    """Markdown numbers only with digits, so a label such as `(a)` or `2.1` follows a bullet. It is plain text."""
    if label[:-1].isascii() and label[:-1].isdigit() and label[-1] in ".)":
        return Item(markdown.paragraph(text), level, int(label[:-1]))
    return Item(markdown.paragraph(f"{markdown.escape(label, part=True)} {text}"), level)


def render(blocks: Iterable[Block]) -> str:
    groups = groupby(_with_continuations_joined(blocks), type)
    return markdown.document(text for _, group in groups for text in _render_same_type(list(group)))


def _with_continuations_joined(blocks: Iterable[Block]) -> Iterator[Block]:
    item: Item | None = None
    paragraphs: list[str] = []
    for block in chain(blocks, [""]):
        if item and isinstance(block, Continuation) and block.level == item.level:
            paragraphs.append(markdown.paragraph(block.text))
            continue
        if item:
            yield item._replace(text=markdown.document([item.text, *paragraphs]))
        item = block if isinstance(block, Item) else None
        paragraphs = []
        if not item:
            yield block


def _render_same_type(blocks: list[Block]) -> Iterator[str]:
    items = [block for block in blocks if isinstance(block, Item)]
    code = [block.text for block in blocks if isinstance(block, Code)]
    quotes = [markdown.paragraph(block.text) for block in blocks if isinstance(block, Quote)]
    if items:
        yield markdown.nested_list(items)
    elif code:
        lines = "\n".join(code).strip("\n")
        yield markdown.fence(lines) if lines.strip() else ""
    elif quotes:
        yield markdown.quote(markdown.document(quotes))
    else:
        yield from map(_render_single, blocks)


def _render_single(block: Block) -> str:
    if isinstance(block, Heading):
        return markdown.heading(block.level, block.text)
    if isinstance(block, Table):
        return markdown.table(_filled_rows(block))
    return block if isinstance(block, str) else markdown.paragraph(block.text)


def _filled_rows(table: Table) -> list[list[str]]:
    return [row for row in markdown.spread(table.rows) if any(row)]


def flatten(blocks: Iterable[Block]) -> str:
    """Blocks as lines of inline Markdown, which is all that a table cell can hold."""
    return "\n".join(filter(None, map(_as_lines, blocks)))


def _as_lines(block: Block) -> str:
    if isinstance(block, Table):
        # Spans are not spread here: repeated at each level of nesting, their text would grow exponentially.
        rows = ("; ".join(cell.text.replace("\n", " ") for cell in row if cell.text) for row in block.rows)
        return "\n".join(filter(None, rows))
    if isinstance(block, Item):
        return markdown.list_marker(block.number) + block.text
    if isinstance(block, Code):
        return "\n".join(markdown.code_span(line.strip()) for line in block.text.splitlines())
    return block if isinstance(block, str) else block.text
