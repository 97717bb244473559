"""Google News as an RSS feed. Its links lead to Google, and cannot be decoded to the article's."""

from __future__ import annotations

from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from ..errors import BlockedError, QueryRejectedError
from ..models.details import clean_details
from ..models.pace import Pace
from ..models.query import DAYS_IN_RANGE, Query
from ..net.messages import Reply, Request
from ..text.urls import host_of
from .base import Answer, Backend, Context, Hit
from .common.failures import failure
from .common.fields import iso_date, joined
from .common.query_text import with_sites
from .common.rss import ACCEPT_RSS, feed_items

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

# Each edition is COUNTRY:language. Portuguese, Chinese and Latin American Spanish carry a variant.
_EDITION_CODES = """
    AE:ar AR:es-419 AT:de AU:en BD:bn BE:fr BE:nl BG:bg BR:pt-419 BW:en CA:en CA:fr CH:de CH:fr CL:es-419 CN:zh-Hans
    CO:es-419 CU:es-419 CZ:cs DE:de EE:et EG:ar ES:ca ES:es ET:en FI:fi FR:fr GB:en GH:en GR:el HK:zh-Hant HU:hu ID:en
    ID:id IE:en IL:en IL:he IN:bn IN:en IN:gu IN:hi IN:ml IN:mr IN:pa IN:ta IN:te IT:it JP:ja KE:en KR:ko LB:ar LT:lt
    LV:en LV:lv MA:fr MX:es-419 MY:en MY:ms NA:en NG:en NL:nl NO:no NZ:en PE:es-419 PH:en PK:en PL:pl PT:pt-150 RO:ro
    RS:sr RU:ru SA:ar SE:sv SG:en SI:sl SK:sk SN:fr TH:th TR:tr TW:zh-Hant TZ:en UA:ru UA:uk UG:en US:en US:es-419
    VE:es-419 VN:vi ZA:en ZW:en"""
_EDITIONS = {edition.partition("-")[0]: edition for edition in _EDITION_CODES.split()}


class GoogleNews(Backend):
    name = "google-news"
    categories = ("news",)
    pace = Pace(3, 9)
    probe = "economy"
    often_blocks = True

    def applied_filters(self, query: Query) -> frozenset[str]:
        always = {"time_range", "domains"}
        has_edition = f"{query.region.country}:{query.region.language}" in _EDITIONS
        return frozenset(always | {"region"} if has_edition else always)

    def build_request(self, query: Query, context: Context) -> Request:
        language, country = query.region.language or "en", query.region.country or "US"
        edition = _EDITIONS.get(f"{country}:{language}", f"{country}:{language}")
        recent = f" when:{DAYS_IN_RANGE[query.time_range]}d" if query.time_range else ""
        parameters = {
            "q": with_sites(query.text, query) + recent,
            "hl": "es-419" if edition.endswith(":es-419") else f"{language}-{country}",
            "gl": country,
            "ceid": edition,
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
        details=clean_details(publisher=publisher),
    )
