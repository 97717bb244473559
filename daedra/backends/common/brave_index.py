"""What Brave's page and its API have in common: the countries that they know."""

from __future__ import annotations

from ...models.query import Query

_COUNTRY_CODES = (
    "AR AU AT BE BR CA CL DK FI FR DE HK IN ID IT JP KR MY MX NL NZ NO CN PL PT PH RU SA ZA ES SE CH TW TR GB US"
)
#: Any other country fails a request to the API, and is ignored by the page.
COUNTRIES = frozenset(_COUNTRY_CODES.split())


def brave_filters(query: Query) -> frozenset[str]:
    always = {"safe_search", "time_range", "domains"}
    return frozenset(always | {"region"} if query.region.country in COUNTRIES else always)
