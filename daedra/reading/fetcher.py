"""From a URL to a Page: download with retries, follow forwards, convert, and cache."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import urldefrag

from ..errors import (
    BlockedError,
    DaedraError,
    HttpError,
    InvalidInputError,
    RateLimitedError,
    RefusedError,
    UnreachableError,
)
from ..formats.extraction import convert, make_page
from ..models.deadline import Deadline
from ..models.page import Page
from ..models.source import MAX_BODY_BYTES, ReadOptions
from ..models.urls import clean_url, host_of
from ..net.backoff import FIRST_BACKOFF, backoff, fits
from ..net.messages import Reply, Request
from ..net.transport import MAX_REDIRECTS, Transport, too_many_redirects
from ..store.cache import Cache

FETCH_SECONDS = 30.0
LONGEST_RETRYING = 60.0
# A wrong name or port is more likely than an outage, and should not take the whole deadline to report.
_UNREACHABLE_RETRIES = 2
_LARGEST_CHALLENGE = 1_000_000
ACCEPT_HTML = "text/html, application/xhtml+xml, */*;q=0.8"
ACCEPT_MARKDOWN = "text/markdown, text/html;q=0.9, application/xhtml+xml;q=0.9, */*;q=0.8"

Follow = Callable[[str], bool]


class _Wanted(NamedTuple):
    url: str
    options: ReadOptions


class _Download(NamedTuple):
    url: str
    accept: str


class Fetcher:
    """Thread-safe. URLs are as `clean_url` gives them. `retries=None` retries for as long as the deadline allows."""

    def __init__(self, transport: Transport, cache: Cache, ttl: float) -> None:
        self._transport, self._cache, self._ttl = transport, cache, ttl
        self._cached_page = cache.cached(lambda page: 0 if page.partial else ttl)(_load)
        # Downloads are kept too, so that other pages of a PDF or another selector cost no second one.
        self._cached_reply = cache.cached(lambda reply: ttl)(self._download_once)

    def fetch(self, url: str, options: ReadOptions, deadline: Deadline, *, retries: int | None = None) -> Page:
        """The whole page, from the cache if it is there."""
        url = urldefrag(url).url
        accept = ACCEPT_HTML if options.selector or options.full else ACCEPT_MARKDOWN

        def download(target: str, follow: Follow) -> Reply:
            return self._cached_reply(_Download(target, accept), deadline, retries, follow)

        return self._cached_page(_Wanted(url, options), deadline, lambda: read_page(url, options, deadline, download))

    def remember(self, page: Page) -> None:
        """Put a page that was read with the default options where `fetch` finds it."""
        ttl = 0 if page.partial else self._ttl
        self._cache.put(_load, _Wanted(page.url, ReadOptions()), replace(page, anchors=()), ttl)

    def download(
        self,
        url: str,
        deadline: Deadline,
        *,
        accept: str = "*/*",
        retries: int | None = None,
        max_bytes: int = MAX_BODY_BYTES,
        follow: Follow = lambda url: True,
    ) -> Reply:
        """A successful reply, or an error of the kind that the status stands for."""
        request = Request(url, headers={"Accept": accept})
        retrying = Deadline(LONGEST_RETRYING, deadline)
        tries = 0
        while True:
            tries += 1
            try:
                reply = self._transport.send(request, deadline, max_bytes=max_bytes, follow=follow)
                if reply.ok:
                    return reply
                raise _failure(reply)
            except DaedraError as error:
                wait = _wait_before_retry(error, tries)
                if wait is None or (retries is not None and tries > retries) or not fits(wait, retrying):
                    raise
            deadline.sleep(wait)

    def _download_once(self, wanted: _Download, deadline: Deadline, retries: int | None, follow: Follow) -> Reply:
        return self.download(wanted.url, deadline, accept=wanted.accept, retries=retries, follow=follow)


def _load(wanted: _Wanted, deadline: Deadline, load: Callable[[], Page]) -> Page:
    return load()


def read_page(
    url: str,
    options: ReadOptions,
    deadline: Deadline,
    download: Callable[[str, Follow], Reply],
) -> Page:
    """Convert what `download` gives, and follow the page's forwards. They share one limit with its redirects."""
    # A set, since a retry passes the same redirects again.
    hops: set[str] = set()

    def follow(target: str) -> bool:
        hops.add(target)
        if len(hops) > MAX_REDIRECTS:
            raise too_many_redirects()
        return True

    for _ in range(MAX_REDIRECTS + 1):
        reply = download(url, follow)
        final_url, content_type = urldefrag(reply.url).url, reply.headers.get("content-type")
        name, conversion = convert(
            reply.body, content_type=content_type, url=final_url, options=options, deadline=deadline
        )
        if not conversion.refresh_url:
            return make_page(conversion, format=name, url=final_url)
        try:
            url = urldefrag(clean_url(conversion.refresh_url)).url
        except InvalidInputError as error:
            raise RefusedError(f"the page's forward was not followed: {error}") from error
        follow(url)
    raise too_many_redirects()


def _wait_before_retry(error: DaedraError, tries: int) -> float | None:
    asked = error.retry_after if isinstance(error, HttpError | RateLimitedError) else None
    if isinstance(error, RateLimitedError):
        return None if asked is None else max(asked, FIRST_BACKOFF)
    if not error.transient or (isinstance(error, UnreachableError) and tries > _UNREACHABLE_RETRIES):
        return None
    return max(asked or 0, backoff(tries))


def _failure(reply: Reply) -> DaedraError:
    from ..formats.html.challenge import challenge_vendor

    phrase = next((f" {status.phrase}" for status in HTTPStatus if status == reply.status), "")
    answered = f"{host_of(reply.url)} answered HTTP {reply.status}{phrase}"
    vendor = "Cloudflare" if reply.headers.get("cf-mitigated") == "challenge" else None
    if not vendor and reply.status in (401, 403, 405, 429, 503) and len(reply.body) <= _LARGEST_CHALLENGE:
        vendor = challenge_vendor(reply.body, reply.charset)
    if vendor:
        reason = f"with an anti-bot page from {vendor}; daedra does not solve challenges"
        return BlockedError(f"{answered} {reason}", reply.status)
    if reply.status == HTTPStatus.FORBIDDEN:
        return BlockedError(f"{answered}: the site refuses automated clients, or the page needs a login", reply.status)
    if reply.status == HTTPStatus.TOO_MANY_REQUESTS:
        advice = "try again later" if reply.retry_after is None else f"try again in {reply.retry_after:.0f} s"
        return RateLimitedError(f"{answered}; {advice}", reply.retry_after)
    error = HttpError(answered, reply.status)
    error.retry_after = reply.retry_after
    return error
