"""Bing's results as an RSS feed: ten at most, with their real links."""

from __future__ import annotations

from ..models.pace import Pace
from ..models.query import Query
from ..net.messages import Reply, Request
from .base import Answer, Backend, Context, Hit
from .common.bing_index import check_for_decoys, filter_parameters
from .common.failures import failure
from .common.query_text import with_sites
from .common.rss import ACCEPT_RSS, feed_items
from .common.scraping import browser_headers


class BingRss(Backend):
    name = "bing-rss"
    index = "bing"
    pace = Pace(3, 12)
    # The parameters for safe search and time belong to the result page. Their effect on the feed is not known.
    filters = frozenset({"region"})
    loose_filters = frozenset({"domains"})
    redirect_domains = ("bing.com",)

    def build_request(self, query: Query, context: Context) -> Request:
        # Without a market, the IP address picks one and the results suffer.
        language, country = query.region.language or "en", query.region.country or "US"
        parameters = {
            "format": "rss",
            "q": with_sites(query.text, query),
            "mkt": f"{language}-{country}",
            "setlang": language,
            **filter_parameters(query, context.now),
        }
        return Request("https://www.bing.com/search", parameters, browser_headers(query) | {"Accept": ACCEPT_RSS})

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer:
        if not reply.ok:
            raise failure(reply)
        # An item's pubDate is the day of the crawl, not of the page.
        hits = [
            Hit(item.findtext("title", ""), item.findtext("link", ""), item.findtext("description", ""))
            for item in feed_items(reply)
        ]
        check_for_decoys(hits, query)
        return Answer(hits)
