"""A crawl's requests. Each one, redirects included, obeys robots.txt and waits for its turn."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlsplit

from ..errors import DaedraError, HttpError, NoTextError, RateLimitedError
from ..models.deadline import Deadline
from ..models.page import Page
from ..models.source import Anchor, ReadOptions
from ..net.backoff import backoff, fits
from ..net.messages import Reply
from ..reading.fetcher import ACCEPT_HTML, FETCH_SECONDS, Fetcher, Follow, read_page
from .options import CrawlOptions
from .robots import KeptOutError, Robots
from .throttle import CrawlPausedError, Throttle

_RETRIES = 2


class Visit(NamedTuple):
    """A page, or the error in its place. A page without text, such as a frameset, may still have links."""

    url: str
    outcome: Page | DaedraError
    anchors: tuple[Anchor, ...] = ()


class Visitor:
    """Thread-safe."""

    def __init__(self, fetcher: Fetcher, options: CrawlOptions, deadline: Deadline) -> None:
        self._fetcher, self._deadline = fetcher, deadline
        self._obeys_robots = not options.ignore_robots
        self._robots: dict[str, Robots] = {}
        self._loading_robots = threading.Lock()
        self._connections = threading.Semaphore(options.concurrency)
        self.throttle = Throttle(options.delay_ms / 1000)

    def robots(self, url: str) -> Robots:
        """Raises RefusedError if they cannot be known."""
        parts = urlsplit(url)
        origin = f"{parts.scheme}://{parts.netloc}"
        with self._loading_robots:
            if origin not in self._robots:
                self._robots[origin] = self._load_robots(origin)
            return self._robots[origin]

    def allows(self, url: str) -> bool:
        return not self._obeys_robots or self.robots(url).allows(url)

    def download(self, url: str, follow: Follow = lambda url: True) -> Reply:
        def allowed(target: str) -> bool:
            if not self.allows(target):
                raise KeptOutError(target)
            return True

        allowed(url)
        with self._connections:
            return self._request(url, self._deadline, lambda target: follow(target) and allowed(target), _RETRIES)

    def download_list(self, url: str, deadline: Deadline) -> Reply:
        """Past robots.txt, which does not govern the sitemaps that it names."""
        with self._connections:
            return self._request(url, deadline, lambda target: True, retries=0)

    def _request(self, url: str, deadline: Deadline, follow: Follow, retries: int) -> Reply:
        def hop(target: str) -> bool:
            if followed := follow(target):
                self.throttle.wait(deadline)
            return followed

        tries = 0
        while True:
            tries += 1
            self.throttle.wait(deadline)
            try:
                attempt = Deadline(FETCH_SECONDS + 2 * self.throttle.delay, deadline)
                reply = self._fetcher.download(url, attempt, accept=ACCEPT_HTML, retries=0, follow=hop)
            except CrawlPausedError:
                raise
            except DaedraError as error:
                asked = error.retry_after if isinstance(error, HttpError | RateLimitedError) else None
                if told_to_wait := isinstance(error, RateLimitedError) or (error.transient and asked is not None):
                    self.throttle.slow_down(asked)
                if tries > retries or not (told_to_wait or (error.transient and fits(backoff(tries), deadline))):
                    raise
                deadline.sleep(0 if told_to_wait else backoff(tries))
            else:
                self.throttle.recover()
                return reply

    def visit(self, url: str, before_hop: Callable[[str], None], downloaded: Reply | None = None) -> Visit:
        """`before_hop` may veto a redirect or a forward by raising. `downloaded` is the reply to `url`, if in hand."""
        replies = [downloaded] if downloaded else []
        deadline = Deadline(self._deadline.seconds, self._deadline)

        def download(target: str, follow: Follow) -> Reply:
            def checked(hop: str) -> bool:
                before_hop(hop)
                return follow(hop)

            if target != url or not downloaded:
                if replies:
                    before_hop(target)
                replies[:] = [self.download(target, checked)]
            return replies[0]

        try:
            page = read_page(url, ReadOptions(anchors=True), deadline, download)
        except NoTextError as error:
            return Visit(replies[0].url, error, _anchors(replies[0], deadline))
        except DaedraError as error:
            return Visit(url, error)
        return Visit(page.url, page, page.anchors or tuple(Anchor(link, "") for link in page.links))

    def _load_robots(self, origin: str) -> Robots:
        def download(url: str) -> Reply:
            # This may run inside a redirect, which already holds one of the connections.
            return self._request(url, self._deadline, lambda target: True, retries=int(self._obeys_robots))

        if self._obeys_robots:
            robots = Robots.load(origin, download)
            self.throttle.delay = max(self.throttle.delay, robots.delay)
            # Otherwise a long Crawl-delay would leave no time even for the first page.
            if not self._robots and not fits(robots.delay, self._deadline):
                self.throttle.forget_turns()
            return robots
        # It is still the place where a site names its sitemaps.
        with suppress(DaedraError):
            return Robots.load(origin, download)
        return Robots(origin)


def _anchors(reply: Reply, deadline: Deadline) -> tuple[Anchor, ...]:
    from ..formats.html.addresses import anchors, base_url
    from ..formats.html.document import Document

    if "html" in reply.media_type:
        with suppress(DaedraError):
            document = Document(reply.html(), deadline)
            return anchors(document, base_url(document, reply.url))
    return ()
