"""The blocks of a document, kept apart until it is known whether they stand alone or share a table cell."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from .... import markdown

# A longer line in a monospaced font is a typed paragraph, whose first line may be indented too.
_MAX_CODE_LINE = 160


class Block(NamedTuple):
    #: Inline Markdown, except that `code` holds plain text and `markdown` holds finished blocks.
    text: str = ""
    #: A `continuation` is a further paragraph of the list item before it, if that has the same level.
    kind: Literal["paragraph", "heading", "quote", "code", "item", "continuation", "table", "markdown"] = "paragraph"
    level: int = 0
    number: int | None = None
    table: markdown.Table = markdown.Table(())
    #: The plain text of a paragraph that is all in a monospaced font, and so may be a line of code.
    as_code: str = ""


def list_item(text: str, level: int = 0, label: str = "") -> Block:
    """Markdown numbers only with digits, so a label such as `(a)` or `2.1` follows a bullet. It is plain text."""
    if label[:-1].isascii() and label[:-1].isdigit() and label[-1] in ".)":
        return Block(markdown.paragraph(text), "item", level, number=int(label[:-1]))
    return Block(markdown.paragraph(f"{markdown.escape(label, part=True)} {text}"), "item", level)


def render(blocks: Iterable[Block]) -> str:
    groups: list[list[Block]] = []
    for block in _with_indented_code(blocks):
        if groups and _belongs_to(groups[-1], block):
            groups[-1].append(block)
        else:
            groups.append([block])
    return markdown.document(map(_render_group, groups))


def _with_indented_code(blocks: Iterable[Block]) -> Iterator[Block]:
    """Monospaced paragraphs in a row are code if their indents differ, which paragraphs would lose."""
    for is_monospaced, group in groupby(blocks, lambda block: bool(block.as_code)):
        members = list(group)
        lines = [line for block in members for line in block.as_code.splitlines() if line.strip()]
        indents = {len(line) - len(line.lstrip()) for line in lines}
        is_code = is_monospaced and len(indents) > 1 and max(map(len, lines)) <= _MAX_CODE_LINE
        yield from (Block(block.as_code, "code") if is_code else block for block in members)


def _belongs_to(group: list[Block], block: Block) -> bool:
    if block.kind == "continuation":
        return group[0].kind == "item" and group[-1].level == block.level
    return block.kind == group[0].kind and block.kind in ("item", "code", "quote")


def _render_group(group: list[Block]) -> str:
    first = group[0]
    if first.kind == "item":
        return _render_list(group)
    if first.kind == "code":
        lines = "\n".join(block.text for block in group).strip("\n")
        return markdown.fence(lines) if lines.strip() else ""
    if first.kind == "quote":
        return markdown.quote(markdown.document(markdown.paragraph(block.text) for block in group))
    if first.kind == "heading":
        return markdown.heading(first.level, first.text)
    if first.kind == "table":
        return markdown.with_evident_head(first.table).to_markdown()
    return first.text if first.kind == "markdown" else markdown.paragraph(first.text)


def _render_list(group: list[Block]) -> str:
    items: list[tuple[Block, list[str]]] = []
    for block in group:
        if block.kind == "item":
            paragraphs = [block.text]
            items.append((block, paragraphs))
        else:
            paragraphs.append(markdown.paragraph(block.text))
    return markdown.nested_list(
        markdown.Item(markdown.document(texts), item.level, item.number) for item, texts in items
    )


def flatten(blocks: Iterable[Block]) -> str:
    """Blocks as lines of inline Markdown, which is all that a table cell can hold."""
    return "\n".join(filter(None, map(_as_lines, blocks)))


def _as_lines(block: Block) -> str:
    if block.kind == "table":
        return "\n".join(_nested_table_lines(block.table))
    if block.kind == "code":
        return "\n".join(markdown.code_span(line.strip()) for line in block.text.splitlines())
    return markdown.list_marker(block.number) + block.text if block.kind == "item" else block.text


def _nested_table_lines(table: markdown.Table) -> Iterator[str]:
    """A line for each row. Only its place says what a value is, so a gap before it is marked."""
    for row in table.filled_rows():
        last = max((index for index, text in enumerate(row) if text), default=-1)
        if last >= 0:
            yield "; ".join(text.replace("\n", " ") or "(empty)" for text in row[: last + 1])
