"""What only lines up like a table: charts, contents, indexes, prose, notes, equations and code."""

from __future__ import annotations

import re
from collections import Counter
from itertools import chain, pairwise

from ..blocks import PdfTable, cell_text
from ..content.drawing import Drawing
from ..geometry import Rectangle
from ..text.characters import LONG_WORD
from ..text.lines import MARGIN_NOTE_SIZE_RATIO, SCRIPT_SIZE_RATIO, TextLine, bounds
from ..text.rows import TextRow, join_lines
from .numbers import is_amount

# Cells among drawn shapes are the labels of a chart if under this share of them have text.
_MIN_FILLED_SHARE = 0.75
# Bars of this many different sizes make a chart.
_MIN_CHART_MARKS = 3
_MAX_LABEL_CHARS = 20
_MAX_COMPARED_MARKS = 300
# A shape that is smaller than this many ems is an icon or a bullet.
_MIN_SHAPE_SIZE = 2
_MAX_SCATTERED_ROWS = 4
_MIN_PROSE_ROWS = 6
_MIN_PROSE_CHARS = 28
_MIN_TITLE_CHARS = 8
# In ems.
_MAX_SPACE = 2.5
_SAME_SPACE_TOLERANCE = 0.05

_PAGE_NUMBER = re.compile(r"\d{1,4}|[ivxl]{1,6}")
_LEADER_AND_PAGE = re.compile(r"(?:[.·] ?){4} ?(\d{1,4})$")
_SECTION_NUMBER = re.compile(r"(?:\w+ )?[\dIVXA-Z][\d.IVX]*[.:)]?")
_SUBSECTION_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2})+\.?")
_EQUATION_NUMBER = re.compile(r"\([A-Z]?[\d.]+[a-z]?\)")
_RELATION = re.compile(r"[=≤≥≈≡∑∫]")


def is_chart(table: PdfTable, lines: list[TextLine], drawing: Drawing) -> bool:
    """Whether the cells are scattered labels among bars or curves."""
    cells = list(chain.from_iterable(table.rows))
    if all(cells) and any(LONG_WORD.search(line.text) for line in lines):
        return False
    filled_share = sum(map(bool, cells)) / len(cells)
    # The scales of charts that stand side by side.
    if filled_share < 1 / 2 and not any(map(str.isalpha, "".join(line.text for line in lines))):
        return True
    head, *body = table.rows
    has_words = any(LONG_WORD.search(cell_text(cell)) for cell in head)
    if has_words and all(head[1:]) and len(head) > 2 and all(row[0] for row in body):
        return False
    if sum(1 for line in lines if len(line.text) > _MAX_LABEL_CHARS) > len(lines) / 3:
        return False
    size = lines[0].size
    box = bounds(lines)
    shapes = [
        shape
        for shape in drawing.shapes
        if shape.overlaps(box) and not shape.contains(box) and max(shape.width, shape.height) > _MIN_SHAPE_SIZE * size
    ]
    return (filled_share < _MIN_FILLED_SHARE and bool(shapes)) or _has_bars(box, lines, drawing)


def _has_bars(box: Rectangle, lines: list[TextLine], drawing: Drawing) -> bool:
    """The filled cells of a table line up with each other on all sides. Bars end anywhere."""
    around = box.grown(lines[0].size)
    fills = [fill.box for fill in drawing.fills if fill.box.overlaps(around)][:_MAX_COMPARED_MARKS]
    # Highlighted cells have the same few sizes.
    bar_sizes = set()
    for fill in fills:
        size = (round(fill.width), round(fill.height))
        if size in bar_sizes or fill.width >= box.width or _lines_up(fill, fills) or _is_shading(fill, lines):
            continue
        bar_sizes.add(size)
        if len(bar_sizes) == _MIN_CHART_MARKS:
            return True
    return False


def _is_shading(fill: Rectangle, lines: list[TextLine]) -> bool:
    """Whether it lies behind words. A bar has at most its value on it."""
    return any(
        fill.left < line.centre < fill.right and fill.top < line.middle < fill.bottom and LONG_WORD.search(line.text)
        for line in lines
    )


def _lines_up(box: Rectangle, others: list[Rectangle]) -> bool:
    """Whether another box of the same height stands right beside this one."""
    return any(
        abs(other.top - box.top) < 1
        and abs(other.bottom - box.bottom) < 1
        and min(abs(other.left - box.right), abs(other.right - box.left)) < 3
        for other in others
    )


def is_contents(rows: list[TextRow]) -> bool:
    """Whether each row is a title, perhaps with its number, and then a page number that never falls."""
    after_dots = [_LEADER_AND_PAGE.search(" ".join(line.text for line in row)) for row in rows]
    if len(pages := [int(match[1]) for match in after_dots if match]) > len(rows) / 2:
        return pages == sorted(pages)
    entries = [row for row in rows if len(row) > 1 and _PAGE_NUMBER.fullmatch(row[-1].text)]
    others = [row for row in rows if len(row) > 1 and not _PAGE_NUMBER.fullmatch(row[-1].text)]
    if len(entries) < 2 or any(len(row) > 2 or not _SECTION_NUMBER.fullmatch(row[0].text) for row in others):
        return False
    if any(len(row) > 3 or (len(row) == 3 and not _SECTION_NUMBER.fullmatch(row[0].text)) for row in entries):
        return False
    titles = [row[-2].text for row in entries]
    are_long = sum(map(len, titles)) >= _MIN_TITLE_CHARS * len(titles)
    if not (are_long or all(row[-1].bold for row in entries)) or not any(map(LONG_WORD.search, titles)):
        return False
    pages = [int(row[-1].text) for row in entries if row[-1].text.isdecimal()]
    return pages == sorted(pages)


def are_listed_items(rows: list[TextRow]) -> bool:
    """Whether one sign starts each row, or commas and dots lead from cell to cell, as in an index."""
    divided = [row for row in rows if len(row) > 1]
    sign = divided[0][0].text if divided else ""
    if len(sign) == 1 and not sign.isalnum() and all(len(row) == 2 and row[0].text == sign for row in divided):
        return True
    lines = list(chain.from_iterable(divided))
    return sum(1 for line in lines if line.text.endswith(",") or ". ." in line.text) > len(lines) / 3


def is_numbered_heading(row: TextRow) -> bool:
    return (
        len(row) == 2 and row[0].bold and bool(_SUBSECTION_NUMBER.fullmatch(row[0].text)) and not is_amount(row[1].text)
    )


def are_scattered_labels(table: PdfTable) -> bool:
    """Whether a few rows without numbers leave so many cells empty that they may line up by chance."""
    cells = {id(cell): cell_text(cell) for row in table.rows for cell in row if cell}.values()
    is_sparse = len(cells) <= _MIN_FILLED_SHARE * len(table.rows) * len(table.rows[0])
    return is_sparse and len(table.rows) <= _MAX_SCATTERED_ROWS and not any(map(is_amount, cells))


def are_margin_notes(rows: list[TextRow]) -> bool:
    """Whether the first column has words in small type beside lines of prose."""
    return all(
        row[0].size < MARGIN_NOTE_SIZE_RATIO * row[-1].size
        and not row[0].text.isdecimal()
        and len(row[-1].text) > _MIN_PROSE_CHARS
        for row in rows
        if len(row) > 1
    )


def is_numbered_code(row: TextRow) -> bool:
    """Whether it is a line of a listing, after its number in small type."""
    if not row[-1].fragments[-1].monospaced:
        return False
    return any(
        code.monospaced
        and number.text.strip().isdecimal()
        and number.size < SCRIPT_SIZE_RATIO * code.size
        and abs(number.y - code.y) < 1
        for number, code in pairwise(fragment for line in row for fragment in line.fragments)
    )


def are_footnotes(table: PdfTable) -> bool:
    """Whether each row, the first too, is the next number and then a long note."""
    numbers = [cell_text(row[0]) for row in table.rows]
    if len(table.rows[0]) != 2 or not all(number.isdecimal() and len(number) <= 4 for number in numbers):
        return False
    lengths = [len(cell_text(note)) for _, note in table.rows]
    count_on = all(int(below) == int(above) + 1 for above, below in pairwise(numbers))
    # The rows of a table are numbered from 1, while footnotes count on from the pages before.
    are_later_notes = numbers[0] != "1" and min(lengths) > _MIN_PROSE_CHARS
    return count_on and (are_later_notes or max(lengths) > 2 * _MIN_PROSE_CHARS)


def is_side_by_side_prose(rows: list[TextRow]) -> bool:
    """Whether sentences continue from row to row, both in the first column and in the last."""
    divided = [row for row in rows if len(row) > 1]
    if len(divided) < _MIN_PROSE_ROWS:
        return False
    sides = [row[0] for row in divided], [row[-1] for row in divided]
    return all(map(_is_running_text, sides))


def are_wide_spaces(rows: list[TextRow]) -> bool:
    """Whether the gaps are the spaces of justified text: they are narrow, and the words after them do not line up."""
    gaps = [(after.left - before.right) / after.size for row in rows for before, after in pairwise(row)]
    later = [line for row in rows for line in row[1:]]
    if not later or max(gaps) > _MAX_SPACE:
        return False
    # In an index, the same space follows each term, however long that is.
    if max(gaps) - min(gaps) < _SAME_SPACE_TOLERANCE and all(len(row) <= 2 for row in rows):
        return not all(abs(line.left - later[0].left) < 1 for line in later)
    if any(is_amount(line.text) for line in later):
        return False
    # Justified lines all end at the margin, so their last words show nothing.
    margin = max(line.right for line in later)
    later = [line for line in later if margin - line.right > 2]
    places = [[("left", line.left), ("right", line.right), ("centre", line.centre)] for line in later]
    counts = Counter((side, round(x)) for each in places for side, x in each)
    lined_up = sum(1 for each in places if any(counts[side, round(x)] > 1 for side, x in each))
    return lined_up < len(later) / 2


def _is_running_text(lines: list[TextLine]) -> bool:
    long_lines = [line for line in lines if len(line.text) >= _MIN_PROSE_CHARS]
    continuing = [line for above, line in pairwise(lines) if line.text[0].islower() and " " in above.text]
    return len(long_lines) > 0.7 * len(lines) and len(continuing) >= len(lines) / 2


def are_equations(rows: list[TextRow]) -> bool:
    """Whether the rows are formulas with their numbers, or the parts of one that stand above and below its line."""
    numbered = [row for row in rows if len(row) > 1 and _EQUATION_NUMBER.fullmatch(row[-1].text)]
    lines = list(chain.from_iterable(rows))
    if not any(_RELATION.search(line.text) for line in lines):
        return False
    if numbered and all(_RELATION.search("".join(line.text for line in row)) for row in numbered):
        return True
    # A derivation leaves out its left side after the first line.
    if any(row[0].text == "=" for row in rows):
        return True
    overlap = any(below[0].y - above[0].y < 0.85 * above[0].size for above, below in pairwise(rows))
    return overlap and sum(1 for line in lines if LONG_WORD.search(line.text)) < len(lines) / 4


def is_commented_code(rows: list[TextRow]) -> bool:
    """Comments that line up beside code look like a second column, above all in another font."""
    mixed = [join_lines(row) for row in rows if not all(line.monospaced for line in row)]
    return sum(line.is_commented_code for line in mixed) > len(mixed) / 2
