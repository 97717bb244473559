"""The blocks of all pages as one Markdown text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from ... import markdown
from ...markdown import Item, Run
from .blocks import Block, Code, Grid, Lines, Paragraph, continued
from .hyphens import LineJoiner
from .tables import LEADER

_SENTENCE_END = re.compile(r"""[.!?]["'”’)]*(?: (?![a-z])|$)|[。！？]""")

#: Page numbers with their blocks.
Pages = list[tuple[int, list[Block]]]


class Writer:
    def __init__(self, pages: Pages) -> None:
        self._pages = pages
        self._joiner = LineJoiner(block.text for _, blocks in pages for block in blocks if not isinstance(block, Grid))
        self.links: dict[str, None] = {}

    def write(self, *, page_markers: bool) -> str:
        for (number, blocks), (next_number, next_blocks) in pairwise(self._pages):
            if next_number == number + 1:
                _finish_sentence(blocks, next_blocks)
        parts: list[str] = []
        for number, blocks in self._pages:
            if page_markers and blocks:
                parts.append(f"<!-- page {number} -->")
            for is_list, group in groupby(blocks, _is_item):
                members = list(group)
                parts += [markdown.nested_list(self._items(members))] if is_list else map(self._block, members)
        return markdown.document(parts)

    def plain(self, paragraph: Paragraph) -> str:
        return "".join(run.text for run in self._joiner.join(paragraph.lines))

    def _inline(self, lines: Lines) -> str:
        runs = self._joiner.join(lines)
        self.links.update((run.url, None) for run in runs if run.url)
        tidy = (run._replace(text=LEADER.sub("… ", run.text)) if LEADER.search(run.text) else run for run in runs)
        return markdown.inline(tidy).strip()

    def _block(self, block: Block) -> str:
        if isinstance(block, Code):
            return markdown.fence(block.text)
        if isinstance(block, Grid):
            return markdown.table([self._inline(cell) for cell in row] for row in block.rows)
        if block.heading_level:
            # Without code spans and links, a heading can be asked for as it reads.
            lines = [[Run(run.text, script=run.script) for run in line] for line in block.lines]
            return markdown.heading(block.heading_level, self._inline(lines))
        return markdown.paragraph(self._inline(block.lines))

    def _items(self, blocks: list[Block]) -> Iterator[Item]:
        indents: list[float] = []
        for block in blocks:
            if isinstance(block, Paragraph) and (marker := block.marker):
                # Numbers are set flush right, so those of one level do not start at quite the same place.
                while indents and block.indent < indents[-1] + 0.8 * block.size:
                    indents.pop()
                first = _split(block.lines[0], marker.length)[1]
                if marker.label_length:
                    label, rest = _split(first, marker.label_length)
                    first = [*label, Run(" "), *rest]
                yield Item(markdown.paragraph(self._inline([first, *block.lines[1:]])), len(indents), marker.number)
                indents.append(block.indent)


def _is_item(block: Block) -> bool:
    return isinstance(block, Paragraph) and bool(block.marker) and not block.heading_level


def _split(line: list[Run], offset: int) -> tuple[list[Run], list[Run]]:
    before, after = [], []
    for run in line:
        if offset > 0:
            before.append(run._replace(text=run.text[:offset]))
        if offset < len(run.text):
            after.append(run._replace(text=run.text[max(offset, 0) :]))
        offset -= len(run.text)
    return before, after


def _finish_sentence(blocks: list[Block], next_blocks: list[Block]) -> None:
    """A sentence that runs over the end of a page is finished before the next page's marker."""
    if not next_blocks or not isinstance(rest := next_blocks[0], Paragraph) or not (start := continued(blocks, rest)):
        return
    for index, line in enumerate(rest.lines):
        if end := _SENTENCE_END.search("".join(run.text for run in line)):
            head, tail = _split(line, end.end())
            start.lines += [*rest.lines[:index], head]
            rest.lines = list(filter(None, [tail, *rest.lines[index + 1 :]]))
            if not rest.lines:
                del next_blocks[0]
            return
    # Text without sentences stays on its page, unless it is only the tail of an item or a word.
    if len(rest.lines) <= 3 and (rest.text[0].islower() or start.marker):
        start.lines += rest.lines
        del next_blocks[0]
