"""Setting aside running headers, footers and page numbers: rows near a page's edge that nearby pages repeat."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from itertools import chain, pairwise
from statistics import median
from typing import NamedTuple

from ..content.page import PdfPage
from ..text.lines import TextLine, most_common_size
from ..text.rows import TextRow
from .metrics import LARGE_FONT_SIZE

# Pages compared on each side: enough for a header on odd pages only, few enough for one that changes by chapter.
NEIGHBOURS = 4
# With no more neighbours than this, one repeat is all that can be expected.
_FEW_NEIGHBOURS = 2
# The limits of a header or a footer. The margin is a share of the page's height.
_MAX_ROWS = 3
_MAX_CHARS = 300
_MARGIN_SHARE = 0.2
# Font sizes, relative to the body text. A row this large is a heading, even if the next slide has the same one.
_HEADING_SIZE_RATIO = 1.25
_SMALL_SIZE_RATIO = 0.95
_FOOTNOTE_NUMBER_SIZE_RATIO = 0.9
# A header is set off from the body by more than this many ems, and this many times the usual line spacing.
_MIN_GAP = 1.7
_MIN_GAP_SPACINGS = 1.2
# The first row of a table is within this many ems of its head.
_MAX_HEAD_GAP = 3
# In points.
_POSITION_TOLERANCE = 3

_MAX_PAGE_PREFIX_CHARS = 3
_MAX_LABEL_CHARS = len("appendixa")

_NOT_LETTERS = re.compile(r"[\W\d_]+")
_NUMBER = re.compile(r"\d{1,9}")
_ROMAN_NUMBER = re.compile(r"(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3})")
_PAGE_NUMBER = re.compile(r"\W*(?:page|p\.)?\s*(?P<number>\d{1,9})(?:\s*(?:of|/)\s*\d+)?\W*", re.IGNORECASE)


class _MarginRow(NamedTuple):
    """A row that may be a header or a footer."""

    row: TextRow
    #: The distance from the top of the page, or the negative distance from its bottom.
    position: float
    #: The text, with each of its `numbers` replaced by 0.
    template: str
    numbers: list[int]
    #: A number that stands by itself at either end of the row.
    page_number: int | None


class _PageMargins(NamedTuple):
    page: PdfPage
    rows: list[_MarginRow]
    has_body: bool
    body_size: float


def without_headers_and_footers(
    pages: Iterable[PdfPage], wanted: Container[int], seen: dict[str, int]
) -> Iterator[PdfPage]:
    """The wanted pages. Only a page and its neighbours are held in memory at a time.

    A header may be the only title, or say in which unit the amounts are, so each is kept once. `seen` has the words of
    those that were kept, with their pages.
    """
    # The padding lets the first and the last page reach the middle of the window.
    padding = [None] * NEIGHBOURS
    window: deque[_PageMargins | None] = deque(padding, maxlen=2 * NEIGHBOURS + 1)
    for margins in chain(map(_find_margins, pages), padding):
        window.append(margins)
        current = window[NEIGHBOURS] if len(window) == window.maxlen else None
        if current and current.page.number in wanted:
            neighbours = [other for other in window if other and other is not current and other.has_body]
            running = [each for each in current.rows if _is_header_or_footer(each, current, neighbours)]
            dropped = {id(each.row) for each in running}
            rows = [row for row in current.page.rows if id(row) not in dropped]
            page = replace(current.page, rows=rows, printed_number=_printed_number(current, neighbours))
            if page.rows:
                for each in sorted(running, key=lambda each: each.row[0].y):
                    new_lines = _new_lines(each.row, [current, *neighbours], seen)
                    (page.headers if each.position > 0 else page.footers).extend(new_lines)
            yield page


def _printed_number(current: _PageMargins, neighbours: list[_PageMargins]) -> int | None:
    """A number in the margin is the page's own if those of the pages nearby count along with it."""

    def offsets(margins: _PageMargins) -> list[int]:
        return [row.page_number - margins.page.number for row in margins.rows if row.page_number is not None]

    for offset in offsets(current):
        agreeing = sum(offset in offsets(other) for other in neighbours)
        if agreeing and 2 * agreeing >= len(neighbours):
            return current.page.number + offset
    return None


def _new_lines(row: TextRow, nearby: list[_PageMargins], seen: dict[str, int]) -> list[TextLine]:
    """The parts of a header whose words stand neither in an earlier header nor, as a title, in the text nearby."""
    number = nearby[0].page.number
    # The numbers that would stand here if those of the other pages count the pages.
    counters = {
        counter + number - other.page.number for other in nearby[1:] for each in other.rows for counter in each.numbers
    }
    repeated = {line.text for other in nearby[1:] for each in other.rows for line in each.row}
    lines = []
    for line in row:
        words = _words(line.text)
        numbers = _NUMBER.findall(line.text)
        fixed_numbers = [digits for digits in numbers if line.text in repeated or int(digits) not in counters]
        # Such as "A-12", or an ornament.
        is_wordless = len(words) <= _MAX_PAGE_PREFIX_CHARS and (
            fixed_numbers != numbers or len(line.text) < 2 or not (words or numbers)
        )
        if is_wordless or _PAGE_NUMBER.fullmatch(line.text) or _ROMAN_NUMBER.fullmatch(line.text):
            continue
        key = " ".join([words, *fixed_numbers])
        if key not in seen:
            seen[key] = number
            if not any(_has_title(margins, words) for margins in nearby):
                lines.append(line)
    return lines


def _words(text: str) -> str:
    return _NOT_LETTERS.sub("", text).casefold()


def _has_title(margins: _PageMargins, words: str) -> bool:
    """A header may put a word such as "Chapter" before the title."""
    in_margins = {id(each.row) for each in margins.rows}
    titles = (
        _words(line.text)
        for row in margins.page.rows
        if id(row) not in in_margins
        for line in row
        if line.bold or line.size > margins.body_size
    )
    return any(title and words.endswith(title) and len(words) - len(title) <= _MAX_LABEL_CHARS for title in titles)


def _find_margins(page: PdfPage) -> _PageMargins:
    body_size = most_common_size(chain.from_iterable(page.rows))
    margin_height = _MARGIN_SHARE * page.box.height
    found = []
    for rows_from_edge, edge in ((page.rows, page.box.top), (page.rows[::-1], page.box.bottom)):
        for row in _rows_before_gap(rows_from_edge, body_size):
            position = row[0].y - edge
            text = " ".join(line.text for line in row)
            size, page_number = max(line.size for line in row), _page_number(row)
            # Such as "Exhibit 3", whose number may rise with each page.
            is_numbered_title = len(row) == 1 and text[-1].isdecimal()
            is_prominent = size > LARGE_FONT_SIZE or (page_number is None and (row[0].bold or is_numbered_title))
            # A page may be filled by a table or a listing in smaller type than its header.
            is_heading = size >= _HEADING_SIZE_RATIO * body_size and is_prominent
            if (
                abs(position) < margin_height
                and len(text) < _MAX_CHARS
                and not (is_heading or _is_table_head(row, page))
            ):
                numbers = [int(digits) for digits in _NUMBER.findall(text)]
                template = _NUMBER.sub("0", text)
                found.append(_MarginRow(row, position, template, numbers, page_number))
    return _PageMargins(page, found, has_body=len(found) < len(page.rows), body_size=body_size)


def _is_table_head(row: TextRow, page: PdfPage) -> bool:
    """A table's head is repeated on every page too, but has its cells close below it."""
    if len(row) < 2 or _page_number(row) is not None:
        return False
    if any(row[0] in table.lines for table in page.tagged_tables):
        return True
    if any(
        row[0].right < rule.position < row[-1].left
        and rule.start < row[0].y
        and rule.end > row[0].y + _MAX_HEAD_GAP * row[0].size
        for rule in page.drawing.vertical
    ):
        return True
    below = next((other for other in page.rows if other[0].y > row[0].y), None)
    if not below or below[0].y - row[0].y > _MAX_HEAD_GAP * row[0].size or len(below) != len(row):
        return False
    return all(
        abs(head.left - cell.left) < 1 or (len(row) > 2 and abs(head.right - cell.right) < 1)
        for head, cell in zip(row, below, strict=True)
    )


def _page_number(row: TextRow) -> int | None:
    # A footnote starts with a number too, but that is in smaller type or is followed by a sentence.
    if len(row) > 1 and (row[0].size < _FOOTNOTE_NUMBER_SIZE_RATIO * row[1].size or row[-1].text.endswith(".")):
        return None
    match = _PAGE_NUMBER.fullmatch(row[0].text) or _PAGE_NUMBER.fullmatch(row[-1].text)
    return int(match["number"]) if match else None


def _rows_before_gap(rows: list[TextRow], body_size: float) -> list[TextRow]:
    """The first few rows, up to the last wide gap among them."""
    gaps = [abs(inner[0].y - outer[0].y) for outer, inner in pairwise(rows)]
    if not gaps:
        return rows
    wide_gap = _MIN_GAP * body_size
    # Otherwise the repeated head of a table with widely spaced rows would be taken for a page header.
    if len(gaps) > 2 * _MAX_ROWS:
        wide_gap = max(wide_gap, _MIN_GAP_SPACINGS * median(gaps))
    row_counts = [count for count, gap in enumerate(gaps[:_MAX_ROWS], 1) if gap > wide_gap]
    return rows[: max(row_counts, default=0)]


def _is_header_or_footer(candidate: _MarginRow, margins: _PageMargins, neighbours: list[_PageMargins]) -> bool:
    page = margins.page
    # A page number needs no repeat, unless it is all the text there is.
    if _is_lone_page_number(candidate, page) and (margins.has_body or neighbours):
        return True
    repeats = 0
    for neighbour in neighbours:
        distance = neighbour.page.number - page.number
        if any(_repeats(candidate, other, distance) for other in neighbour.rows):
            repeats += 1
    is_small_header = candidate.position > 0 and candidate.row[0].size < _SMALL_SIZE_RATIO * margins.body_size
    one_is_enough = len(neighbours) <= _FEW_NEIGHBOURS or candidate.page_number is not None or is_small_header
    return repeats >= (1 if one_is_enough else 2)


def _is_lone_page_number(candidate: _MarginRow, page: PdfPage) -> bool:
    is_outermost = candidate.row is page.rows[0] or candidate.row is page.rows[-1]
    if len(candidate.row) > 1 or not is_outermost:
        return False
    return candidate.page_number == page.number or bool(_ROMAN_NUMBER.fullmatch(candidate.template))


def _repeats(row: _MarginRow, other: _MarginRow, page_distance: int) -> bool:
    if abs(row.position - other.position) > _POSITION_TOLERANCE:
        return False
    # Beside a page number that counts on, the words may change, as the title of a section does.
    if row.page_number is not None and other.page_number == row.page_number + page_distance:
        return True
    if row.template != other.template:
        return False
    # Each number must stay the same or count the pages.
    return all(theirs - ours in (0, page_distance) for ours, theirs in zip(row.numbers, other.numbers, strict=True))
