"""The comment lines that say where the pages of a PDF start."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ..models.positions import PageStart, Positions, Span

_MARKER = re.compile(r"^<!-- page (\d{1,9}) -->(?=\r?$)", re.MULTILINE)


def join_pages(pages: Iterable[tuple[int, str]], *, markers: bool) -> tuple[str, Positions]:
    """One text from each page's number and Markdown, without the empty pages."""
    texts, starts, length = [], [], 0
    for number, text in pages:
        if text:
            marker = f"<!-- page {number} -->" if markers else ""
            starts.append(PageStart(number, Span(length, length + len(marker))))
            texts.append(f"{marker}\n\n{text}" if markers else text)
            length += len(texts[-1]) + len("\n\n")
    return "\n\n".join(texts), Positions(pages=tuple(starts))


def read_page_markers(markdown: str) -> Positions:
    """Only for Markdown that comes without its positions, as a saved file does."""
    return Positions(pages=tuple(PageStart(int(match[1]), Span(*match.span())) for match in _MARKER.finditer(markdown)))
