"""Firecrawl's scrape, for a page that is blocked, needs JavaScript or has no text."""

from __future__ import annotations

from ...backends.firecrawl import parse_scrape, scrape_request
from ...errors import (
    BlockedError,
    ConfigError,
    NoTextError,
    RefusedError,
    SignInRequiredError,
)
from ...models.source import MAX_HTML_BYTES
from ..job import ReadJob
from ..sites.base import MARKDOWN
from .base import Route, RouteReply, RouteResources


class FirecrawlRoute(Route):
    """Scrapes share their key, pace and health with Firecrawl's searches."""

    name = "firecrawl"
    label = "Firecrawl"

    def __init__(self, resources: RouteResources) -> None:
        super().__init__(resources)
        self._service = resources.services.configured("firecrawl")

    @property
    def cache_seconds(self) -> float:
        return self._service.ttl if self._service else 0

    def accepts(self, job: ReadJob) -> bool:
        if isinstance(job.direct_error, SignInRequiredError):
            return False  # Firecrawl would get the same form.
        return job.request.fallback and isinstance(job.direct_error, BlockedError | NoTextError)

    def get(self, url: str, job: ReadJob) -> RouteReply:
        options = job.request.options
        if self._service is None:
            raise ConfigError("it is not configured (set FIRECRAWL_API_KEY or FIRECRAWL_API_URL)")
        if options.selector or options.pages:
            raise RefusedError("it cannot apply selector or pages")
        scraped = self.resources.services.call(
            "firecrawl",
            lambda key: scrape_request(url, full=options.full, key=key, timeout=job.deadline.remaining()),
            parse_scrape,
            job.deadline,
            max_bytes=MAX_HTML_BYTES,
        )
        return RouteReply(
            url=scraped.url or url,
            body=scraped.markdown.encode(errors="replace"),
            content_type=MARKDOWN,
            title=scraped.title,
            language=scraped.language,
            notes=(f"Read by Firecrawl, because reading it here failed: {job.direct_error}",),
        )
