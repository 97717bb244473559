"""Finding tables. The other stages use only this entry, and each strategy has a module `by_...`.

- `find_by_tags` follows the structure tree of a tagged PDF. It comes first, while the page is read, so that a table's
  head is not dropped as a running header.
- `find_by_rules` follows the drawn rules and the filled cells.
- `find_by_continuation` follows the columns of the table that ends the page before.
- `find_by_alignment` follows the white space between cells. It comes last, within each column of the page, because
  columns of prose line up too.

The other modules hold what the strategies share: a table's `regions` and `outer_rows`, and the `lookalikes` that are no
tables. Unless tags give the cells, `grid` reads them from the table's `heads`, `columns`, `cells` and `numbers`.
`turned` headings and `typed` tables are first made into ordinary lines. `doubt` judges the result.
"""

from __future__ import annotations

from itertools import chain

from ....runtime.deadline import Deadline
from ..blocks import FoundTable, PageBlocks
from ..content.page import PdfPage
from ..text.lines import TextLine
from .by_alignment import find_by_alignment
from .by_continuation import continue_table, find_by_continuation, with_repeated_head
from .by_rules import find_by_rules
from .by_tags import find_by_tags
from .turned import set_turned_headings_upright

__all__ = ["continue_table", "find_by_alignment", "find_by_tags", "find_page_tables", "set_turned_headings_upright"]


def find_page_tables(page: PdfPage, page_before: PageBlocks | None, deadline: Deadline) -> list[FoundTable]:
    """The tables that can be found before the page is split into columns."""
    blocks_before = page_before.blocks if page_before else []
    continued = find_by_continuation(blocks_before, page.rows)
    ruled = find_by_rules(list(chain.from_iterable(page.rows)), page.drawing, page.box, deadline)
    tagged = [with_repeated_head(blocks_before, page.rows, found) for found in page.tagged_tables]
    candidates = [*tagged, *ruled, *([continued] if continued else [])]
    chosen = []
    taken: set[TextLine] = set()
    # Where two strategies find the same table, the one with more lines wins, since tags leave out a repeated head.
    # In a tie, the earlier strategy wins.
    for found in sorted(candidates, key=lambda found: -len(found.lines)):
        if taken.isdisjoint(found.lines):
            chosen.append(found)
            taken.update(found.lines)
    return chosen
