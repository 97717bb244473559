"""Wikipedia's full-text search, in the region's language."""

from __future__ import annotations

from urllib.parse import quote

from ..models.pace import Pace
from ..models.query import MAX_LIMIT, Query
from ..net.messages import Reply, Request
from .base import Answer, Backend, Context, Hit, Paging
from .common.fields import Record, from_markup, records, text
from .common.mediawiki import api_document, search_text


class Wikipedia(Backend):
    name = "wikipedia"
    categories = ("reference",)
    paging = Paging("sroffset", second=MAX_LIMIT, step=MAX_LIMIT, ends_at_short_reply=True)
    # Wikimedia allows a client without a contact 10 requests in any minute: 3 at once and 7 more.
    pace = Pace(3, 26)
    pace_with_contact = Pace(1, 1)
    # Its time filter is not used: it goes by the last edit, which says little about the subject's age.
    filters = frozenset({"region"})

    def build_request(self, query: Query, context: Context) -> Request:
        parameters: dict[str, str | int] = {
            "action": "query",
            "list": "search",
            "format": "json",
            "srsearch": search_text(query),
            "srlimit": query.limit,
            "srenablerewrites": 1,
        }
        return Request(f"{_site(query)}/w/api.php", parameters)

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer:
        return Answer([_hit(article, query) for article in records(api_document(reply), "query", "search")])


def _site(query: Query) -> str:
    return f"https://{query.region.language or 'en'}.wikipedia.org"


def _hit(article: Record, query: Query) -> Hit:
    title = text(article, "title")
    path = quote(title.replace(" ", "_"), safe="/:(),!*@$;", errors="replace")
    return Hit(title, path and f"{_site(query)}/wiki/{path}", from_markup(text(article, "snippet")))
