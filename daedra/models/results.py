"""What a search returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from ..errors import BackendReport
from .details import Details
from .positions import Positions


@dataclass(frozen=True)
class SearchResult:
    title: str
    url: str
    description: str
    #: `documentation`, `social`, `article`, `forum`, `video`, `shopping` or `other`.
    type: str = "other"
    #: The publisher's host.
    source: str = ""
    published_date: str | None = None
    #: The backends that returned this page.
    backends: tuple[str, ...] = ()
    #: With `read`: the passages of the page that best answer the query, or why it could not be read.
    content: str | None = None
    read_error: str | None = None
    #: What `content` is: passages, or the opening of a page that does not match; and any note of the page's.
    notes: tuple[str, ...] = ()
    #: What the backends know besides: a paper's authors, a picture's licence, a question's votes.
    details: Details = field(default_factory=Details, hash=False)
    #: For internal use: as `Page.positions`, for `content`.
    positions: Positions = field(default_factory=Positions, repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        metadata = {
            "type": self.type,
            "source": self.source,
            "published_date": self.published_date or "",
            "backends": list(self.backends),
        }
        details = {name: list(value) if isinstance(value, tuple) else value for name, value in self.details.items()}
        optional = {
            "details": details,
            "content": self.content,
            "notes": list(self.notes),
            "read_error": self.read_error,
        }
        given = {name: value for name, value in optional.items() if value}
        return {"title": self.title, "url": self.url, "description": self.description, **given, "metadata": metadata}


@dataclass(frozen=True)
class SearchResponse:
    """Ranked results, and a report from each backend that was asked or skipped."""

    query: str
    results: tuple[SearchResult, ...]
    backends: tuple[BackendReport, ...]
    timestamp: str
    region: str = "wt-wt"
    safe_search: str = "moderate"
    limit: int = 10
    time_range: str | None = None
    language: str = "en"
    topics: tuple[str, ...] = ()
    page: int = 1
    #: False: no later page has results. True: the next page may have some.
    has_more: bool = False

    def to_dict(self) -> dict[str, Any]:
        context = {"region": self.region, "safe_search": self.safe_search.upper(), "num_results": self.limit}
        return {
            "type": "search_results",
            "data": [result.to_dict() for result in self.results],
            "metadata": {
                "query": self.query,
                "timestamp": self.timestamp,
                "result_count": len(self.results),
                "page": self.page,
                "has_more": self.has_more,
                "search_context": context | ({"time_range": self.time_range} if self.time_range else {}),
                "query_analysis": {"language": self.language, "topics": list(self.topics)},
                "backends": [report.to_dict() for report in self.backends],
            },
        }
