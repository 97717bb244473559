"""What `search_site` returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from .positions import page_name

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
    #: The page of a PDF that the passages are on. `url` then ends in `#page=N`.
    page: int | None = None
    #: The number that is printed on that page, if it differs.
    printed_page: str | None = None

    @property
    def place(self) -> str:
        """The title, the headings and the page as one line. A first heading that the title repeats is left out."""
        repeats_title = bool(self.headings) and self.headings[0] in self.title
        headings = self.headings[1:] if repeats_title else self.headings
        place = " > ".join(filter(None, (self.title, *headings)))
        return f"{place}, page {page_name(self.page, self.printed_page)}" if self.page else place

    def to_dict(self) -> dict[str, Any]:
        """What is not known is left out."""
        known = {name: value for name, value in vars(self).items() if value is not None}
        return known | {"headings": list(self.headings)}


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
