"""Yahoo's result page, which shows Bing's index."""

from __future__ import annotations

from typing import TYPE_CHECKING
from urllib.parse import unquote

from ..errors import BlockedError
from ..models.query import Query
from ..net.messages import Reply, Request
from ..text.urls import host_matches, host_of
from .base import SCRAPER_PACE, Answer, Backend, Context, Hit, Paging
from .common.failures import failure
from .common.fields import split_leading_date
from .common.query_text import with_sites, without_commands
from .common.scraping import browser_headers, href, parse_html, text_in, unreadable_page

if TYPE_CHECKING:
    from bs4 import Tag

_SAFE = {"off": "p", "moderate": "i", "strict": "r"}
_TIME_RANGES = ("d", "w", "m")
# The notice looks like an empty answer, but real queries get it too.
_TEMPORARY_PROBLEMS = ".zrpmsg"


class Yahoo(Backend):
    name = "yahoo"
    index = "bing"
    pace = SCRAPER_PACE
    paging = Paging("b", second=8, step=7)
    often_blocks = True

    def applied_filters(self, query: Query) -> frozenset[str]:
        always = {"safe_search", "domains"}
        return frozenset(always | {"time_range"} if query.time_range in _TIME_RANGES else always)

    def build_request(self, query: Query, context: Context) -> Request:
        parameters = {"p": with_sites(without_commands(query.text, "!"), query)}
        if query.time_range in _TIME_RANGES:
            parameters["btf"] = query.time_range
        headers = browser_headers(query) | {"Cookie": f"sB=v=1&vm={_SAFE[query.safe_search]}"}
        return Request("https://search.yahoo.com/search", parameters, headers)

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer:
        if reply.location:
            raise BlockedError("Yahoo redirects to a consent page or another site")
        if reply.status == 500 and not reply.body.strip():
            raise BlockedError("refused (an empty HTTP 500)")
        if not reply.ok:
            raise failure(reply)
        page = parse_html(reply)
        if hits := [hit for hit in map(_hit, page.select("div.algo-sr")) if host_of(hit.url)]:
            return Answer(hits)
        if page.select_one(_TEMPORARY_PROBLEMS):
            raise BlockedError("Yahoo reports temporary problems, which is how it refuses a client")
        # No marker for an empty answer is known, so a page without results cannot be told from a block.
        raise unreadable_page(page, query)


def _hit(result: Tag) -> Hit:
    # The link holds the site's name and address as well as the title. Regional layouts have the title as its label.
    label = result.select_one("h3 a[aria-label]")
    title = str(label["aria-label"]) if label else text_in(result, ".compTitle h3")
    snippet, published = split_leading_date(text_in(result, ".compText"))
    return Hit(title, _target(href(result.select_one(".compTitle a[href]"))), snippet, published)


def _target(link: str) -> str:
    """Empty for an ad, and for a link that cannot be read."""
    if host_of(link) == "r.search.yahoo.com":
        link = unquote(link.partition("/RU=")[2].partition("/")[0])
    is_ad = host_matches(host_of(link), "bing.com") and ("/aclick" in link or "/aclk" in link)
    return "" if is_ad else link
