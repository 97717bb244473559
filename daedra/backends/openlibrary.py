"""Books in the Internet Archive's Open Library."""

from __future__ import annotations

from datetime import date

from ..errors import QueryRejectedError
from ..models.details import clean_details
from ..models.pace import Pace
from ..models.query import Query
from ..net.messages import Reply, Request
from .base import Answer, Backend, Context, Hit, Paging
from .common.failures import failure
from .common.fields import Record, integer, joined, records, text, texts
from .common.query_text import range_start, search_terms

_SITE = "https://openlibrary.org"
_FIELDS = "key,title,subtitle,author_name,first_publish_year,cover_i,edition_count,first_sentence"
_MIN_QUERY_LENGTH = 3
# It knows languages by their MARC codes.
_LANGUAGE_CODES = """
    ar:ara cs:cze da:dan de:ger el:gre en:eng es:spa fi:fin fr:fre he:heb hi:hin hu:hun it:ita ja:jpn ko:kor nl:dut
    no:nor pl:pol pt:por ro:rum ru:rus sv:swe tr:tur uk:ukr zh:chi"""
_LANGUAGES = dict(pair.split(":") for pair in _LANGUAGE_CODES.split())


class OpenLibrary(Backend):
    name = "openlibrary"
    categories = ("books",)
    paging = Paging("page", ends_at_short_reply=True)
    pace = Pace(1, 1)
    pace_with_contact = Pace(3, 1)
    ttl = 3600
    filtered_by_date = True
    probe = "moby dick"

    def applied_filters(self, query: Query) -> frozenset[str]:
        return frozenset({"region"} if query.region.language in _LANGUAGES else ())

    def build_request(self, query: Query, context: Context) -> Request:
        terms = " ".join(search_terms(query, 10))
        if len(terms) < _MIN_QUERY_LENGTH or terms.lower() == "the":
            raise QueryRejectedError("it needs three characters or more, other than 'the'; add the author's name")
        if query.time_range:
            # It knows only the year of publication, so only this year's books are known to lie in a range.
            if range_start(query.time_range, context.now).date() > date(context.now.year, 1, 1):
                raise QueryRejectedError("it knows only a book's year, so it cannot apply this time_range; try year")
            terms += f" first_publish_year:[{context.now.year} TO *]"
        parameters: dict[str, str | int] = {"q": terms, "limit": query.limit, "fields": _FIELDS}
        if query.region.language in _LANGUAGES:
            parameters["language"] = _LANGUAGES[query.region.language]
        return Request(f"{_SITE}/search.json", parameters)

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer:
        if not reply.ok:
            raise failure(reply)
        return Answer([_hit(book) for book in records(reply.json(), "docs")])


def _hit(book: Record) -> Hit:
    path, year, cover = text(book, "key"), integer(book, "first_publish_year"), integer(book, "cover_i") or 0
    details = clean_details(
        authors=list(dict.fromkeys(texts(book, "author_name"))),
        year=year,
        editions=integer(book, "edition_count"),
        thumbnail_url=f"https://covers.openlibrary.org/b/id/{cover}-M.jpg" if cover > 0 else None,
    )
    first_sentences = texts(book, "first_sentence")
    return Hit(
        joined(text(book, "title"), text(book, "subtitle"), separator=": "),
        _SITE + path if path.startswith("/") else path,
        # The service has no descriptions. Several first sentences are those of translations, in no known order.
        first_sentences[0] if len(first_sentences) == 1 else "",
        f"{year:04d}" if year and year > 0 else None,
        details=details,
    )
