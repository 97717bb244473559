"""DuckDuckGo's two pages without scripts: html, and lite when that refuses."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile
from typing import TYPE_CHECKING

from ..errors import BlockedError, LayoutChangedError
from ..models.query import Query
from ..models.regions import LISTED_CODES, WORLD, parse_region
from ..net.messages import Reply, Request
from ..text.urls import host_matches, host_of
from .base import SCRAPER_PACE, Answer, Backend, Context, Hit
from .common.failures import failure
from .common.fields import iso_date
from .common.query_text import with_sites, without_commands
from .common.scraping import browser_headers, href, parameter, parse_html, text_in, unreadable_page

if TYPE_CHECKING:
    from bs4 import BeautifulSoup

_HTML = "https://html.duckduckgo.com/html/"
_LITE = "https://lite.duckduckgo.com/lite/"
_SAFE = {"strict": "1", "moderate": "-1", "off": "-2"}
_NAVIGATION_HEADERS = {
    "Sec-Fetch-Dest": "document",
    "Sec-Fetch-Mode": "navigate",
    "Sec-Fetch-Site": "same-origin",
    "Sec-Fetch-User": "?1",
}
_CHALLENGE = 'form#challenge-form, [class*="anomaly-modal"]'
_NO_RESULTS = ".no-results, .no-results__container"
# Below a link's row come its snippet, its address and an empty row.
_ROWS_OF_A_RESULT = 3


class DuckDuckGo(Backend):
    name = "duckduckgo"
    index = "bing"
    pace = SCRAPER_PACE
    final_retries = 3
    often_blocks = True

    def applied_filters(self, query: Query) -> frozenset[str]:
        # The parameter for safe search is sent, but these two pages are not known to apply it.
        return frozenset({"time_range", "domains"} | ({"region"} if _region_code(query) != WORLD.code else set()))

    def build_request(self, query: Query, context: Context) -> Request:
        return _request(_HTML, query)

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer | Request:
        try:
            return _read(reply, query)
        except (BlockedError, LayoutChangedError):
            if reply.request.url == _LITE:
                raise
            return _request(_LITE, query)


def _region_code(query: Query) -> str:
    codes = (query.region.code, parse_region(query.region.country).code)
    return next((code for code in codes if code in LISTED_CODES), WORLD.code)


def _request(url: str, query: Query) -> Request:
    form = {
        "q": with_sites(without_commands(query.text), query, 499),
        "b": "",
        "kl": _region_code(query),
        "kp": _SAFE[query.safe_search],
    }
    if query.time_range:
        form["df"] = query.time_range
    return Request(url, headers=browser_headers(query) | _NAVIGATION_HEADERS | {"Referer": url}, form=form)


def _read(reply: Reply, query: Query) -> Answer:
    if reply.status == 202:
        raise BlockedError("DuckDuckGo asks for a CAPTCHA (HTTP 202)")
    if not reply.ok:
        raise failure(reply)
    page = parse_html(reply)
    if page.select_one(_CHALLENGE):
        raise BlockedError("DuckDuckGo asks for a CAPTCHA")
    if hits := [hit for hit in (*_html_hits(page), *_lite_hits(page)) if hit.url]:
        return Answer(hits)
    if page.select_one(_NO_RESULTS):
        return Answer(())
    raise unreadable_page(page, query)


def _html_hits(page: BeautifulSoup) -> Iterator[Hit]:
    for result in page.select("div.web-result:not(.result--ad)"):
        link = result.select_one("a.result__a")
        published = iso_date(text_in(result, ".result__extras__url > span:not([class])"))
        yield Hit(text_in(link), _target(href(link)), text_in(result, ".result__snippet"), published)


def _lite_hits(page: BeautifulSoup) -> Iterator[Hit]:
    for link in page.select("tr:not(.result-sponsored) > td > a.result-link"):
        row = link.find_parent("tr")
        following = row.find_next_siblings("tr", limit=_ROWS_OF_A_RESULT) if row else []
        own = list(takewhile(lambda row: not row.select_one("a.result-link"), following))
        snippet, stamp = ("".join(text_in(row, part) for row in own) for part in (".result-snippet", ".timestamp"))
        yield Hit(text_in(link), _target(href(link)), snippet, iso_date(stamp))


def _target(link: str) -> str:
    """Empty for an ad, whose address may itself be wrapped."""
    url = f"https:{link}" if link.startswith("//") else link
    if host_matches(host_of(url) or "duckduckgo.com", "duckduckgo.com") and "/l/?" in url:
        url = parameter(url, "uddg")
    host = host_of(url)
    return "" if not host or (host_matches(host, "duckduckgo.com") and "/y.js" in url) else url
