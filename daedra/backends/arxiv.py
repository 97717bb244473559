"""Preprints at arXiv, through its Atom API."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..errors import BadReplyError
from ..models.details import clean_details
from ..models.pace import Pace
from ..models.query import MAX_LIMIT, Query
from ..net.messages import Reply, Request
from ..text.decoding import decode
from .base import Answer, Backend, Context, Hit, Paging
from .common.failures import failure, rate_limited
from .common.fields import iso_date
from .common.papers import arxiv_id_in, arxiv_pdf_url, bare_doi, year_of
from .common.query_text import boolean_query, range_start
from .common.snippets import best_snippet

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

# It throttles with any of these, and goes on doing so for minutes.
_THROTTLING_STATUSES = (406, 429, 503)
_THROTTLING_COOLDOWN = 300


class Arxiv(Backend):
    name = "arxiv"
    categories = ("papers",)
    paging = Paging("start", second=MAX_LIMIT, step=MAX_LIMIT, ends_at_short_reply=True)
    pace = Pace(1, 3)
    ttl = 3600
    filters = frozenset({"time_range"})
    probe = "neural network"

    def build_request(self, query: Query, context: Context) -> Request:
        # Words without an operator between them would be joined by OR.
        terms = boolean_query(query, 6, prefix="all:", exclusion="ANDNOT")
        if query.time_range:
            start = range_start(query.time_range, context.now)
            terms += f" AND submittedDate:[{start:%Y%m%d%H%M} TO {context.now:%Y%m%d%H%M}]"
        parameters: dict[str, str | int] = {"search_query": terms, "max_results": query.limit, "sortBy": "relevance"}
        return Request("https://export.arxiv.org/api/query", parameters)

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer:
        from ..text.xml_reader import read_tree

        if reply.status in _THROTTLING_STATUSES:
            raise rate_limited(reply, wait=_THROTTLING_COOLDOWN)
        tree = read_tree(decode(reply.body, reply.charset).text)
        entries = [] if tree.root is None else tree.root.findall("entry")
        # An error is a feed too, with the reason as its one entry.
        reason = next((entry.findtext("summary", "") for entry in entries if _is_error(entry)), None)
        if not reply.ok:
            raise failure(reply, reason or "")
        if reason is not None:
            raise BadReplyError(f"the feed reports an error: {reason}")
        if tree.root is None or tree.root.tag != "feed" or tree.error:
            raise BadReplyError("the reply is not a complete Atom feed")
        total = tree.root.findtext("opensearch:totalResults", "").strip()
        is_past_the_end = total.isdecimal() and int(total[:9]) <= int(reply.request.params.get("start", 0))
        if not entries and not is_past_the_end:
            raise BadReplyError("the feed has no entries, but does not say that nothing matches")
        return Answer([_hit(entry, query) for entry in entries])


def _is_error(entry: Element) -> bool:
    return "/api/errors" in entry.findtext("id", "")


def _hit(entry: Element, query: Query) -> Hit:
    arxiv_id, published = arxiv_id_in(entry.findtext("id", "").strip()), iso_date(entry.findtext("published", ""))
    details = clean_details(
        authors=[author.findtext("name", "") for author in entry.findall("author")],
        year=year_of(published),
        venue=entry.findtext("arxiv:journal_ref"),
        doi=bare_doi(entry.findtext("arxiv:doi", "")),
        arxiv_id=arxiv_id,
        pdf_url=arxiv_pdf_url(arxiv_id),
    )
    url = arxiv_id and f"https://arxiv.org/abs/{arxiv_id}"
    # The text is plain, with TeX in it, so nothing is taken for a tag.
    abstract = " ".join(entry.findtext("summary", "").split())
    return Hit(entry.findtext("title", ""), url, best_snippet(abstract, query.text), published, details=details)
