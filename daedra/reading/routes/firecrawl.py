"""Firecrawl's scrape, for a page that is blocked, needs JavaScript or has no text."""

from __future__ import annotations

from ...backends.base import Answer
from ...backends.firecrawl import Scraped, parse_scrape, scrape_request
from ...errors import (
    BlockedError,
    CancelledError,
    ConfigError,
    DaedraError,
    NoTextError,
    RateLimitedError,
    RefusedError,
)
from ...models.deadline import Deadline
from ...models.source import MAX_HTML_BYTES
from ...net.backoff import fits
from ...searching.attempt import reportable, send_to
from ...searching.health import Refusal, Ticket, describe
from ...searching.lineup import Member
from ..job import ReadJob
from .base import Route, RouteReply, RouteResources


class FirecrawlRoute(Route):
    """Scrapes share their key, pace and health with Firecrawl's searches."""

    name = "firecrawl"
    label = "Firecrawl"

    def __init__(self, resources: RouteResources) -> None:
        super().__init__(resources)
        self._service = resources.lineup.configured("firecrawl")

    @property
    def cache_seconds(self) -> float:
        return self._service.ttl if self._service else 0

    def accepts(self, job: ReadJob) -> bool:
        return job.request.fallback and isinstance(job.direct_error, BlockedError | NoTextError)

    def get(self, url: str, job: ReadJob) -> RouteReply:
        options = job.request.options
        if self._service is None:
            raise ConfigError("it is not configured (set FIRECRAWL_API_KEY or FIRECRAWL_API_URL)")
        if options.selector or options.pages:
            raise RefusedError("it cannot apply selector or pages")
        scraped = self._scrape(self._service, url, options.full, job.deadline)
        return RouteReply(
            url=scraped.url or url,
            body=scraped.markdown.encode(errors="replace"),
            content_type="text/markdown; charset=utf-8",
            title=scraped.title,
            language=scraped.language,
            notes=(f"Read by Firecrawl, because reading it here failed: {job.direct_error}",),
        )

    def _scrape(self, member: Member, url: str, full: bool, deadline: Deadline) -> Scraped:
        board, transport = self.resources.board, self.resources.service_transport
        ticket = self._admit(member, deadline)
        try:
            request = scrape_request(url, full=full, key=member.key, timeout=deadline.remaining())
            scraped = parse_scrape(send_to(member, request, transport, deadline, MAX_HTML_BYTES))
        except DaedraError as error:
            # Only the account's trouble counts against the service; any other may be the page's.
            blamed = isinstance(error, RateLimitedError | ConfigError)
            board.record(ticket, error if blamed else CancelledError(str(error)))
            raise reportable(error, member) from None
        board.record(ticket, Answer(()))
        return scraped

    def _admit(self, member: Member, deadline: Deadline) -> Ticket:
        while isinstance(admission := self.resources.board.admit(member, deadline.remaining()), Refusal):
            if admission.cause != "pace" or not fits(admission.wait, deadline):
                raise RateLimitedError(f"it is {describe(admission, member)}", admission.wait)
            deadline.sleep(admission.wait)
        return admission
