"""Brave Search's result page."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..models.query import Query
from ..net.messages import Reply, Request
from ..text.urls import host_of
from .base import SCRAPER_PACE, Answer, Backend, Context, Hit, Paging
from .common.brave_index import COUNTRIES, brave_filters
from .common.failures import failure, rate_limited
from .common.fields import split_leading_date
from .common.query_text import with_sites, without_commands
from .common.scraping import browser_headers, cloaked_links, href, parse_html, text_in, unreadable_page

if TYPE_CHECKING:
    from bs4 import Tag

_HOST = "search.brave.com"
_CARD = 'div.snippet[data-type="web"]'
_SNIPPETS = (".generic-snippet", ".video-snippet .content", ".inline-qa-answer", ".snippet-description")
_NO_RESULTS = "#bad-results-info-banner"


class Brave(Backend):
    name = "brave"
    pace = SCRAPER_PACE
    paging = Paging("offset", second=1)
    often_blocks = True

    def applied_filters(self, query: Query) -> frozenset[str]:
        return brave_filters(query)

    def build_request(self, query: Query, context: Context) -> Request:
        parameters = {"q": with_sites(without_commands(query.text), query, 400, 50), "source": "web"}
        if query.time_range:
            parameters["tf"] = f"p{query.time_range}"
        region = query.region
        has_region = region.country in COUNTRIES
        cookies = {
            "safesearch": query.safe_search,
            "country": region.country.lower() if has_region else "all",
            "ui_lang": f"{region.language}-{region.country}".lower() if has_region else "en-us",
            "useLocation": "0",
            "summarizer": "0",
        }
        cookie = "; ".join(f"{name}={value}" for name, value in cookies.items())
        return Request(f"https://{_HOST}/search", parameters, browser_headers(query) | {"Cookie": cookie})

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer:
        if reply.status == 403 and reply.retry_after is not None:
            raise rate_limited(reply)
        if not reply.ok:
            raise failure(reply)
        page = parse_html(reply)
        cards = page.select(_CARD)
        # A link without a host of its own is an ad, or cloaked.
        if hits := [hit for hit in map(_hit, cards) if host_of(hit.url) not in ("", _HOST)]:
            return Answer(hits)
        if cards:
            raise cloaked_links()
        if page.select_one(_NO_RESULTS):
            return Answer(())
        raise unreadable_page(page, query)


def _hit(card: Tag) -> Hit:
    link = card.select_one("a.l1") or card.select_one("a[href]")
    return Hit(text_in(card, "a .title", ".title"), href(link), *split_leading_date(text_in(card, *_SNIPPETS)))
