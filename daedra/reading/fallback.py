"""Reading through Firecrawl's scrape when a page is blocked, needs JavaScript or has no text."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import urldefrag, urlsplit

from ..backends.base import Answer
from ..backends.firecrawl import parse_scrape, scrape_request
from ..errors import (
    BlockedError,
    CancelledError,
    ConfigError,
    DaedraError,
    NoTextError,
    RateLimitedError,
    RefusedError,
    UnreachableError,
)
from ..formats.extraction import make_page
from ..models.deadline import Deadline
from ..models.page import Page
from ..models.source import MAX_HTML_BYTES, Conversion, ReadOptions
from ..models.urls import host_of
from ..net.backoff import fits
from ..net.guard import AddressGuard, parse_address
from ..net.sockets import resolve
from ..net.transport import Transport
from ..searching.attempt import reportable, send_to
from ..searching.health import HealthBoard, Refusal, Ticket, describe
from ..searching.lineup import Member
from ..store.cache import Cache
from .fetcher import Fetcher

# Endings of names that exist only inside an organisation.
_INTERNAL_NAMES = (".local", ".localdomain", ".internal", ".intranet", ".lan", ".corp", ".home", ".arpa", ".private")


class _Wanted(NamedTuple):
    url: str
    options: ReadOptions


class FallbackFetcher:
    """`firecrawl` is None when it is not configured. Scrapes share its pace and health with its searches."""

    def __init__(
        self, fetcher: Fetcher, firecrawl: Member | None, transport: Transport, board: HealthBoard, cache: Cache
    ) -> None:
        self._fetcher, self._firecrawl, self._transport, self._board = fetcher, firecrawl, transport, board
        ttl = firecrawl.ttl if firecrawl else 0
        self._cached = cache.cached(lambda page: 0 if page.via == "local" else ttl)(self._fetch)

    def fetch(self, url: str, options: ReadOptions, deadline: Deadline) -> Page:
        """If the scrape fails too, the error keeps the kind of the local failure and names both."""
        return self._cached(_Wanted(urldefrag(url).url, options), deadline)

    def _fetch(self, wanted: _Wanted, deadline: Deadline) -> Page:
        try:
            return self._fetcher.fetch(wanted.url, wanted.options, deadline)
        except (BlockedError, NoTextError) as local:
            try:
                page = self._scrape(wanted, deadline)
            except CancelledError:
                raise
            except DaedraError as remote:
                raise type(local)(f"{local}. Firecrawl did not read it either: {remote}") from remote
            return replace(
                page, via="firecrawl", notes=(f"Read by Firecrawl, because reading it here failed: {local}",)
            )

    def _scrape(self, wanted: _Wanted, deadline: Deadline) -> Page:
        if (member := self._firecrawl) is None:
            raise ConfigError("it is not configured (set FIRECRAWL_API_KEY or FIRECRAWL_API_URL)")
        if wanted.options.selector or wanted.options.pages:
            raise RefusedError("it cannot apply selector or pages")
        _check_public(wanted.url, deadline)
        ticket = self._admit(member, deadline)
        try:
            request = scrape_request(wanted.url, full=wanted.options.full, key=member.key, timeout=deadline.remaining())
            scraped = parse_scrape(send_to(member, request, self._transport, deadline, MAX_HTML_BYTES))
        except DaedraError as error:
            # Only the account's trouble counts against the service; any other may be the page's.
            blamed = isinstance(error, RateLimitedError | ConfigError)
            self._board.record(ticket, error if blamed else CancelledError(str(error)))
            raise reportable(error, member) from None
        self._board.record(ticket, Answer(()))
        conversion = Conversion(scraped.markdown, title=scraped.title, language=scraped.language)
        return make_page(conversion, format="markdown", url=scraped.url or wanted.url)

    def _admit(self, member: Member, deadline: Deadline) -> Ticket:
        while isinstance(admission := self._board.admit(member, deadline.remaining()), Refusal):
            if admission.cause != "pace" or not fits(admission.wait, deadline):
                raise RateLimitedError(f"it is {describe(admission, member)}", admission.wait)
            deadline.sleep(admission.wait)
        return admission


def _check_public(url: str, deadline: Deadline) -> None:
    """A private address is not told to a third party, even when reading it locally is allowed."""
    host, strict = host_of(url), AddressGuard()
    private = RefusedError("a private address, or one with a password, is never sent there")
    if urlsplit(url).username or (not parse_address(host) and ("." not in host or host.endswith(_INTERNAL_NAMES))):
        raise private
    try:
        strict.check_host(host)
        with suppress(UnreachableError):  # Behind a proxy, public names may not resolve here.
            resolve(host, 0, deadline, strict)
    except RefusedError as error:
        raise private from error
