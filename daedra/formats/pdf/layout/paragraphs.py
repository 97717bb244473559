"""Where a paragraph or a list item ends and the next one starts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from ....markdown import Run
from ..blocks import DOT_LEADER, PdfParagraph, ends_sentence
from ..text.characters import HANGUL, SOFT_HYPHEN, UNSPACED_SCRIPT
from ..text.lines import HEADING_SIZE_RATIO, TextLine, visible_fragments
from ..text.list_markers import CHECK_BOXES, ListMarker, find_marker
from .metrics import LARGE_FONT_SIZE, ColumnMetrics

# A greater change of font size, as a share of that size, starts a paragraph.
_MAX_SIZE_CHANGE = 0.08
# Lines that are this many and reach this share of the column's width have a margin of their own, as a quotation has.
_OWN_MARGIN_LINES = 3
_OWN_MARGIN_SHARE = 0.75
# Shares of the width up to the margin. A sentence, or a heading, may wrap after a line longer than this.
_WRAPPED_SENTENCE_SHARE = 0.5
_WRAPPED_HEADING_SHARE = 0.6
# Changes of indent from one line to the next.
_MIN_CENTRED_INDENT = 0.1
_MIN_HANGING_INDENT = 0.3
_MIN_PARAGRAPH_INDENT = 0.7
_MAX_WRAPPED_INDENT = 2
# A paragraph may go on in the next column if its last line ends within this share of the width from the margin.
_NEAR_MARGIN_SHARE = 0.2
# In a column with fewer rows than this, a single line that reaches the margin may merely be the longest.
_MIN_ROWS_FOR_MARGIN = 6
_MIN_WRAPPED_HEADING_WIDTH = 7
_SCATTERED_GAP = 3
_MIN_WRAPPED_CHARS = 8
_MAX_RAGGEDNESS = 2.2
_EAST_ASIAN = re.compile(f"{UNSPACED_SCRIPT.pattern}|{HANGUL.pattern}")
_CLAUSE_END = re.compile("[，。、；]|[가-힣][,.]")
_MANY_SPACES = re.compile(r"[^\W\d_] {12}")
_UNFINISHED_TITLE = re.compile(r"(?:[,&–-]| (?:and|or|of|the|for|in|on|to|with))$", re.IGNORECASE)


@dataclass(slots=True)
class _ParagraphLines:
    lines: list[TextLine]
    marker: ListMarker | None


def split_paragraphs(lines: list[TextLine], metrics: ColumnMetrics) -> Iterator[PdfParagraph]:
    for group in _split_at_gaps_and_sizes(lines, metrics):
        margin = _margin(group, metrics)
        margin_is_known = metrics.margin_is_known
        if _wraps_without_case(group):
            margin, margin_is_known = max(map(metrics.end_of, group)), True
        current = _ParagraphLines([group[0]], find_marker(group[0]))
        for line in group[1:]:
            marker = find_marker(line)
            if _starts_paragraph(line, marker, current, metrics, margin, margin_is_known=margin_is_known):
                yield _finish(current, metrics)
                current = _ParagraphLines([], marker)
            current.lines.append(line)
        yield _finish(current, metrics)


def _split_at_gaps_and_sizes(lines: list[TextLine], metrics: ColumnMetrics) -> list[list[TextLine]]:
    groups = [[lines[0]]]
    for above, line in pairwise(lines):
        is_close = metrics.are_close(above, line)
        if not is_close or abs(line.size - above.size) > _MAX_SIZE_CHANGE * line.size:
            groups.append([])
        groups[-1].append(line)
    return groups


def _margin(lines: list[TextLine], metrics: ColumnMetrics) -> float:
    """The position at which these lines wrap."""
    longest_end = max(map(metrics.end_of, lines))
    if len(lines) >= _OWN_MARGIN_LINES and longest_end - metrics.start >= _OWN_MARGIN_SHARE * metrics.width:
        return longest_end
    return metrics.end


def _wraps_without_case(lines: list[TextLine]) -> bool:
    """East Asian text has no small letter to show that a sentence goes on. But its lines fill up to their margin."""
    long_lines = [line for line in lines if len(line.text) >= _MIN_WRAPPED_CHARS and _EAST_ASIAN.search(line.text)]
    if not long_lines or len(lines) < 2:
        return False
    margin = max(line.right for line in lines)
    full = [line for line in long_lines if line.right > margin - _MAX_RAGGEDNESS * line.size]
    # The lines of a poem are equally long too, but each ends a clause. Those of a list have no clauses.
    breaks_clause = any(line.text[-1].isalnum() for line in full if line is not lines[-1])
    has_clauses = any(_CLAUSE_END.search(line.text) for line in lines)
    return breaks_clause and has_clauses and (len(full) > 1 or ends_sentence(lines[-1].text))


def _starts_paragraph(
    line: TextLine,
    marker: ListMarker | None,
    current: _ParagraphLines,
    metrics: ColumnMetrics,
    margin: float,
    *,
    margin_is_known: bool,
) -> bool:
    """Whether `line`, which has this `marker`, ends the current paragraph. The first rule that applies decides."""
    above = current.lines[-1]
    above_is_first = len(current.lines) == 1
    above_is_full = metrics.is_full(above, line, margin)
    sentence_ended = ends_sentence(above.text)
    starts_lower = line.text[0].islower()
    indent = (metrics.start_of(line) - metrics.start_of(above)) / line.size
    full_width = margin - metrics.start

    # A list item, unless a wrapped sentence happens to put a number or a dash first.
    if marker and (marker.certain or current.marker or sentence_ended or not above_is_full):
        return True
    if line.text[0] in CHECK_BOXES:
        return True
    # The next entry in a table of contents, or the next footnote.
    if DOT_LEADER.search(above.text) or (line.runs[0].script == "sup" and sentence_ended):
        return True
    # A change between bold and regular type, except in the middle of a sentence.
    if above.bold != line.bold and not (above_is_full and starts_lower):
        return True
    # A sentence that plainly goes on.
    if starts_lower and not sentence_ended:
        above_is_long = above.width > _WRAPPED_SENTENCE_SHARE * full_width
        if above_is_full or (above_is_long and indent < _MAX_WRAPPED_INDENT):
            return False
    # A heading may wrap well before the margin.
    same_centre = abs(above.left + above.right - line.left - line.right) < line.size
    centred = same_centre and abs(indent) > _MIN_CENTRED_INDENT
    if (line.bold or line.size > LARGE_FONT_SIZE) and not line.text[0].isdigit():
        is_large = line.size > HEADING_SIZE_RATIO * metrics.body_size
        # Its longest line shows how much room the heading has. Shorter lines are a list, as of authors.
        room = max(map(metrics.end_of, [*current.lines, line]))
        wraps = metrics.is_full(above, line, room) and above.width > _MIN_WRAPPED_HEADING_WIDTH * line.size
        if centred or (is_large and wraps and not sentence_ended):
            return False
        if line.bold and (starts_lower or _UNFINISHED_TITLE.search(above.text)):
            return sentence_ended
        if line.bold and not sentence_ended:
            return above.width <= _WRAPPED_HEADING_SHARE * full_width
    # The line above ended early. Without a known margin, we need another sign that it did not.
    wraps_visibly = above.text.endswith("-") or (not above_is_first and not sentence_ended)
    if not above_is_full or not (margin_is_known or wraps_visibly):
        return True
    # The second line of a list item is usually indented to the item's text.
    if current.marker and above_is_first:
        return sentence_ended and indent < _MIN_HANGING_INDENT
    if centred or abs(indent) <= _MIN_PARAGRAPH_INDENT:
        return False
    # A first line may be indented or hang, so a change of indent after it is not enough.
    return not above_is_first or (sentence_ended and indent > 0)


def _finish(paragraph: _ParagraphLines, metrics: ColumnMetrics) -> PdfParagraph:
    lines = paragraph.lines
    return PdfParagraph(
        lines=[*map(_with_korean_space, lines[:-1]), lines[-1].runs],
        text=" ".join(line.text for line in lines),
        size=round(lines[0].size, 1),
        bold=all(line.bold for line in lines),
        indent=metrics.start_of(lines[0]) - metrics.start,
        marker=paragraph.marker,
        may_continue=_may_continue(lines, metrics),
        is_scattered=len(lines) == 1 and _is_scattered(lines[0]),
    )


def _with_korean_space(line: TextLine) -> list[Run]:
    """The runs, with the space at the line's end if the file has one. It shows that a Korean word ends there."""
    if line.fragments[-1].text.endswith(" ") and HANGUL.match(line.text[-1]):
        return [*line.runs[:-1], line.runs[-1]._replace(text=line.runs[-1].text + " ")]
    return line.runs


def _is_scattered(line: TextLine) -> bool:
    """A wide gap after a section's number does not count."""
    if _MANY_SPACES.search("".join(fragment.text for fragment in line.fragments).strip()):
        return True
    return any(
        after.left - before.right > _SCATTERED_GAP * line.size
        and before.text.strip()[-1].isalpha()
        and before.right - line.left > 2 * line.size
        for before, after in pairwise(visible_fragments(line.fragments))
    )


def _may_continue(lines: list[TextLine], metrics: ColumnMetrics) -> bool:
    last = lines[-1]
    if last.text.endswith(("-", SOFT_HYPHEN)):
        return True
    if len(lines) == 1 and metrics.row_count < _MIN_ROWS_FOR_MARGIN:
        return False
    reaches_margin = metrics.end_of(last) > metrics.end - _NEAR_MARGIN_SHARE * metrics.width
    return reaches_margin and not DOT_LEADER.search(last.text)
