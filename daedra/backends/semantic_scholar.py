"""Semantic Scholar's papers. It is off without a key, since keyless calls share one allowance with the whole world."""

from __future__ import annotations

from urllib.parse import quote

from ..models.details import clean_details
from ..models.pace import Pace
from ..models.query import MAX_LIMIT, Query
from ..net.messages import Reply, Request
from .base import Answer, Backend, Context, Hit, Paging
from .common.failures import bad_key, error_body, failure
from .common.fields import Record, entries, integer, iso_date, records, text
from .common.papers import arxiv_id_in, arxiv_pdf_url, bare_doi, paper_url
from .common.query_text import range_start, search_terms, wanted_terms
from .common.snippets import best_snippet

_FIELDS = "title,abstract,authors,year,publicationDate,venue,externalIds,citationCount,openAccessPdf"


class SemanticScholar(Backend):
    name = "semantic-scholar"
    categories = ("papers",)
    paging = Paging("offset", second=MAX_LIMIT, step=MAX_LIMIT, ends_at_short_reply=True)
    pace = Pace(1, 1)
    ttl = 3600
    filters = frozenset({"time_range"})
    key_variable = "SEMANTIC_SCHOLAR_API_KEY"
    provider = True
    probe = "protein folding"

    def build_request(self, query: Query, context: Context) -> Request:
        # A hyphenated term matches nothing.
        terms = " ".join(wanted_terms(search_terms(query, 20))).replace("-", " ")
        parameters: dict[str, str | int] = {"query": terms, "limit": query.limit, "fields": _FIELDS}
        if query.time_range:
            parameters["publicationDateOrYear"] = f"{range_start(query.time_range, context.now):%Y-%m-%d}:"
        headers = {"x-api-key": context.key or ""}
        return Request("https://api.semanticscholar.org/graph/v1/paper/search", parameters, headers)

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer:
        if not reply.ok:
            body = error_body(reply)
            if reply.status == 401 or (reply.status == 403 and text(body, "message")):
                raise bad_key(reply, self.key_variable, context.key)
            raise failure(reply, text(body, "error"))
        document = reply.json()
        # An empty answer has no `data`, and nor has a page past the last result.
        total = integer(document, "total")
        if total is not None and total <= (integer(document, "offset") or 0):
            return Answer(())
        return Answer([_hit(paper, query) for paper in records(document, "data")])


def _hit(paper: Record, query: Query) -> Hit:
    doi = text(paper, "externalIds", "DOI")
    arxiv_id = arxiv_id_in(f"https://arxiv.org/abs/{text(paper, 'externalIds', 'ArXiv')}", doi)
    details = clean_details(
        authors=[text(author, "name") for author in entries(paper, "authors")],
        year=integer(paper, "year"),
        venue=text(paper, "venue"),
        citations=integer(paper, "citationCount"),
        doi=bare_doi(doi),
        arxiv_id=arxiv_id,
        pdf_url=text(paper, "openAccessPdf", "url") or arxiv_pdf_url(arxiv_id),
    )
    paper_id = quote(text(paper, "paperId"), safe="", errors="replace")
    url = paper_url(details, paper_id and f"https://www.semanticscholar.org/paper/{paper_id}")
    published = iso_date(text(paper, "publicationDate"))
    return Hit(text(paper, "title"), url, best_snippet(text(paper, "abstract"), query.text), published, details=details)
