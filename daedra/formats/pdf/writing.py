"""The blocks of all pages as one Markdown text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise, product, takewhile

from ... import markdown
from ...markdown import Item, Run
from ...markdown.page_markers import join_pages
from ...models.positions import Positions
from .blocks import DOT_LEADER, PageBlocks, PdfBlock, PdfCode, PdfParagraph, PdfTable, RunLines, continued_paragraph
from .content.comments import Comment
from .layout.hyphens import LineJoiner
from .tables import continue_table

_SENTENCE_END = re.compile(r"""[.!?]["'”’)]*(?: (?![a-z])|$)|[。！？]""")
_FIGURE_CAPTION = re.compile(r"(?:fig(?:ure|\.)?|chart|diagram) ?\d", re.IGNORECASE)
# Numbers are right-aligned, so the items of one level do not start at quite the same position.
_MIN_NESTING_INDENT = 0.8
_MAX_MOVED_LINES = 3
# A notice or a sidebar may come before a title, but in type that is this many times smaller.
_MIN_TITLE_SIZE = 1.5
_MAX_CHARS_TO_TITLE = 400


class PdfMarkdownWriter:
    def __init__(self, pages: list[PageBlocks]) -> None:
        self._pages = pages
        self._joiner = LineJoiner([block for page in pages for block in page.blocks])
        #: The addresses written so far. A dict keeps their order, which a set would not.
        self.links: dict[str, None] = {}

    def write(self, *, page_markers: bool) -> tuple[str, Positions]:
        # A row may fill a whole page, which then has no blocks left.
        last_blocks: list[PdfBlock] = []
        for page, next_page in pairwise(self._pages):
            last_blocks = page.blocks or last_blocks
            if next_page.number == page.number + 1 and not (page.recognized or next_page.recognized):
                _finish_sentence(page.blocks, next_page.blocks)
                continue_table(last_blocks, next_page.blocks)
        return join_pages(((page.number, self._page(page)) for page in self._pages), markers=page_markers)

    def _page(self, page: PageBlocks) -> str:
        parts = [markdown.paragraph(self._inline([line.runs])) for line in page.headers]
        figure_mark = [f"[Figure on page {page.number}]"] if page.has_figure else []
        for is_list, blocks in groupby(page.blocks, key=_is_list_item):
            if is_list:
                parts.append(markdown.nested_list(self._list_items(blocks)))
                continue
            for block in blocks:
                if figure_mark and isinstance(block, PdfParagraph) and _FIGURE_CAPTION.match(block.text):
                    parts.append(figure_mark.pop())
                parts.append(self._block(block))
        parts += figure_mark
        parts.extend(markdown.paragraph(markdown.escape(text)) for text in page.recognized)
        parts.extend(markdown.paragraph(self._inline([line.runs])) for line in page.footers)
        parts.extend(map(_comment, page.comments))
        return markdown.document(parts)

    def title(self) -> str:
        """The largest heading on the first page. One that follows much text of the body only starts a section."""
        paragraphs = [block for block in self._pages[0].blocks if isinstance(block, PdfParagraph)]
        largest = max((each for each in paragraphs if each.heading_level), key=lambda each: each.size, default=None)
        if not largest:
            return ""
        before = takewhile(lambda each: each is not largest, paragraphs)
        if sum(len(each.text) for each in before if each.size * _MIN_TITLE_SIZE > largest.size) > _MAX_CHARS_TO_TITLE:
            return ""
        return "".join(run.text for run in self._joiner.join(largest.lines))

    def _inline(self, lines: RunLines) -> str:
        runs = self._joiner.join(lines)
        self.links.update((run.url, None) for run in runs if run.url)
        return markdown.inline(map(_shorten_dot_leaders, runs)).strip()

    def _block(self, block: PdfBlock) -> str:
        if isinstance(block, PdfCode):
            return markdown.fence(block.text)
        if isinstance(block, PdfTable):
            return markdown.fence(block.as_laid_out) if block.as_laid_out else self._table(block).to_markdown()
        if block.heading_level:
            # Code spans and links are left out, so that `section=` finds a heading by its visible text.
            lines = [[Run(run.text, script=run.script, strike=run.strike) for run in line] for line in block.lines]
            return markdown.heading(block.heading_level, self._inline(lines))
        return markdown.paragraph(self._inline(block.lines))

    def _table(self, table: PdfTable) -> markdown.Table:
        rows = [[""] * len(row) for row in table.rows]
        spans = []
        for cell, span in _cells_with_places(table):
            rows[span.rows.start][span.columns.start] = self._inline(cell)
            if len(span.rows) * len(span.columns) > 1:
                spans.append(span)
        return markdown.Table(rows, spans, table.head_rows if table.has_tagged_head else 1)

    def _list_items(self, blocks: Iterable[PdfBlock]) -> Iterator[Item]:
        parent_indents: list[float] = []
        for block in blocks:
            if not isinstance(block, PdfParagraph) or not block.marker:
                continue
            marker = block.marker
            while parent_indents and block.indent < parent_indents[-1] + _MIN_NESTING_INDENT * block.size:
                parent_indents.pop()
            _, first_line = _split_runs(block.lines[0], marker.length)
            if marker.unspaced_label_length:
                label, rest = _split_runs(first_line, marker.unspaced_label_length)
                first_line = [*label, Run(" "), *rest]
            text = markdown.paragraph(self._inline([first_line, *block.lines[1:]]))
            yield Item(text, level=len(parent_indents), number=marker.number)
            parent_indents.append(block.indent)


def _comment(comment: Comment) -> str:
    by = f" by {comment.author}" if comment.author else ""
    on = f" on “{comment.quoted}”" if comment.quoted else ""
    return markdown.quote(markdown.escape(f"Comment{by}{on}: {comment.text}"))


def _cells_with_places(table: PdfTable) -> Iterator[tuple[RunLines, markdown.CellSpan]]:
    """Each cell that has text, once, with the places that it covers."""
    unseen = {
        (top, left): tuple(map(id, cell)) for top, row in enumerate(table.rows) for left, cell in enumerate(row) if cell
    }
    for (top, left), lines in list(unseen.items()):
        if (top, left) not in unseen:
            continue
        right, bottom = left + 1, top + 1
        while unseen.get((top, right)) == lines:
            right += 1
        while all(unseen.get((bottom, column)) == lines for column in range(left, right)):
            bottom += 1
        span = markdown.CellSpan(range(top, bottom), range(left, right))
        for place in product(*span):
            del unseen[place]
        yield table.rows[top][left], span


def _is_list_item(block: PdfBlock) -> bool:
    return isinstance(block, PdfParagraph) and bool(block.marker) and not block.heading_level


def _shorten_dot_leaders(run: Run) -> Run:
    return run._replace(text=DOT_LEADER.sub("… ", run.text)) if DOT_LEADER.search(run.text) else run


def _split_runs(line: list[Run], offset: int) -> tuple[list[Run], list[Run]]:
    """The runs before and after so many characters."""
    before, after = [], []
    for run in line:
        if offset > 0:
            before.append(run._replace(text=run.text[:offset]))
        if offset < len(run.text):
            after.append(run._replace(text=run.text[max(offset, 0) :]))
        offset -= len(run.text)
    return before, after


def _finish_sentence(blocks: list[PdfBlock], next_blocks: list[PdfBlock]) -> None:
    """Move the rest of a sentence back from the next page, so that no page marker interrupts it."""
    rest = next_blocks[0] if next_blocks else None
    if not isinstance(rest, PdfParagraph):
        return
    start = continued_paragraph(blocks, rest)
    if not start:
        return
    for index, line in enumerate(rest.lines):
        sentence_end = _SENTENCE_END.search("".join(run.text for run in line))
        if sentence_end:
            head, tail = _split_runs(line, sentence_end.end())
            start.lines += [*rest.lines[:index], head]
            rest.lines = [runs for runs in (tail, *rest.lines[index + 1 :]) if runs]
            if not rest.lines:
                del next_blocks[0]
            return
    # Text with no end of a sentence stays on its page, unless it is the short end of a list item or of a phrase.
    if len(rest.lines) <= _MAX_MOVED_LINES and (rest.text[0].islower() or start.marker):
        start.lines += rest.lines
        del next_blocks[0]
