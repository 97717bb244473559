"""What `chunks` returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

DEFAULT_CHUNK_LENGTH = 1500


@dataclass(frozen=True)
class Chunk:
    """Text from under one heading or defined term and, in a PDF, from one page."""

    #: Its fragment leads to the heading, the term or the page.
    url: str
    title: str
    #: Outermost first.
    headings: tuple[str, ...]
    #: The page of a PDF, or None.
    page: int | None
    #: Markdown. A part of a table has the table's head, and a part of a code block has its fences.
    content: str

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"headings": list(self.headings)}
