"""What `search_site` returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

DEFAULT_MAX_LENGTH = 6000


@dataclass(frozen=True)
class SiteResult:
    """The passages from under one heading of one page."""

    #: Its fragment leads to the heading or the defined term.
    url: str
    title: str
    #: Outermost first.
    headings: tuple[str, ...]
    #: Markdown, with links reduced to their text.
    content: str

    @property
    def place(self) -> str:
        """The title and the headings as one line. A first heading that the title repeats is left out."""
        repeats_title = bool(self.headings) and self.headings[0] in self.title
        headings = self.headings[1:] if repeats_title else self.headings
        return " > ".join(filter(None, (self.title, *headings)))

    def to_dict(self) -> dict[str, Any]:
        return {"url": self.url, "title": self.title, "headings": list(self.headings), "content": self.content}


@dataclass(frozen=True)
class SiteResponse:
    root: str
    query: str
    #: Best first.
    results: tuple[SiteResult, ...]
    #: How many pages were searched.
    pages: int
    #: Whether those are all that the site has.
    complete: bool
    notes: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        metadata = {
            "root": self.root,
            "query": self.query,
            "pages": self.pages,
            "complete": self.complete,
            "notes": list(self.notes),
        }
        return {"type": "site_results", "data": [result.to_dict() for result in self.results], "metadata": metadata}
