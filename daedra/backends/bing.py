"""Bing's result page."""

from __future__ import annotations

from base64 import urlsafe_b64decode
from typing import TYPE_CHECKING

from ..errors import BlockedError
from ..models.query import Query
from ..net.messages import Reply, Request
from ..text.urls import host_matches, host_of
from .base import SCRAPER_PACE, Answer, Backend, Context, Hit, Paging
from .common.bing_index import check_for_decoys, filter_parameters
from .common.failures import failure
from .common.fields import split_leading_date
from .common.query_text import with_sites
from .common.scraping import browser_headers, href, parameter, parse_html, text_in, unreadable_page

if TYPE_CHECKING:
    from bs4 import Tag

_CHALLENGE = "div.captcha, #turnstile-widget"
_NO_RESULTS = "#b_results li.b_no"
_RESULT = "#b_results li.b_algo:not(.b_ad, .b_ad *)"
_LINK = "h2 a[href], a[href]:has(h2)"
# Sending one of these countries makes Bing return unrelated results.
_COUNTRIES_NOT_SENT = ("", "US", "CN", "RU")


class Bing(Backend):
    name = "bing"
    pace = SCRAPER_PACE
    paging = Paging("first", second=11, step=10)
    filters = frozenset({"region", "safe_search"})
    loose_filters = frozenset({"domains"})
    # Its time filter is not known to work without JavaScript.
    filtered_by_date = True
    redirect_domains = ("bing.com",)
    often_blocks = True

    def build_request(self, query: Query, context: Context) -> Request:
        parameters = {"q": with_sites(query.text, query), "setlang": query.region.language or "en"}
        if query.region.country not in _COUNTRIES_NOT_SENT:
            parameters["cc"] = query.region.country.lower()
        parameters |= filter_parameters(query, context.now)
        return Request("https://www.bing.com/search", parameters, browser_headers(query))

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer:
        if not reply.ok:
            raise failure(reply)
        page = parse_html(reply)
        if not page.select_one("#b_results") and page.select_one(_CHALLENGE):
            raise BlockedError("Bing asks for a CAPTCHA")
        # Filler results may follow this notice.
        if page.select_one(_NO_RESULTS):
            return Answer((), note="Bing also gives this answer to clients that it distrusts")
        hits = [hit for hit in map(_hit, page.select(_RESULT)) if host_of(hit.url)]
        if not hits:
            raise unreadable_page(page, query)
        check_for_decoys(hits, query)
        return Answer(hits)


def _hit(item: Tag) -> Hit:
    for icon in item.select("span.algoSlug_icon"):
        icon.extract()
    return Hit(
        text_in(item, "h2"),
        _target(href(item.select_one(_LINK))),
        *split_leading_date(text_in(item, ".b_caption p", "p")),
    )


def _target(link: str) -> str:
    """Empty for an ad, and for a link that cannot be read."""
    if not host_matches(host_of(link) or "bing.com", "bing.com"):
        return link
    if "/ck/a?" not in link:
        return "" if "/aclk?" in link or "/aclick?" in link else link
    try:
        return urlsafe_b64decode(parameter(link, "u").removeprefix("a1") + "==").decode()
    except ValueError:
        return ""
