"""A lead-in is a short paragraph that does not end a sentence, such as a caption, a signature or "For example:".

It belongs to the block after it. Quoted without that block it says nothing, or seems to name the block before it.
"""

from __future__ import annotations

import re

from ..markdown.outline import Layout
from ..models.positions import Span

_MAX_CHARS = 300
# Headings, quotes, rows, page markers, list items, fences and rules are no paragraphs.
_NO_PARAGRAPH = re.compile(r"[#>|<\s]|[-*+] |\d+[.)] |```|~~~|---")
# `Layout.lines` has a space in place of each carriage return.
_BLANK_LINE_ENDS = ("\n\n", "\n \n")
_SENTENCE_ENDS = tuple(".!?。！？")
_AFTER_SENTENCE = "*_)\"'”’ "


class LeadIns:
    """Those of one text."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        #: By the start of each table. A caption may end with a full stop.
        self._captions: dict[int, Span | None] = {}
        previous = None
        for table in layout.tables:
            caption = _short_paragraph_before(layout.lines, table.start)
            # If the table above has no caption over it, the line between the two may be its caption and not this one's.
            if caption and previous and not self._captions[previous.start]:
                is_between = not layout.lines[previous.end : caption.start].strip()
                caption = None if is_between and layout.lines[caption.end - 1] != ":" else caption
            self._captions[table.start], previous = caption, table

    def of_block_at(self, index: int) -> Span | None:
        """For the table or code around `index`, or else for the block that starts there."""
        layout = self._layout
        block = layout.fence_around(index) or layout.table_around(index)
        start = block.start if block else index
        if start in self._captions:
            return self._captions[start]
        return lead_in_before(layout.lines, start) if layout.markdown else None


def lead_in_before(lines: str, index: int) -> Span | None:
    """The lead-in of the block that starts at `index`."""
    span = _short_paragraph_before(lines, index)
    return None if span and lines[span.start : span.end].rstrip(_AFTER_SENTENCE).endswith(_SENTENCE_ENDS) else span


def _short_paragraph_before(lines: str, index: int) -> Span | None:
    if not lines.endswith(_BLANK_LINE_ENDS, 0, index):
        return None
    earliest = max(index - _MAX_CHARS, 0)
    end = earliest + len(lines[earliest:index].rstrip())
    start = lines.rfind("\n", earliest, end) + 1
    is_one_line = lines.endswith(_BLANK_LINE_ENDS, 0, start) if start else earliest == 0
    return Span(start, end) if is_one_line and start < end and not _NO_PARAGRAPH.match(lines, start) else None
