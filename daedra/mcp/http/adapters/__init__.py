"""Firecrawl's and SearXNG's protocols over the client, for programs that take the address of such a server.

The HTTP server imports this package at the first request for one of its routes.
"""

from __future__ import annotations

import logging
from collections.abc import Mapping
from http import HTTPStatus
from math import ceil
from typing import NamedTuple

from ....backends import REGISTRY
from ....errors import DaedraError, HttpError, RateLimitedError
from ....services.service import PROVIDER_HEADER, ConfiguredService
from ....settings import Settings
from . import firecrawl, searxng
from .call import AdapterCall, Document

_ROUTES = {
    "/v2/search": firecrawl.search,
    "/v2/scrape": firecrawl.scrape,
    "/v2/map": firecrawl.map_site,
    "/search": searxng.search,
}
# Any other failure is 424, not 502: clients repeat a request after a 5xx, and daedra has already tried again.
_STATUS_OF_KIND = {
    "invalid_input": HTTPStatus.BAD_REQUEST,
    "refused": HTTPStatus.FORBIDDEN,
    "blocked": HTTPStatus.FORBIDDEN,
    "timeout": HTTPStatus.REQUEST_TIMEOUT,
    "rate_limited": HTTPStatus.TOO_MANY_REQUESTS,
    "config": HTTPStatus.NOT_IMPLEMENTED,
}

log = logging.getLogger(__name__)


class Response(NamedTuple):
    status: HTTPStatus
    document: Document
    headers: Mapping[str, str] = {}


def answer(path: str, call: AdapterCall) -> Response:
    """Never raises."""
    try:
        if variable := _variable_leading_here(call.headers, call.client.settings):
            message = f"{variable} leads back to this daedra, which does not ask itself; unset or change it"
            return Response(HTTPStatus.MISDIRECTED_REQUEST, {"success": False, "error": message})
        return Response(HTTPStatus.OK, _ROUTES[path](call))
    except DaedraError as error:
        return _failure(error)
    except Exception as error:
        log.exception("%s failed", path)
        message = f"a fault in daedra: {type(error).__name__}"
        return Response(HTTPStatus.INTERNAL_SERVER_ERROR, {"success": False, "error": message})


def _variable_leading_here(headers: Mapping[str, str], settings: Settings) -> str | None:
    """A daedra says which provider it is asking. If we would ask the same one, the request would come back again.

    Unlike a comparison with the bound address, this also holds behind a proxy, and for replicas.
    """
    if PROVIDER_HEADER.lower() not in headers:
        return None
    for backend in REGISTRY:
        if ConfiguredService.from_settings(backend, settings).state_key == headers[PROVIDER_HEADER.lower()]:
            return backend.url_variable
    return None


def _failure(error: DaedraError) -> Response:
    document = {"success": False, "error": str(error), "code": error.kind}
    status = _STATUS_OF_KIND.get(error.kind, HTTPStatus.FAILED_DEPENDENCY)
    if isinstance(error, HttpError) and error.status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
        status = HTTPStatus(error.status)
    if isinstance(error, RateLimitedError) and error.retry_after is not None:
        return Response(status, document, {"Retry-After": str(ceil(error.retry_after))})
    return Response(status, document)
