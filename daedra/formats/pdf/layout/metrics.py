"""The margins and the line spacing of a column, against which its lines are judged."""

from __future__ import annotations

from collections import defaultdict
from itertools import pairwise
from statistics import median_low

from ..text.characters import UNSPACED_SCRIPT
from ..text.direction import is_right_to_left
from ..text.lines import TextLine, most_common_size
from ..text.rows import TextRow

#: In points. Text larger than this is set like a heading.
LARGE_FONT_SIZE = 13

# A page's only column must be wider than this share of the page, or its longest line may fall short of the margin.
_MIN_WIDTH_SHARE = 0.55
# Line spacing is the distance between baselines.
_MIN_LINE_SPACING = 0.9
_MAX_LINE_SPACING = 2.5
_DEFAULT_LINE_SPACING = 1.4
_LARGE_LINE_SPACING = 1.35
_LINE_SPACING_TOLERANCE = 0.2
_MIN_SPACING_SAMPLES = 3
_UNSPACED_WORD_CHARS = 2


class ColumnMetrics:
    """Horizontal positions here grow in the direction of reading: for right-to-left text they are negated."""

    def __init__(self, rows: list[TextRow], *, page_width: float | None) -> None:
        """`page_width` is given if this is the page's only column."""
        self.row_count = len(rows)
        self._right_to_left = is_right_to_left("".join(row[0].text for row in rows))
        self.start = min(self.start_of(line) for row in rows for line in row)
        self.end = max(self.end_of(line) for row in rows for line in row)
        self.width = self.end - self.start
        #: Whether `end` is the real margin, and not just the end of the longest of a few short lines.
        self.margin_is_known = self.width > _MIN_WIDTH_SHARE * (page_width or 0)
        self.body_size = most_common_size(line for row in rows for line in row)
        self._line_spacing = _line_spacing(rows)
        self._spacing_by_size = self._spacings_within_sentences(rows)

    def start_of(self, line: TextLine) -> float:
        return -line.right if self._right_to_left else line.left

    def end_of(self, line: TextLine) -> float:
        return -line.left if self._right_to_left else line.right

    def are_close(self, above: TextLine, line: TextLine) -> bool:
        """Whether two lines are no further apart than those of one paragraph."""
        is_large = line.size > LARGE_FONT_SIZE
        size = min(line.size, self.body_size) if is_large else line.size
        spacing = max(self._line_spacing, self._spacing_by_size.get(round(size), 0), is_large * _LARGE_LINE_SPACING)
        return line.y - above.y < (spacing + _LINE_SPACING_TOLERANCE) * max(line.size, above.size)

    def is_full(self, above: TextLine, line: TextLine, margin: float) -> bool:
        """Whether the first word of `line` would not have fitted on the line above."""
        if UNSPACED_SCRIPT.match(line.text):
            word_chars = _UNSPACED_WORD_CHARS
        else:
            first_word, _, _ = line.text.partition(" ")
            word_chars = len(first_word) + len(" ")
        word_width = word_chars * line.width / len(line.text)
        return self.end_of(above) + word_width + line.size > margin

    def _spacings_within_sentences(self, rows: list[TextRow]) -> dict[int, float]:
        """By font size. Widely spaced prose may share its column with closely set tables or notes."""
        spacings: defaultdict[int, list[float]] = defaultdict(list)
        for above_row, row in pairwise(rows if self.margin_is_known else ()):
            above, line = above_row[-1], row[0]
            spacing = (line.y - above.y) / line.size
            if (
                len(row) == 1
                and line.text[0].islower()
                and (above.text[-1].isalnum() or above.text[-1] == ",")
                and spacing < _MAX_LINE_SPACING
                and not line.monospaced
                and self.is_full(above, line, self.end)
            ):
                spacings[round(line.size)].append(spacing)
        return {size: median_low(each) for size, each in spacings.items()}


def _line_spacing(rows: list[TextRow]) -> float:
    """The spacing within paragraphs. It is taken from the closest fifth of the rows, as other gaps are wider."""
    every_spacing = ((below[0].y - above[0].y) / below[0].size for above, below in pairwise(rows))
    spacings = sorted(spacing for spacing in every_spacing if spacing > _MIN_LINE_SPACING)
    if len(spacings) < _MIN_SPACING_SAMPLES:
        return _DEFAULT_LINE_SPACING
    return min(spacings[len(spacings) // 5], _MAX_LINE_SPACING)
