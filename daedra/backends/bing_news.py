"""Bing News as an RSS feed: twelve articles at most, with snippets and the publishers' own links."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..errors import BadReplyError
from ..models.details import clean_details
from ..models.pace import Pace
from ..models.query import Query
from ..net.messages import Reply, Request
from ..text.urls import host_matches, host_of
from .base import Answer, Backend, Context, Hit
from .common.failures import failure
from .common.fields import iso_date
from .common.query_text import with_sites
from .common.rss import ACCEPT_RSS, feed_items
from .common.scraping import parameter

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_SITE = "https://www.bing.com"
_INTERVALS = {"d": 7, "w": 8, "m": 9}


class BingNews(Backend):
    name = "bing-news"
    categories = ("news",)
    pace = Pace(3, 9)
    filters = frozenset({"region", "time_range"})
    loose_filters = frozenset({"domains"})
    # The numbers of its intervals are not documented, and it has none for a year.
    filtered_by_date = True
    redirect_domains = ("bing.com",)
    probe = "economy"

    def build_request(self, query: Query, context: Context) -> Request:
        # Without a market, the IP address picks one.
        market = f"{query.region.language or 'en'}-{query.region.country or 'US'}"
        parameters = {"q": with_sites(query.text, query), "format": "rss", "mkt": market}
        if query.time_range in _INTERVALS:
            parameters["qft"] = f'interval="{_INTERVALS[query.time_range]}"'
        return Request(f"{_SITE}/news/search", parameters, {"Accept": ACCEPT_RSS})

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer:
        if not reply.ok:
            raise failure(reply)
        hits = [_hit(item) for item in feed_items(reply)]
        if not hits:
            return Answer((), "its feed is sometimes empty even for common words")
        if not any(hit.url for hit in hits):
            raise BadReplyError("no link in the feed names its article")
        return Answer(hits)


def _hit(item: Element) -> Hit:
    link = item.findtext("link", "").strip()
    if host_matches(host_of(link), "bing.com"):
        link = parameter(link, "url")
    thumbnail = item.findtext("News:Image", "").strip()
    details = clean_details(
        publisher=item.findtext("News:Source"),
        thumbnail_url=_SITE + thumbnail if thumbnail.startswith("/") else thumbnail,
    )
    published = iso_date(item.findtext("pubDate", "").strip())
    return Hit(item.findtext("title", ""), link, item.findtext("description", ""), published, details=details)
