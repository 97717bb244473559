"""A lead-in is a short paragraph that does not end a sentence, such as a caption, a signature or "For example:".

It belongs to the block after it. Quoted without that block it says nothing, or seems to name the block before it.
"""

from __future__ import annotations

import re

from ..models.positions import Span

_MAX_CHARS = 300
# Headings, quotes, rows, page markers, list items, fences and rules are no paragraphs.
_NO_PARAGRAPH = re.compile(r"[#>|<\s]|[-*+] |\d+[.)] |```|~~~|---")
_SENTENCE_ENDS = tuple(".!?。！？")
_AFTER_SENTENCE = "*_)\"'”’ "


def lead_in_before(lines: str, index: int) -> Span | None:
    """The lead-in of the block that starts at `index`."""
    end = index - len("\n\n")
    if end <= 0 or lines[end:index] != "\n\n":
        return None
    start = lines.rfind("\n", max(end - _MAX_CHARS, 0), end) + 1
    is_one_short_line = 0 < end - start <= _MAX_CHARS and (start == 0 or lines.endswith("\n\n", 0, start))
    if not is_one_short_line or _NO_PARAGRAPH.match(lines, start):
        return None
    return None if lines[start:end].rstrip(_AFTER_SENTENCE).endswith(_SENTENCE_ENDS) else Span(start, end)
