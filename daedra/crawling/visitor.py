"""A crawl's requests. Each one, redirects included, obeys robots.txt and waits for its turn."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import urlsplit

from ..errors import DaedraError, NoTextError, RateLimitedError
from ..models.crawl import Validators
from ..models.login import Login, origin_of
from ..models.page import Page
from ..models.source import Anchor, ReadOptions
from ..net.backoff import backoff, fits
from ..net.downloader import DownloadPolicy, RedirectCheck, retry_after_of
from ..net.messages import Reply, Request
from ..net.throttle import LongPauseError, Throttle
from ..reading.job import BROWSER, SOURCE, ReadJob, ReadRequest
from ..reading.reader import FETCH_SECONDS, Reader
from ..reading.routes.direct import ACCEPT_HTML
from ..runtime.deadline import Deadline
from ..text.urls import hash_route
from .options import CrawlOptions
from .robots import Robots, RobotsDisallowedError
from .sitemaps import is_sitemap

_PAGE_RETRIES = 2


class Visit(NamedTuple):
    """A page, or the error in its place. A page without text, such as a frameset, may still have links."""

    url: str
    outcome: Page | DaedraError
    anchors: tuple[Anchor, ...] = ()
    validators: Validators = Validators()
    #: The site confirmed the stored page, and sent no body.
    not_modified: bool = False
    #: The site forbids caching the page.
    no_store: bool = False


class CrawlPolicy(DownloadPolicy):
    """Downloads at the throttle's pace, and slows the whole crawl down when the site asks for that.

    Each attempt holds one of `connections`, if given. `allows` says whether robots.txt permits an address.
    """

    # The throttle decides how long a pause may be.
    retry_seconds = math.inf

    def __init__(
        self,
        throttle: Throttle,
        *,
        max_retries: int,
        attempt_seconds: float = FETCH_SECONDS,
        login: Login | None = None,
        connections: threading.Semaphore | None = None,
        allows: Callable[[str], bool] | None = None,
    ) -> None:
        super().__init__(max_retries, login)
        self._throttle = throttle
        self._attempt_seconds = attempt_seconds
        self._connections = connections
        self._allows = allows

    def check_url(self, url: str) -> None:
        if self._allows and not self._allows(url):
            raise RobotsDisallowedError(url)

    @contextmanager
    def attempt(self, deadline: Deadline) -> Iterator[Deadline]:
        with deadline.holding(self._connections) if self._connections else nullcontext():
            self._throttle.wait(deadline)
            try:
                # The extra time is for two redirects, each of which waits for its turn.
                yield Deadline(self._attempt_seconds + 2 * self._throttle.delay, deadline)
            except DaedraError as error:
                if _site_asks_to_wait(error):
                    self._throttle.slow_down(retry_after_of(error))
                raise
            self._throttle.recover()

    def wait_before_redirect(self, deadline: Deadline) -> None:
        self._throttle.wait(deadline)

    def retry_delay(self, error: DaedraError, attempts: int, deadline: Deadline) -> float | None:
        if _site_asks_to_wait(error):
            return 0  # The throttle already holds back the next attempt.
        if error.transient and fits(backoff(attempts), deadline):
            return backoff(attempts)
        return None


class Visitor:
    """Thread-safe. A page has `page_seconds` for each download, and as long for its conversion, OCR included."""

    def __init__(
        self, reader: Reader, options: CrawlOptions, deadline: Deadline, page_seconds: float = FETCH_SECONDS
    ) -> None:
        self._page_seconds = page_seconds
        self._reader = reader
        #: A deadline of its own lets the crawl cancel its requests without cancelling the caller's other work.
        self.deadline = Deadline(deadline.seconds, deadline)
        self._render = options.render
        # The site chooses every address of a crawl, so only its own login is sent, wherever its sitemaps lead.
        self._chosen_by = frozenset({origin_of(options.root_url)})
        self._obeys_robots = not options.ignore_robots
        self._robots: dict[str, Robots] = {}
        self._robots_lock = threading.Lock()
        self.throttle = Throttle(options.delay_ms / 1000)
        connections = threading.Semaphore(options.concurrency)
        self._page_policy = CrawlPolicy(
            self.throttle,
            max_retries=_PAGE_RETRIES,
            attempt_seconds=page_seconds,
            login=options.login,
            connections=connections,
            allows=self.allows,
        )
        self._list_policy = CrawlPolicy(self.throttle, max_retries=0, login=options.login, connections=connections)
        # robots.txt may be needed during a redirect, which already holds a connection, so it waits for none.
        self._robots_policy = CrawlPolicy(
            self.throttle, max_retries=1 if self._obeys_robots else 0, login=options.login
        )

    def robots(self, url: str) -> Robots:
        """The rules of the address's origin. Raises RefusedError if they cannot be known."""
        parts = urlsplit(url)
        origin = f"{parts.scheme}://{parts.netloc}"
        with self._robots_lock:
            if origin not in self._robots:
                self._robots[origin] = self._load_robots(origin)
            return self._robots[origin]

    def allows(self, url: str) -> bool:
        return not self._obeys_robots or self.robots(url).allows(url)

    def download(
        self, url: str, headers: Mapping[str, str] | None = None, check_redirect: RedirectCheck | None = None
    ) -> Reply:
        """A page's reply, not converted."""
        return self._download(url, self.deadline, self._page_policy, headers, check_redirect)

    def download_list(self, url: str, deadline: Deadline) -> Reply:
        """A sitemap or llms.txt. robots.txt is not consulted, as it does not govern the sitemaps that it names."""
        return self._download(url, deadline, self._list_policy)

    def visit_root(self, url: str) -> Visit | Reply:
        """The root's page, or its unconverted reply if it is a sitemap. Its redirects may lead anywhere."""
        try:
            reply = self.download(url)
        except DaedraError as error:
            return Visit(error.url if isinstance(error, RobotsDisallowedError) else url, error)
        return reply if is_sitemap(reply.body, self.deadline) else self.visit(url, lambda target: None, reply)

    def visit(self, url: str, check_redirect: RedirectCheck, downloaded: Reply | None = None) -> Visit:
        """Read a page. `downloaded` is the reply to `url`, if the caller has it already."""
        request = ReadRequest(
            url,
            ReadOptions(anchors=True),
            login=self._page_policy.login,
            render=self._render,
            chosen_by=self._chosen_by,
        )
        job = ReadJob(
            request.without_fragment(),
            self.deadline,
            self._page_policy,
            check_redirect=check_redirect,
            cache_downloads=False,
            first_reply=downloaded,
            conversion_seconds=self._page_seconds,
        )
        try:
            # A crawl converts no more of a long document, so it need not hold the file's bytes.
            page, _, no_store, _ = self._reader.run(job)
        except DaedraError as error:
            if isinstance(error, NoTextError) and job.last_reply:
                anchors = job.last_conversion.anchors if job.last_conversion else ()
                return Visit(
                    job.last_reply.url + job.request.hash_route,
                    error,
                    _without_routes(anchors),
                    _validators(job),
                )
            return Visit(url, error)
        if page.format == "html" and job.last_reply and _is_marked_noindex(job.last_reply):
            page = replace(page, noindex=True)
        anchors = page.anchors or tuple(Anchor(link, "") for link in page.links)
        if page.via in (BROWSER, SOURCE):
            return Visit(page.url, page, anchors, no_store=no_store)
        return Visit(page.url, page, _without_routes(anchors), _validators(job), no_store=no_store)

    def _download(
        self,
        url: str,
        deadline: Deadline,
        policy: CrawlPolicy,
        headers: Mapping[str, str] | None = None,
        check_redirect: RedirectCheck | None = None,
    ) -> Reply:
        request = Request(
            url.partition("#")[0], headers={"Accept": ACCEPT_HTML, **(headers or {})}, chosen_by=self._chosen_by
        )
        return self._reader.downloader.download(request, deadline, policy, check_redirect)

    def _download_robots(self, url: str) -> Reply:
        return self._download(url, self.deadline, self._robots_policy)

    def _load_robots(self, origin: str) -> Robots:
        if not self._obeys_robots:
            # The file is still read, because it is where a site names its sitemaps.
            with suppress(DaedraError):
                return Robots.load(origin, self._download_robots)
            return Robots(origin)
        robots = Robots.load(origin, self._download_robots)
        self.throttle.delay = max(self.throttle.delay, robots.delay)
        is_first_origin = not self._robots
        if is_first_origin and not fits(robots.delay, self.deadline):
            # Waiting out so long a Crawl-delay after robots.txt would leave no time even for the first page.
            self.throttle.skip_next_delay()
        return robots


def _site_asks_to_wait(error: DaedraError) -> bool:
    if isinstance(error, LongPauseError):
        return False  # This one comes from our own throttle, not from the site.
    return isinstance(error, RateLimitedError) or (error.transient and retry_after_of(error) is not None)


def _is_marked_noindex(reply: Reply) -> bool:
    """A rule for one crawler, such as `googlebot: noindex`, does not count."""
    rules = reply.headers.get("x-robots-tag", "").lower().split(",")
    return any(rule.strip() in ("noindex", "none") for rule in rules)


def _without_routes(anchors: tuple[Anchor, ...]) -> tuple[Anchor, ...]:
    """On a page that is not an app, such as a slide show, `#/2` is a place within the page."""
    return tuple(Anchor(link.url.partition("#")[0], link.text) if hash_route(link.url) else link for link in anchors)


def _validators(job: ReadJob) -> Validators:
    # If scripts load a page's text, the HTML's validators stay the same when that text changes, so keep none.
    reply = None if BROWSER in job.errors else job.last_reply
    return Validators(reply.headers.get("etag"), reply.headers.get("last-modified")) if reply else Validators()
