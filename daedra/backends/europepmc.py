"""Europe PMC: papers in the life sciences, PubMed's among them."""

from __future__ import annotations

from urllib.parse import quote

from ..errors import HttpError
from ..models.details import clean_details
from ..models.pace import Pace
from ..models.query import Query
from ..net.messages import Reply, Request
from .base import Answer, Backend, Context, Hit
from .common.failures import error_body, failure
from .common.fields import Record, entries, integer, iso_date, records, text, value_at
from .common.papers import bare_doi, from_paper_markup, paper_url, year_of
from .common.query_text import boolean_query, range_start
from .common.snippets import best_snippet

_OPEN_ACCESS_OR_FREE = ("OA", "F")


class EuropePmc(Backend):
    name = "europepmc"
    categories = ("papers",)
    pace = Pace(1, 1)
    ttl = 3600
    filters = frozenset({"time_range"})
    probe = "protein folding"

    def build_request(self, query: Query, context: Context) -> Request:
        terms = boolean_query(query, 8)
        if query.time_range:
            start = range_start(query.time_range, context.now)
            terms = f"({terms}) AND FIRST_PDATE:[{start:%Y-%m-%d} TO {context.now:%Y-%m-%d}]"
        # Only the result type `core` has abstracts.
        parameters: dict[str, str | int] = {
            "query": terms,
            "format": "json",
            "resultType": "core",
            "pageSize": query.limit,
        }
        return Request("https://www.ebi.ac.uk/europepmc/webservices/rest/search", parameters)

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer:
        if not reply.ok:
            raise failure(reply, text(error_body(reply), "errMsg"))
        document = reply.json()
        # Its errors come with status 200, and a passing fault has only the version number.
        if message := text(document, "errMsg"):
            raise HttpError(f"the service reports an error: {message}")
        if value_at(document, "version") and value_at(document, "resultList") is None:
            raise HttpError("the reply has neither results nor a reason", transient=True)
        return Answer([_hit(paper, query) for paper in records(document, "resultList", "result")])


def _hit(paper: Record, query: Query) -> Hit:
    published = iso_date(text(paper, "firstPublicationDate"))
    publication_types = entries(paper, "pubTypeList", "pubType")
    details = clean_details(
        authors=text(paper, "authorString").removesuffix(".").split(", "),
        year=year_of(published),
        venue=text(paper, "journalInfo", "journal", "title") or text(paper, "journalTitle"),
        citations=integer(paper, "citedByCount"),
        doi=bare_doi(text(paper, "doi")),
        pdf_url=_free_pdf(paper),
        license=text(paper, "license"),
        retracted=True if "Retracted Publication" in publication_types else None,
    )
    source, identifier = (quote(text(paper, name), safe="", errors="replace") for name in ("source", "id"))
    url = paper_url(details, f"https://europepmc.org/article/{source}/{identifier}" if source and identifier else "")
    title, abstract = from_paper_markup(text(paper, "title")), from_paper_markup(text(paper, "abstractText"))
    return Hit(title, url, best_snippet(abstract, query.text), published, details=details)


def _free_pdf(paper: Record) -> str:
    for copy in entries(paper, "fullTextUrlList", "fullTextUrl"):
        if text(copy, "documentStyle") == "pdf" and text(copy, "availabilityCode") in _OPEN_ACCESS_OR_FREE:
            return text(copy, "url")
    return ""
