"""Finding tables by their rules and filled cells, before a page is split into columns."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import chain, islice, pairwise

from ....runtime.deadline import Deadline
from ..blocks import CAPTION, FoundTable, PdfTable, cell_text, ends_sentence
from ..content.drawing import RULE_TOLERANCE, Drawing, Rule
from ..geometry import Rectangle
from ..text.lines import HEADING_SIZE_RATIO, TextLine, most_common_size
from ..text.rows import TextRow, group_rows
from .cells import wraps_to
from .columns import has_cells
from .grid import read_grid
from .heads import MAX_HEAD_LINES
from .lookalikes import is_chart, is_contents, is_side_by_side_prose
from .numbers import NUMBER, is_amount
from .outer_rows import is_code_beside, rows_above, rows_below, stick_out
from .regions import TableRegion, covers, grids, rules_and_edges, stacks

# This bounds the time for one table, within which the deadline is not checked.
_MAX_PAGE_LINES = 5000
_MAX_HEAD_LINES = 5
_MAX_FRAME_RULES = 4
_MIN_SINGLE_COLUMN_ROWS = 5
_MAX_SPACE = 1.5
# In points.
_MIN_CELL_HEIGHT = 10
_MIN_RULE_INDENT = 10
# A line that is alone in its row and wider than this share of the rules is prose.
_PROSE_WIDTH_SHARE = 0.7
_MAX_PROSE_INDENT = 4
# A taller space without text between two rules ends a table.
_MAX_EMPTY_BAND = 2.5
# From the outermost rule to a row beyond it.
_MAX_OUTER_ROW_DISTANCE = 1.6


class _PageText:
    """The lines that no table has taken yet."""

    def __init__(self, lines: list[TextLine]) -> None:
        self._lines = sorted(lines, key=lambda line: line.middle)
        self._middles = [line.middle for line in self._lines]
        self.taken: set[TextLine] = set()

    def touching(self, box: Rectangle) -> list[TextLine]:
        level = self._lines[bisect_left(self._middles, box.top) : bisect_right(self._middles, box.bottom)]
        return [line for line in level if line.right > box.left and line.left < box.right and line not in self.taken]

    def is_last(self, lines: list[TextLine]) -> bool:
        """Whether no text stands below these lines."""
        return self._lines[-1] in lines if lines else False


def find_by_rules(
    lines: list[TextLine], drawing: Drawing, page_box: Rectangle, deadline: Deadline
) -> Iterator[FoundTable]:
    if not (drawing.horizontal or drawing.fills) or len(lines) > _MAX_PAGE_LINES:
        return
    text = _PageText(lines)
    page = rules_and_edges(drawing, page_box, lambda box: _is_listing(box, page_box, text))
    if len(page.horizontal) < 2:
        return
    all_stacks = stacks(page)
    for region in _regions(page, all_stacks, text, drawing, deadline):
        if deadline.expired:
            return
        inside = text.touching(region.box)
        rows = group_rows(inside)
        is_cut_off = len(rows) == 1 and text.is_last(rows[0]) and _inner_rules(drawing.vertical, region.box)
        if (len(rows) < 2 and not is_cut_off) or stick_out(inside, region.box) or is_contents(rows):
            continue
        table = read_grid(inside, region, drawing)
        if (
            table
            and (_has_rows_and_columns(table) or (is_cut_off and len(table.rows[0]) > 1))
            and not is_chart(table, inside, drawing)
        ):
            text.taken.update(inside)
            yield FoundTable(table, inside)
    for stack in all_stacks:
        if deadline.expired:
            return
        if found := _single_column(stack, text):
            text.taken.update(found.lines)
            yield found


def _is_listing(fill: Rectangle, page_box: Rectangle, text: _PageText) -> bool:
    """Whether it is the ground of a block of code. Its edges would enclose whatever stands between two such blocks."""
    lines = text.touching(fill) if fill.width > page_box.width / 2 else []
    if not lines or not all(line.fragments[0].monospaced for line in lines):
        return False
    gaps = [(after.left - before.right) / after.size for row in group_rows(lines) for before, after in pairwise(row)]
    return sum(1 for gap in gaps if gap > _MAX_SPACE) < len(lines) / 3


def _single_column(stack: list[Rule], text: _PageText) -> FoundTable | None:
    """Short entries, each between two rules. Fewer of them may be a title page or a form."""
    if len(stack) <= _MIN_SINGLE_COLUMN_ROWS:
        return None
    lines = []
    for above, below in pairwise(stack):
        band = Rectangle(above.start, above.position, above.end, below.position)
        inside = text.touching(band)
        if len(inside) != 1 or band.height > _MAX_EMPTY_BAND * inside[0].size or stick_out(inside, band, overhang=0):
            return None
        lines += inside
    if any(line.monospaced or ends_sentence(line.text) for line in lines):
        return None
    return FoundTable(PdfTable.of([[[line.runs]] for line in lines], lines), lines)


def _regions(
    page: TableRegion, all_stacks: list[list[Rule]], text: _PageText, drawing: Drawing, deadline: Deadline
) -> Iterator[TableRegion]:
    """Grids of drawn lines come first. Then the largest regions do, as a stripe may be part of a larger table."""
    rest = []
    for grid in grids(page, deadline):
        lines = text.touching(grid.box)
        positions = sorted({rule.position for rule in grid.horizontal})
        # A single row of filled cells is only the head or a stripe of a table, unless the page's end cuts that off.
        is_cut_off = text.is_last(lines) and _inner_rules(drawing.vertical, grid.box)
        if len({bisect_right(positions, line.middle) for line in lines}) < 2 and not is_cut_off:
            continue
        # A frame around the page, or around an article, may have a rule between its columns.
        if len(positions) <= _MAX_FRAME_RULES and is_side_by_side_prose(group_rows(lines)):
            continue
        if _inner_rules(drawing.vertical, grid.box):
            yield _with_outer_rows(grid, text, page.horizontal, drawing.horizontal)
        else:
            rest.append(grid)
    for stack in all_stacks:
        if deadline.expired:
            return
        for rules in _tabular_stretches(stack, text, page.vertical, drawing.horizontal):
            box = Rectangle(rules[0].start, rules[0].position, rules[0].end, rules[-1].position)
            # The rule between two rows starts later if they share their first cell.
            shorter = [
                rule
                for rule in page.horizontal
                if box.top < rule.position < box.bottom
                and abs(rule.end - box.right) < RULE_TOLERANCE
                and box.left + _MIN_RULE_INDENT < rule.start < box.right - box.width / 2
            ]
            rest.append(TableRegion(box, sorted(rules + shorter), _inner_rules(page.vertical, box)))
    for region in sorted(rest, key=lambda region: -round(region.box.width) * round(region.box.height)):
        grown = _with_outer_rows(_with_labels_beside(region, text), text, page.horizontal, drawing.horizontal)
        yield _with_labels_beside(grown, text)


def _with_labels_beside(region: TableRegion, text: _PageText) -> TableRegion:
    """Stripes and rules often leave out a first column whose cells span several rows, but it is drawn with the rest."""
    box = region.box
    orders = [line.draw_order for line in text.touching(box)]
    beside = [line for line in text.touching(box._replace(left=-math.inf, right=box.left)) if line.right < box.left]
    if not orders or not beside:
        return region
    first, last = min(orders), max(orders)
    labels = [
        line for line in beside if first - _MAX_HEAD_LINES <= line.draw_order < last and line.width < box.width / 2
    ]
    if len(labels) < len(beside) or all(line.draw_order < first for line in labels):
        return region
    side = [Rule(box.left, box.top, box.bottom)] if region.vertical else []
    return TableRegion(box._replace(left=min(line.left for line in labels)), region.horizontal, side + region.vertical)


def _inner_rules(vertical: list[Rule], box: Rectangle) -> list[Rule]:
    inner = box.grown(-2 * RULE_TOLERANCE)
    return [
        rule
        for rule in vertical
        if inner.left < rule.position < inner.right
        and min(rule.end, box.bottom) - max(rule.start, box.top) > _MIN_CELL_HEIGHT
    ]


def _has_rows_and_columns(table: PdfTable) -> bool:
    divided_rows = (row for row in table.rows if len({cell_text(cell) for cell in row if cell}) > 1)
    return len(list(islice(divided_rows, 2))) == 2


def _tabular_stretches(
    stack: list[Rule], text: _PageText, vertical: list[Rule], stroked: list[Rule]
) -> Iterator[list[Rule]]:
    """The stretches of rules that have a table's head and then only rows of cells between them."""
    stretch: list[Rule] = []
    size = 0.0
    for above, below in pairwise(stack):
        box = Rectangle(above.start, above.position, above.end, below.position)
        rows = group_rows(text.touching(box))
        if not rows:
            belongs = bool(stretch) and box.height < _MAX_EMPTY_BAND * size
        elif (len(rows) > 2 and _holds_wider_rule(box, stroked)) or (
            _lies_between_tables(rows, size if stretch else 0) and not _has_side(box, rows[0], vertical)
        ):
            belongs = False
        elif stretch:
            belongs = _are_table_rows(rows, box)
        else:
            belongs = _starts_table(rows, box, vertical) and _are_table_rows(rows, box)
        if belongs:
            stretch += [below] if stretch else [above, below]
            size = most_common_size(chain.from_iterable(rows)) if rows else size
        elif stretch:
            yield stretch
            stretch = []
    if stretch:
        yield stretch


def _holds_wider_rule(band: Rectangle, rules: list[Rule]) -> bool:
    """Another table may stand between two that happen to be equally wide."""
    inner = band.grown(-RULE_TOLERANCE)
    return any(
        inner.top < rule.position < inner.bottom
        and rule.start < inner.left
        and rule.end > inner.right
        and rule.end - rule.start > band.width + _MIN_RULE_INDENT
        for rule in rules[:_MAX_PAGE_LINES]
    )


def _starts_table(rows: list[TextRow], box: Rectangle, vertical: list[Rule]) -> bool:
    """Whether the band is a head, a title in a cell of its own, or a whole table of numbers."""
    divided = [row for row in rows if has_cells(row)]
    is_bold = all(line.bold for line in chain.from_iterable(rows))
    if len(rows) > (MAX_HEAD_LINES if is_bold else _MAX_HEAD_LINES):
        with_number = [row for row in divided if NUMBER.fullmatch(row[-1].text)]
        return len(with_number) > 0.6 * len(rows)
    return bool(divided) or (len(rows) == 1 and _has_side(box, rows[0], vertical))


def _has_side(box: Rectangle, row: TextRow, vertical: list[Rule]) -> bool:
    return any(abs(rule.position - box.left) < RULE_TOLERANCE and covers(rule, row[0].middle) for rule in vertical)


def _lies_between_tables(rows: list[TextRow], size_above: float) -> bool:
    """Whether the band holds a heading, or a line of text and then the head of another table that is as wide."""
    divided = [row for row in rows if has_cells(row)]
    size = most_common_size(chain.from_iterable(divided)) or size_above
    if size and any(not has_cells(row) and row[0].size > HEADING_SIZE_RATIO * size for row in rows):
        return True
    if len(divided) != 1 or len(rows) < 2 or rows[-1] is not divided[0]:
        return False
    above, head = rows[-2][0], rows[-1]
    is_apart = head[0].y - above.y > _MAX_OUTER_ROW_DISTANCE * size and above.left < head[0].right
    return is_apart and all(line.bold and not NUMBER.fullmatch(line.text) for line in head)


def _are_table_rows(rows: list[TextRow], box: Rectangle) -> bool:
    lines = list(chain.from_iterable(rows))
    if stick_out(lines, box) or any(CAPTION.match(row[0].text) for row in rows) or is_side_by_side_prose(rows):
        return False
    if len(lines) > 2 and all(line.monospaced for line in lines):
        return False
    prose = [row for row in rows if _is_prose(row, box)]
    if not any(map(has_cells, rows)) and len({round(line.left) for line in lines}) == 1:
        # A subheading within the table fills its band.
        return len(rows) == 1 and box.height < 3 * lines[0].size and (lines[0].bold or not prose)
    baselines = [box.top, *(row[0].y for row in rows), box.bottom]
    widest_gap = max(below - above for above, below in pairwise(baselines))
    return len(prose) <= len(rows) / 8 and widest_gap < 7 * lines[0].size


def _is_prose(row: TextRow, box: Rectangle) -> bool:
    if not has_cells(row):
        is_in_later_column = row[0].left - box.left > _MAX_PROSE_INDENT * row[0].size
        return row[-1].width > _PROSE_WIDTH_SHARE * box.width and not is_in_later_column
    # A justified line has wide spaces, but reaches from end to end. Cells stay clear of the ends of their rules.
    fills_width = max(abs(row[0].left - box.left), abs(row[-1].right - box.right)) < 1
    return fills_width and all(after.left - before.right < _MAX_SPACE * after.size for before, after in pairwise(row))


def _with_outer_rows(region: TableRegion, text: _PageText, page_rules: list[Rule], stroked: list[Rule]) -> TableRegion:
    """Take in a head above the first rule and rows below the last, as when only the inner rules are drawn."""
    box = region.box
    rows = group_rows(text.touching(box))
    with_cells = [row for row in rows if has_cells(row)]
    if not with_cells:
        return region
    size = rows[0][0].size
    while True:
        above = group_rows(text.touching(box._replace(top=box.top - _MAX_OUTER_ROW_DISTANCE * size, bottom=box.top)))
        if len(above) != 1 or not _is_further_row(above[0], rows, box):
            break
        box = box._replace(top=min(line.middle for line in above[0]) - size / 4)
    # A rule above a bold row is the top of the table.
    has_top_rule = any(abs(rule.position - region.box.top) < RULE_TOLERANCE for rule in stroked)
    if not (has_top_rule and all(line.bold for line in with_cells[0])):
        above = group_rows(text.touching(box._replace(top=box.top - 2 * MAX_HEAD_LINES * size, bottom=box.top)))
        if head := rows_above(above, group_rows(text.touching(box)), box):
            box = box._replace(top=min(line.middle for line in head[0]) - size / 4)
    box = box._replace(bottom=_bottom_of_last_row(box, rows, text))
    outer_rules = [
        rule
        for rule in page_rules
        if box.top < rule.position < region.box.top and covers(rule, box.left) and covers(rule, box.right)
    ]
    return region._replace(box=box, horizontal=outer_rules + region.horizontal)


def _is_further_row(row: TextRow, rows: list[TextRow], box: Rectangle) -> bool:
    """Whether it has about as many cells as the table's `rows`, or its cells line up with theirs."""
    if not has_cells(row) or stick_out(row, box) or CAPTION.match(row[0].text) or is_code_beside(row, rows):
        return False
    if len(row) >= max(map(len, rows)) - 1:
        return True
    cells = [cell for other in rows if has_cells(other) for cell in other]
    lefts, rights = {round(cell.left) for cell in cells}, {round(cell.right) for cell in cells}
    return all(round(line.left) in lefts or round(line.right) in rights for line in row)


def _count_amounts(rows: list[TextRow]) -> int:
    """Two cells may be so close that they are one line."""
    texts = [line.text for row in rows if len(row) > 1 for line in row]
    return sum(is_amount(text) or (text[0].isdecimal() and is_amount(text.split()[-1])) for text in texts)


def _bottom_of_last_row(box: Rectangle, rows: list[TextRow], text: _PageText) -> float:
    def is_row(row: TextRow) -> bool:
        return _is_further_row(row, rows, box) or bool(taken and _is_further_row(row, taken[-MAX_HEAD_LINES:], box))

    size = rows[0][0].size
    bottom = box.bottom
    taken: list[TextRow] = []
    while near := group_rows(text.touching(box._replace(top=bottom, bottom=bottom + _MAX_HEAD_LINES * size))):
        row, following = near[0], near[1:3]
        if is_code_beside(row, rows):
            break
        # Unless cells are set at the top, the first line of the tallest is alone on its baseline.
        starts_tall_cell = any(map(is_row, following)) and all(
            any(wraps_to(line, other) for other in chain.from_iterable(following)) for line in row
        )
        # Below the head's rule, a table that runs on to the next page or column has no further one.
        is_subheading = (
            len(row) == 1
            and row[0].bold
            and _count_amounts(following[:1]) > 1
            and is_row(following[0])
            and (bool(taken) or not _count_amounts(rows))
        )
        # A row of numbers is no note on the table, nor the head of another, so it may be further away.
        has_amounts = _count_amounts([row, *following] if starts_tall_cell or is_subheading else [row]) > 1
        if min(line.middle for line in row) - bottom > _MAX_OUTER_ROW_DISTANCE * size * (2 if has_amounts else 1):
            break
        if not (is_row(row) or starts_tall_cell or is_subheading or rows_below([row], taken, math.inf)):
            break
        taken.append(row)
        bottom = max(line.middle for line in row) + size / 4
    return bottom
