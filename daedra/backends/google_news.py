"""Google News as an RSS feed. Its links lead to Google, and cannot be decoded to the article's."""

from __future__ import annotations

from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from ..errors import BlockedError, QueryRejectedError
from ..models.pace import Pace
from ..models.query import DAYS_IN_RANGE, Query
from ..models.urls import host_of
from ..net.messages import Reply, Request
from .base import Answer, Backend, Context, Hit
from .common.failures import failure
from .common.fields import iso_date, joined
from .common.query_text import with_sites
from .common.rss import ACCEPT_RSS, feed_items

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


class GoogleNews(Backend):
    name = "google-news"
    categories = ("news",)
    pace = Pace(3, 9)
    filters = frozenset({"region", "time_range", "domains"})
    probe = "economy"
    often_blocks = True

    def build_request(self, query: Query, context: Context) -> Request:
        language, country = query.region.language or "en", query.region.country or "US"
        recent = f" when:{DAYS_IN_RANGE[query.time_range]}d" if query.time_range else ""
        parameters = {
            "q": with_sites(query.text, query) + recent,
            "hl": f"{language}-{country}",
            "gl": country,
            "ceid": f"{country}:{language}",
        }
        return Request("https://news.google.com/rss/search", parameters, {"Accept": ACCEPT_RSS})

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer:
        if urlsplit(reply.url).path.endswith("/rss/unsupported"):
            raise QueryRejectedError(f"Google News has no feed for this query in the region {query.region.code}")
        if reply.status == 503 or reply.location:
            raise BlockedError(f"refused (HTTP {reply.status}), as it does for many data-centre addresses")
        if not reply.ok:
            raise failure(reply)
        return Answer([_hit(item) for item in feed_items(reply)])


def _hit(item: Element) -> Hit:
    source = item.find("source")
    publisher, home = ("", "") if source is None else (source.text or "", source.get("url", ""))
    published = iso_date(item.findtext("pubDate", ""))
    return Hit(
        item.findtext("title", "").removesuffix(f" - {publisher}"),
        item.findtext("link", ""),
        # The feed has no snippets.
        joined(publisher, published or ""),
        published,
        publisher_url=home if host_of(home) else None,
    )
