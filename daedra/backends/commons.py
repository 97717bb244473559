"""Pictures at Wikimedia Commons. It has no safe search."""

from __future__ import annotations

import re

from ..models.details import clean_details
from ..models.pace import Pace
from ..models.query import Query
from ..net.messages import Reply, Request
from .base import Answer, Backend, Context, Hit, Paging
from .common.fields import Record, entries, from_markup, integer, joined, records, text, value_at
from .common.mediawiki import api_document, search_text
from .common.scraping import parse_markup

# It makes no more thumbnails for one request.
_MAX_RESULTS = 50
_OPTIONS: dict[str, str | int] = {
    "action": "query",
    "format": "json",
    "formatversion": 2,
    "generator": "search",
    # The namespace of files.
    "gsrnamespace": 6,
    "prop": "imageinfo",
    "iiprop": "url|size|extmetadata",
    "iiurlwidth": 330,
    "iiextmetadatafilter": "Artist|LicenseShortName|LicenseUrl|ImageDescription",
}
_HIDDEN_STYLE = r"display: *none"
_MAX_VALUE_LENGTH = 4000


class Commons(Backend):
    name = "commons"
    categories = ("images",)
    # Wikimedia allows a client without a contact 10 requests in any minute: 3 at once and 7 more.
    pace = Pace(3, 26)
    pace_with_contact = Pace(1, 1)
    # The allowance is shared by all of Wikimedia's projects.
    pace_from = "wikipedia"
    paging = Paging("gsroffset", second=_MAX_RESULTS, step=_MAX_RESULTS)
    ttl = 3600
    needs_safe_search_off = True
    probe = "lighthouse"

    def build_request(self, query: Query, context: Context) -> Request:
        parameters: dict[str, str | int] = {
            **_OPTIONS,
            "gsrsearch": search_text(query, " filetype:bitmap|drawing"),
            "gsrlimit": min(query.limit, _MAX_RESULTS),
        }
        return Request("https://commons.wikimedia.org/w/api.php", parameters)

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer:
        document = api_document(reply)
        # An empty answer has no `query`.
        if value_at(document, "batchcomplete") is not None and value_at(document, "query") is None:
            return Answer(())
        # The pages are not listed in the order of their rank.
        pages = sorted(records(document, "query", "pages"), key=lambda page: integer(page, "index") or 0)
        return Answer([_hit(page) for page in pages])


def _hit(page: Record) -> Hit:
    file = next(iter(entries(page, "imageinfo")), None)
    details = clean_details(
        image_url=text(file, "url"),
        thumbnail_url=text(file, "thumburl"),
        width=integer(file, "width"),
        height=integer(file, "height"),
        creator=_metadata(file, "Artist"),
        license=_metadata(file, "LicenseShortName"),
        license_url=_metadata(file, "LicenseUrl"),
    )
    title = re.sub(r"\.\w{3,4}$", "", text(page, "title").removeprefix("File:"))
    credit = joined(details.get("creator", ""), details.get("license", ""))
    return Hit(title, text(file, "descriptionurl"), _metadata(file, "ImageDescription") or credit, details=details)


def _metadata(file: object, name: str) -> str:
    markup = text(file, "extmetadata", name, "value")[:_MAX_VALUE_LENGTH]
    return from_markup(_without_hidden_elements(markup)).strip()


def _without_hidden_elements(markup: str) -> str:
    """They hold copies of a value for programs, such as `date QS:P571,+1890`."""
    if not re.search(_HIDDEN_STYLE, markup):
        return markup
    fragment = parse_markup(markup)
    for element in fragment.find_all(style=re.compile(_HIDDEN_STYLE)):
        element.extract()
    return str(fragment)
