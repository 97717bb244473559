"""What the search of Wikipedia and of Wikimedia Commons have in common: the query and the errors."""

from __future__ import annotations

import re
from typing import Any

from ...errors import HttpError, QueryRejectedError
from ...models.query import Query
from ...net.messages import Reply
from .failures import failure, rate_limited
from .fields import text, value_at
from .query_text import keywords, truncated

_MAX_QUERY_LENGTH = 300
_OUTAGES = ("cirrussearch-too-busy-error", "cirrussearch-backend-error", "maxlag", "readonly")


def search_text(query: Query, operators: str = "") -> str:
    """The query's keywords, followed by `operators`."""
    # These would be wildcards, or name a namespace or a command such as insource:.
    terms = re.sub(r"[*?~:\\]", " ", keywords(query))
    return truncated(terms, _MAX_QUERY_LENGTH - len(operators)) + operators


def api_document(reply: Reply) -> Any:
    """The reply's JSON. Raises for an error, which the API mostly sends with status 200."""
    if reply.status == 429 or (reply.status == 503 and reply.retry_after is not None):
        raise rate_limited(reply, "DAEDRA_CONTACT earns a higher limit")
    if not reply.ok:
        raise failure(reply)
    document = reply.json()
    if value_at(document, "error"):
        code, info = text(document, "error", "code"), text(document, "error", "info")
        if code == "ratelimited":
            raise rate_limited(reply, info)
        if code == "cirrussearch-query-too-long":
            raise QueryRejectedError(info)
        raise HttpError(f"{code}: {info}", transient=code in _OUTAGES)
    return document
