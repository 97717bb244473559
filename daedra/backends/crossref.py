"""Crossref, the publishers' own records of what has a DOI. It matches loosely, and has few abstracts."""

from __future__ import annotations

from ..models.details import clean_details
from ..models.pace import Pace
from ..models.query import MAX_LIMIT, Query
from ..net.messages import Reply, Request
from .base import Answer, Backend, Context, Hit, Paging
from .common.failures import error_body, failure
from .common.fields import Record, entries, first_text, integer, records, text
from .common.papers import bare_doi, crossref_date, from_paper_markup, paper_url, person_name, year_of
from .common.query_text import range_start, search_terms, wanted_terms
from .common.snippets import best_snippet

# Without this list, one record can take 17 kB.
_FIELDS = "DOI,title,author,issued,abstract,container-title,type,is-referenced-by-count"


class Crossref(Backend):
    name = "crossref"
    categories = ("papers",)
    paging = Paging("offset", second=MAX_LIMIT, step=MAX_LIMIT, ends_at_short_reply=True)
    pace = Pace(1, 1)
    pace_with_contact = Pace(3, 1)
    contact_must_be_email = True
    ttl = 3600
    filters = frozenset({"time_range"})
    probe = "protein folding"

    def build_request(self, query: Query, context: Context) -> Request:
        terms = " ".join(wanted_terms(search_terms(query, 30)))
        parameters: dict[str, str | int] = {"query": terms, "rows": query.limit, "select": _FIELDS}
        if query.time_range:
            parameters["filter"] = f"from-pub-date:{range_start(query.time_range, context.now):%Y-%m-%d}"
        return Request("https://api.crossref.org/works", parameters)

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer:
        if not reply.ok:
            reasons = entries(error_body(reply), "message")
            raise failure(reply, text(reasons[0], "message") if reasons else "")
        works = records(reply.json(), "message", "items")
        # A component is a figure or a table of a paper.
        papers = [work for work in works if first_text(work, "title") and work.get("type") != "component"]
        note = f"its {len(works)} matches are figures, tables or untitled records" if works and not papers else ""
        return Answer([_hit(work, query) for work in papers], note)


def _hit(work: Record, query: Query) -> Hit:
    published = crossref_date(work)
    details = clean_details(
        authors=[person_name(author) for author in entries(work, "author")],
        year=year_of(published),
        venue=from_paper_markup(first_text(work, "container-title")),
        citations=integer(work, "is-referenced-by-count"),
        doi=bare_doi(text(work, "DOI")),
    )
    title, abstract = from_paper_markup(first_text(work, "title")), from_paper_markup(text(work, "abstract"))
    return Hit(title, paper_url(details, ""), best_snippet(abstract, query.text), published, details=details)
