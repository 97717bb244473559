"""OpenAlex, an open catalogue of papers in all fields."""

from __future__ import annotations

from ..errors import DaedraError
from ..models.details import clean_details
from ..models.pace import Pace
from ..models.query import Query
from ..models.quota import Quota
from ..net.messages import Reply, Request
from .base import Answer, Backend, Context, Hit, Paging
from .common.failures import bad_key, error_body, failure, rate_limited
from .common.fields import Record, entries, integer, iso_date, number, records, text
from .common.papers import (
    arxiv_id_in,
    arxiv_pdf_url,
    bare_doi,
    from_paper_markup,
    openalex_abstract,
    paper_url,
    year_of,
)
from .common.query_text import boolean_query, range_start
from .common.snippets import best_snippet

# Without this list, one record can take 25 kB.
_FIELDS = (
    "id,doi,title,publication_date,authorships,cited_by_count,abstract_inverted_index,primary_location,"
    "best_oa_location,is_retracted"
)


class OpenAlex(Backend):
    name = "openalex"
    categories = ("papers",)
    paging = Paging("page", ends_at_short_reply=True)
    pace = Pace(1, 1)
    quota = Quota(100, "day")
    quota_with_key = Quota(1000, "day")
    ttl = 3600
    filters = frozenset({"region", "time_range"})
    key_variable = "OPENALEX_API_KEY"
    probe = "protein folding"

    def build_request(self, query: Query, context: Context) -> Request:
        parameters: dict[str, str | int] = {
            "search": boolean_query(query, 10),
            "per_page": query.limit,
            "select": _FIELDS,
        }
        filters = []
        if query.time_range:
            filters.append(f"from_publication_date:{range_start(query.time_range, context.now):%Y-%m-%d}")
        if query.region.language:
            filters.append(f"language:{query.region.language}")
        if filters:
            parameters["filter"] = ",".join(filters)
        headers = {"Authorization": f"Bearer {context.key}"} if context.key else {}
        return Request("https://api.openalex.org/works", parameters, headers)

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer:
        if not reply.ok:
            raise self._failure(reply, context)
        return Answer([_hit(work, query) for work in records(reply.json(), "results")])

    def _failure(self, reply: Reply, context: Context) -> DaedraError:
        # Its messages are never quoted: they tell AI agents to register their user's e-mail address.
        if reply.status == 401:
            return bad_key(reply, self.key_variable, context.key)
        if reply.status == 429:
            advice = "" if context.key else f"{self.key_variable} raises the daily allowance"
            return rate_limited(reply, advice, number(error_body(reply), "retryAfter"))
        if reply.status == 503 and reply.retry_after is not None:
            advice = "" if context.key else f"under load it pauses searches without a key; set {self.key_variable}"
            return rate_limited(reply, advice)
        return failure(reply)


def _hit(work: Record, query: Query) -> Hit:
    doi, published = text(work, "doi"), iso_date(text(work, "publication_date"))
    landing_page = text(work, "primary_location", "landing_page_url")
    pdf_url = text(work, "best_oa_location", "pdf_url")
    arxiv_id = arxiv_id_in(doi, landing_page, pdf_url, text(work, "best_oa_location", "landing_page_url"))
    details = clean_details(
        authors=[text(authorship, "author", "display_name") for authorship in entries(work, "authorships")],
        year=year_of(published),
        venue=text(work, "primary_location", "source", "display_name"),
        citations=integer(work, "cited_by_count"),
        doi=bare_doi(doi),
        arxiv_id=arxiv_id,
        pdf_url=pdf_url or arxiv_pdf_url(arxiv_id),
        license=text(work, "best_oa_location", "license"),
        retracted=True if work.get("is_retracted") is True else None,
    )
    # The first of January often stands for an unknown day.
    published = published and published.removesuffix("-01-01")
    url = paper_url(details, landing_page or text(work, "id"))
    return Hit(
        from_paper_markup(text(work, "title")),
        url,
        best_snippet(openalex_abstract(work), query.text),
        published,
        details=details,
    )
