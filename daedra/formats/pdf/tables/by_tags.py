"""Tables in a tagged PDF, whose structure tree says to which cell each piece of marked content belongs."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, groupby, takewhile
from typing import Any, NamedTuple

from ....runtime.deadline import Deadline
from ..blocks import FoundTable, PdfTable
from ..file.objects import Dictionary, array, dictionary, entry, number, resolve, text
from ..text.direction import is_right_to_left
from ..text.lines import Extent, TextLine, extent
from ..text.rows import TextRow, group_rows
from .cells import GridCell
from .columns import MAX_COLUMNS, has_cells
from .grid import as_table

_MAX_DEPTH = 12
_MAX_SPAN = 60
# A cell with more text than this holds an article, in a table that only lays out the page.
_MAX_CELL_CHARS = 1500

_Extents = dict[GridCell, Extent]


class _CellPlace(NamedTuple):
    """Elements of the structure tree. pypdf resolves each only once, so they can be compared by identity."""

    cell: Dictionary
    row: Dictionary
    table: Dictionary


class _PageStructure:
    def __init__(self, parents: list[Any]) -> None:
        #: For each id of marked content, the element that holds it.
        self._parents = parents
        self._places: dict[int | None, _CellPlace | None] = {None: None}

    def place_of(self, content_id: int | None) -> _CellPlace | None:
        if content_id is not None and content_id not in self._places:
            is_listed = 0 <= content_id < len(self._parents)
            self._places[content_id] = _cell_around(resolve(self._parents[content_id])) if is_listed else None
        return self._places[content_id]


def find_by_tags(catalog: Dictionary, page: Dictionary, rows: list[TextRow], deadline: Deadline) -> list[FoundTable]:
    # Reading an element is slow, so the tree is asked first only about text that stands beside other text.
    likely = [row[-1].fragments[0].content_id for row in rows if has_cells(row)]
    if "/StructParents" not in page or all(content_id is None for content_id in likely):
        return []
    tree = dictionary(dictionary(catalog, "/StructTreeRoot"), "/ParentTree")
    structure = _PageStructure(_look_up(tree, number(page, "/StructParents")))
    if not any(map(structure.place_of, likely)):
        return []
    lines_by_table: defaultdict[int, list[TextLine]] = defaultdict(list)
    rows_by_table: defaultdict[int, dict[int, Dictionary]] = defaultdict(dict)
    row_tops: dict[int, float] = {}
    cells: defaultdict[int, GridCell] = defaultdict(GridCell)
    for line in sorted(chain.from_iterable(rows), key=lambda line: line.draw_order):
        deadline.check()
        parts = list(_parts_by_cell(line, structure))
        if len({id(place.table) if place else None for place, _ in parts}) > 1:
            continue
        for place, part in parts:
            if place:
                cells[id(place.cell)].lines.append(part)
                rows_by_table[id(place.table)][id(place.row)] = place.row
                row_tops[id(place.row)] = min(part.y, row_tops.get(id(place.row), math.inf))
        if parts and parts[0][0]:
            lines_by_table[id(parts[0][0].table)].append(line)
    found = []
    for key, lines in lines_by_table.items():
        # The order of drawing will not do, as floated and positioned text is drawn before or after the rest.
        table = _build(sorted(rows_by_table[key].values(), key=lambda row: row_tops[id(row)]), cells, lines)
        if table:
            found.append(FoundTable(table, lines))
    return found


def _parts_by_cell(line: TextLine, structure: _PageStructure) -> Iterator[tuple[_CellPlace | None, TextLine]]:
    places = [(structure.place_of(fragment.content_id), fragment) for fragment in line.fragments]
    for _, group in groupby(places, key=lambda pair: id(pair[0].cell) if pair[0] else None):
        members = list(group)
        part = TextLine([fragment for _, fragment in members], line.draw_order)
        if part.text:
            yield members[0][0], part


def _look_up(node: Dictionary, key: float) -> list[Any]:
    """The array at this key of a number tree."""
    for _ in range(_MAX_DEPTH):
        pairs = array(node, "/Nums")
        for listed, value in zip(pairs[::2], pairs[1::2], strict=False):
            if listed == key:
                parents = resolve(value)
                return parents if isinstance(parents, list) else []
        node = next((kid for kid in array(node, "/Kids") if _has_key(kid, key)), {})
    return []


def _has_key(node: Any, key: float) -> bool:
    limits = array(node, "/Limits")
    return len(limits) == 2 and bool(resolve(limits[0]) <= key <= resolve(limits[1]))


def _cell_around(element: Any) -> _CellPlace | None:
    cell = _ancestor(element, ("/TD", "/TH"))
    row = _ancestor(cell, ("/TR",))
    table = _ancestor(row, ("/Table",))
    return _CellPlace(cell, row, table) if table else None


def _ancestor(element: Any, kinds: tuple[str, ...]) -> Dictionary:
    for _ in range(_MAX_DEPTH):
        if not isinstance(element, dict):
            break
        if text(element, "/S") in kinds:
            return element
        element = entry(element, "/P")
    return {}


def _span(cell: Dictionary, key: str) -> int:
    attributes = array(cell, "/A") or [entry(cell, "/A")]
    return min(max(1, *(int(number(each, key)) for each in attributes)), _MAX_SPAN)


def _reading_extent(cell: GridCell, right_to_left: bool) -> Extent:
    """Where its text starts and ends, growing in the direction of reading."""
    left, right = extent(cell.lines)
    return (-right, -left) if right_to_left else (left, right)


def _by_position(elements: list[Any], cells: defaultdict[int, GridCell], extents: _Extents) -> list[Any]:
    """A row's cells as they stand on the page, as some programs tag them out of order. Empty ones stay in place."""
    filled = [element for element in elements if cells[id(element)].lines]
    ordered = iter(sorted(filled, key=lambda element: extents[cells[id(element)]]))
    return [next(ordered) if cells[id(element)].lines else element for element in elements]


def _contradicts_positions(places: list[dict[int, GridCell]], width: int, extents: _Extents) -> bool:
    """Whether a cell stands wholly before one that the tags put into an earlier column, or is flush with it."""
    furthest = -math.inf
    starts: set[int] = set()
    for column in range(width):
        own = [
            extents[row[column]]
            for row in places
            if row.get(column) in extents and row[column] not in (row.get(column - 1), row.get(column + 1))
        ]
        if any(end < furthest or round(start) in starts for start, end in own):
            return True
        starts.update(round(start) for start, _ in own)
        furthest = max([furthest, *(start for start, _ in own)])
    return False


def _place_cells(
    rows: list[Dictionary], cells: defaultdict[int, GridCell], extents: _Extents, column_ends: list[float]
) -> list[dict[int, GridCell]]:
    """The cell in each column of each row. A cell skips the columns that end before its text starts."""
    places: list[dict[int, GridCell]] = [{} for _ in rows]
    for index, row in enumerate(rows):
        column = 0
        elements = _by_position(
            [resolve(kid) for kid in array(row, "/K")[:MAX_COLUMNS] or [entry(row, "/K")]], cells, extents
        )
        for position, element in enumerate(elements):
            cell = cells[id(element)]
            start = extents[cell][0] if cell.lines else -math.inf
            width = _span(element, "/ColSpan")
            last_possible = len(column_ends) - (len(elements) - position)
            while column in places[index] or (width == 1 and column < last_possible and column_ends[column] < start):
                places[index].setdefault(column, GridCell())
                column += 1
            for covered in places[index : index + _span(element, "/RowSpan")]:
                covered.update(dict.fromkeys(range(column, min(column + width, MAX_COLUMNS)), cell))
            column += width
    return places


def _column_ends(places: list[dict[int, GridCell]], width: int, extents: _Extents) -> list[float]:
    """Where the text of each column ends, in the rows that have all their cells."""
    ends = [-math.inf] * width
    for row in places:
        if sorted(row) == list(range(width)):
            for column, cell in row.items():
                if cell.lines and row.get(column + 1) is not cell:
                    ends[column] = max(ends[column], extents[cell][1])
    return ends


def _count_head_rows(rows: list[Dictionary]) -> int:
    def is_head(row: Dictionary) -> bool:
        kinds = {text(resolve(cell), "/S") for cell in array(row, "/K")}
        return kinds == {"/TH"} or text(entry(row, "/P"), "/S") == "/THead"

    count = len(list(takewhile(is_head, rows)))
    return count if 1 < count < len(rows) else 1


def _build(rows: list[Dictionary], cells: defaultdict[int, GridCell], lines: list[TextLine]) -> PdfTable | None:
    """None if the tags do not make a table of at least two columns that holds all the lines."""
    right_to_left = is_right_to_left("".join(line.text for line in lines))
    extents = {cell: _reading_extent(cell, right_to_left) for cell in cells.values() if cell.lines}
    places = _place_cells(rows, cells, extents, column_ends=[])
    width = max(map(len, places))
    # Chromium leaves out the tags of empty cells.
    if any(len(row) < width for row in places):
        places = _place_cells(rows, cells, extents, _column_ends(places, width, extents))
    if width < 2 or len(rows) < 2 or _contradicts_positions(places, width, extents):
        return None
    grid = [[row.get(column) or GridCell() for column in range(width)] for row in places]
    lengths = [sum(len(line.text) for line in cell.lines) for cell in set(chain.from_iterable(grid))]
    # Spaces are lost where a line is split between cells.
    is_whole = sum(lengths) >= sum(len(line.text.replace(" ", "")) for line in lines)
    if not is_whole or max(lengths) > _MAX_CELL_CHARS or len(group_rows(lines)) < 2:
        return None
    table = as_table(grid)
    table.head_rows = _count_head_rows(rows)
    table.has_tagged_head = True
    return table if len(table.rows[0]) > 1 else None
