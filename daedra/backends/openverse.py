"""Openverse: pictures under open licences, from Flickr, museums and others."""

from __future__ import annotations

from ..models.details import clean_details
from ..models.pace import Pace
from ..models.query import Query
from ..models.quota import Quota
from ..net.messages import Reply, Request
from .base import Answer, Backend, Context, Hit, Paging
from .common.failures import error_body, failure
from .common.fields import Record, entries, integer, joined, records, text
from .common.query_text import search_terms, truncated

# Without a key, a larger page is refused with status 401.
_MAX_RESULTS = 20
_MAX_QUERY_LENGTH = 200
_PUBLIC_DOMAIN = {"cc0": "CC0", "pdm": "Public Domain Mark"}


class Openverse(Backend):
    name = "openverse"
    categories = ("images",)
    pace = Pace(1, 3)
    quota = Quota(200, "day")
    # Without a key, it refuses to go past 240 results.
    paging = Paging("page", last_page=240 // _MAX_RESULTS)
    ttl = 3600
    filters = frozenset({"safe_search"})
    probe = "lighthouse"
    # Cloudflare refuses some hosting networks.
    often_blocks = True

    def build_request(self, query: Query, context: Context) -> Request:
        terms = truncated(" ".join(search_terms(query, 6)), _MAX_QUERY_LENGTH)
        parameters: dict[str, str | int] = {"q": terms, "page_size": min(query.limit, _MAX_RESULTS)}
        if query.safe_search == "off":
            parameters["mature"] = "true"
        return Request("https://api.openverse.org/v1/images/", parameters, {"Accept": "application/json"})

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer:
        if not reply.ok:
            raise failure(reply, text(error_body(reply), "detail"))
        return Answer([_hit(picture) for picture in records(reply.json(), "results")])


def _hit(picture: Record) -> Hit:
    details = clean_details(
        image_url=text(picture, "url"),
        thumbnail_url=text(picture, "thumbnail"),
        width=integer(picture, "width"),
        height=integer(picture, "height"),
        creator=text(picture, "creator"),
        license=_license(picture),
        license_url=text(picture, "license_url"),
        tags=[text(tag, "name") for tag in entries(picture, "tags")],
    )
    # The attribution is the sentence with which the picture is to be credited.
    return Hit(
        text(picture, "title"), text(picture, "foreign_landing_url"), text(picture, "attribution"), details=details
    )


def _license(picture: Record) -> str:
    """Such as `CC BY-SA 2.0`."""
    code = text(picture, "license")
    if not code:
        return ""
    return joined(_PUBLIC_DOMAIN.get(code, f"CC {code.upper()}"), text(picture, "license_version"), separator=" ")
