"""Google's result page for feature phones, the last one known to need no JavaScript."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..errors import BlockedError
from ..models.query import Query
from ..models.regions import Region
from ..net.messages import Reply, Request
from ..text.urls import host_of
from .base import SCRAPER_PACE, Answer, Backend, Context, Hit, Paging
from .common.failures import failure
from .common.query_text import with_sites
from .common.scraping import accept_language, cloaked_links, href, parameter, parse_html, text_in, unreadable_page

if TYPE_CHECKING:
    from bs4 import BeautifulSoup, Tag

_PHONE = "Nokia6230/2.0 (05.50) Profile/MIDP-2.0 Configuration/CLDC-1.1"
_SAFE = {"moderate": "medium", "strict": "high"}
# These pages show the caller's IP address, so nothing of them is quoted.
_BLOCKS = {
    "form#captcha-form": "Google asks for a CAPTCHA",
    'form[action*="consent.google."]': "Google asks for cookie consent",
    'a[href*="support.google.com/websearch/answer/16515119"]': "Google asks for a newer browser",
}
_SCRIPT_SHELL = "div#yvlrue"
_LINK = "a[href]:has(h3), a.fuLhoc"
# The phone layout's class names are generated, and may change.
_LINK_BY_SHAPE = "div > div:first-child:has(+ div) > a[href]:has(span)"
_ADS = "#tads, #tadsb, #bottomads"
_CONTAINERS = ["tF2Cxc", "Gx5Zad", "zMzFAb"]
_SNIPPETS = (".VwiC3b", ".s3v9rd .s3v9rd", ".s3v9rd", ".taTFJ .FrIlee")
_NO_RESULTS = ":is(#topstuff, #botstuff) p[role=heading] em"
_NO_RESULTS_TEXT = "did not match any documents"
_OWN_HOSTS = ("", "google.com", "www.google.com", "www.googleadservices.com")


class Google(Backend):
    name = "google"
    pace = SCRAPER_PACE
    paging = Paging("start", second=10, step=10)
    filters = frozenset({"region", "safe_search", "time_range", "domains"})
    often_blocks = True

    def build_request(self, query: Query, context: Context) -> Request:
        region = query.region
        # The interface stays English, since the no-results notice is known only by its words.
        parameters = {"q": with_sites(query.text, query), "sca_esv": "1", "ie": "utf8", "oe": "utf8", "hl": "en"}
        if region.country:
            parameters |= {"lr": f"lang_{_language_code(region)}", "cr": f"country{region.country}"}
        if query.safe_search in _SAFE:
            parameters["safe"] = _SAFE[query.safe_search]
        if query.time_range:
            parameters["tbs"] = f"qdr:{query.time_range}"
        headers = {"User-Agent": _PHONE, "Accept": "*/*", "Accept-Language": accept_language(query)}
        return Request("https://www.google.com/wml/search", parameters, headers | {"Cookie": "CONSENT=YES+"})

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer:
        if reply.location:
            raise BlockedError("Google redirects to a CAPTCHA or a consent page")
        page = parse_html(reply)
        for selector, reason in _BLOCKS.items():
            if page.select_one(selector) and not page.select_one(_LINK):
                raise BlockedError(reason)
        if not reply.ok:
            raise failure(reply)
        for ads in page.select(_ADS):
            ads.extract()
        links = page.select(_LINK) or [link for link in page.select(_LINK_BY_SHAPE) if _table_below(link)]
        if hits := [hit for hit in map(_hit, links) if host_of(hit.url) not in _OWN_HOSTS]:
            return Answer(hits)
        if any("/goto?" in href(link) for link in links):
            raise cloaked_links()
        if _says_no_results(page, query):
            return Answer(())
        raise (
            BlockedError("Google asks for JavaScript")
            if page.select_one(_SCRIPT_SHELL)
            else unreadable_page(page, query)
        )


def _language_code(region: Region) -> str:
    """Google names Chinese by its script's country, and Hebrew by its former code."""
    if region.language == "zh":
        return "zh-TW" if region.is_traditional_chinese else "zh-CN"
    return "iw" if region.language == "he" else region.language


def _hit(link: Tag) -> Hit:
    url = href(link)
    if url.removeprefix("https://www.google.com").startswith("/url?"):
        url = parameter(url, "q") or parameter(url, "url")
    snippet = text_in(link.find_parent("div", class_=_CONTAINERS), *_SNIPPETS) or text_in(_table_below(link))
    return Hit(text_in(link, "h3", "span"), url, snippet)


def _table_below(link: Tag) -> Tag | None:
    below = link.parent.find_next_sibling("div") if link.parent else None
    return below.select_one("table") if below else None


def _says_no_results(page: BeautifulSoup, query: Query) -> bool:
    if page.select_one("#rso"):
        return False
    if page.select_one("#search") and page.select_one(_NO_RESULTS):
        return True
    # The layouts without scripts have no element for the notice. Its words count unless they are part of the query.
    return _NO_RESULTS_TEXT not in query.text and _NO_RESULTS_TEXT in page.get_text()
