"""Hacker News stories, through Algolia."""

from __future__ import annotations

from urllib.parse import quote

from ..models.details import clean_details
from ..models.pace import Pace
from ..models.query import Query
from ..net.messages import Reply, Request
from .base import Answer, Backend, Context, Hit, Paging
from .common.failures import error_body, failure
from .common.fields import Record, counted, from_markup, integer, iso_date, joined, records, text
from .common.query_text import keywords, range_start, truncated

# With more words than this, few titles have them all.
_MAX_REQUIRED_WORDS = 3


class HackerNews(Backend):
    name = "hackernews"
    categories = ("news", "code")
    paging = Paging("page", second=1, ends_at_short_reply=True)
    pace = Pace(3, 3)
    filters = frozenset({"time_range"})

    def build_request(self, query: Query, context: Context) -> Request:
        terms = truncated(keywords(query), 160)
        parameters: dict[str, str | int] = {"query": terms, "tags": "story", "hitsPerPage": query.limit}
        words = terms.replace('"', "").split()
        if len(words) > _MAX_REQUIRED_WORDS:
            parameters["optionalWords"] = ",".join(words[1:])
        if query.time_range:
            parameters["numericFilters"] = f"created_at_i>{range_start(query.time_range, context.now).timestamp():.0f}"
        return Request("https://hn.algolia.com/api/v1/search", parameters)

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer:
        if not reply.ok:
            raise failure(reply, text(error_body(reply), "message"))
        return Answer([_hit(story) for story in records(reply.json(), "hits")])


def _hit(story: Record) -> Hit:
    item = quote(text(story, "objectID"), safe="")
    thread = item and f"https://news.ycombinator.com/item?id={item}"
    link, published = text(story, "url"), iso_date(text(story, "created_at"))
    figures = joined(counted(story, "points", "point"), counted(story, "num_comments", "comment"), separator=", ")
    facts = joined(f"{figures} on Hacker News", published or "", thread if link else "")
    description = joined(from_markup(text(story, "story_text")), facts)
    details = clean_details(
        votes=integer(story, "points"), comments=integer(story, "num_comments"), discussion_url=thread
    )
    return Hit(text(story, "title"), link or thread, description, published, details=details)
