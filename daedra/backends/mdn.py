"""MDN's documentation of the web platform: ten pages at a time."""

from __future__ import annotations

from ..models.pace import Pace
from ..models.query import Query
from ..net.messages import Reply, Request
from .base import Answer, Backend, Context, Hit, Paging
from .common.failures import failure
from .common.fields import Record, first_text, from_markup, records, text
from .common.query_text import keywords

_SITE = "https://developer.mozilla.org"
_MAX_QUERY_BYTES = 200
# Any other locale fails the request.
_LOCALES = {code: code for code in ("de", "es", "fr", "ja", "ko", "pl", "ru")}
_LOCALES |= {"en": "en-US", "pt": "pt-BR", "zh": "zh-CN"}


class Mdn(Backend):
    name = "mdn"
    categories = ("code",)
    pace = Pace(1, 1)
    paging = Paging("page", last_page=10)
    probe = "fetch api"

    def applied_filters(self, query: Query) -> frozenset[str]:
        return frozenset({"region"} if query.region.language in _LOCALES else ())

    def build_request(self, query: Query, context: Context) -> Request:
        terms = keywords(query, 8).encode()[:_MAX_QUERY_BYTES].decode(errors="ignore")
        locale = "zh-TW" if query.region.is_traditional_chinese else _LOCALES.get(query.region.language, "en-US")
        return Request(f"{_SITE}/api/v1/search", {"q": terms, "locale": locale})

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer:
        if not reply.ok:
            raise failure(reply)
        return Answer([_hit(document) for document in records(reply.json(), "documents")])


def _hit(document: Record) -> Hit:
    path = text(document, "mdn_url")
    # The title and the summary are plain text, even a title such as `<dialog>`. Only the highlights are HTML.
    summary = text(document, "summary") or from_markup(first_text(document, "highlight", "body"))
    return Hit(text(document, "title"), _SITE + path if path.startswith("/") else path, summary)
