"""From an address to a Page: try each route in turn, convert its reply, and cache the result."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from dataclasses import replace
from urllib.parse import urldefrag

from ..errors import CancelledError, DaedraError, InvalidInputError, RefusedError
from ..formats.extraction import convert, make_page
from ..models.deadline import Deadline
from ..models.page import Page
from ..models.source import Conversion
from ..models.urls import clean_url
from ..net.downloader import DownloadPolicy
from ..net.transport import MAX_REDIRECTS, too_many_redirects
from .job import ReadJob, ReadRequest
from .privacy import check_shareable
from .routes import ROUTES
from .routes.base import Route, RouteReply, RouteResources

#: The default time limit for reading one page.
FETCH_SECONDS = 30.0


class Reader:
    """Thread-safe. `fetch`, a search with `read=` and the crawler all get their pages here."""

    def __init__(self, resources: RouteResources, routes: Iterable[type[Route]] = ROUTES) -> None:
        #: For files that are not read as pages, such as robots.txt and sitemaps.
        self.downloader = resources.downloader
        self._cache = resources.cache
        self._routes = {route.name: route(resources) for route in routes}
        self._cached_page = self._cache.cached(self._cache_seconds)(self._load_page)

    def read(self, request: ReadRequest, deadline: Deadline, policy: DownloadPolicy | None = None) -> Page:
        """The whole page, from the cache if it is there."""
        request = replace(request, url=urldefrag(request.url).url)
        if request.fallback:
            # A page that was read without the fallback does not need it.
            page: Page | None = self._cache.get(self._load_page, replace(request, fallback=False))
            if page:
                return page
        return self._cached_page(request, deadline, policy or DownloadPolicy())

    def run(self, job: ReadJob) -> Page:
        """The page from the first route that gives one. The cache of pages is neither read nor written."""
        for route in self._routes.values():
            if not route.accepts(job):
                continue
            try:
                return _read_by_route(route, job)
            except CancelledError:
                raise
            except DaedraError as error:
                job.errors[route.name] = error
        raise self._combined_error(job)

    def remember(self, page: Page) -> None:
        """Cache a page that a crawl has read, as the answer to a request with the default options."""
        self._cache.put(self._load_page, ReadRequest(page.url), replace(page, anchors=()), self._cache_seconds(page))

    def close(self) -> None:
        for route in self._routes.values():
            route.close()

    def _load_page(self, request: ReadRequest, deadline: Deadline, policy: DownloadPolicy) -> Page:
        return self.run(ReadJob(request, deadline, policy))

    def _cache_seconds(self, page: Page) -> float:
        # A partial page was cut short by one caller's deadline. The next caller may have time for all of it.
        return 0 if page.partial else self._routes[page.via].cache_seconds

    def _combined_error(self, job: ReadJob) -> DaedraError:
        """The site's own failure, with its type and fields, and a sentence for each other route that failed."""
        main_error = job.direct_error or next(iter(job.errors.values()))
        other_errors = {name: error for name, error in job.errors.items() if error is not main_error}
        if not other_errors:
            return main_error
        # Callers that shared a download share its error too, so the original must not change.
        combined = copy.copy(main_error)
        for name, error in other_errors.items():
            combined.args = (f"{combined}. {self._routes[name].label} did not read it either: {error}",)
            combined.__cause__ = error
        return combined


def _read_by_route(route: Route, job: ReadJob) -> Page:
    """Convert the route's reply. If that is only a meta refresh, get its target by the same route."""
    url = job.request.url
    for _ in range(MAX_REDIRECTS + 1):
        if route.third_party:
            check_shareable(replace(job.request, url=url), job.deadline)
        reply = route.get(url, job)
        page_url = urldefrag(reply.url).url
        format_name, conversion = convert(
            reply.body,
            content_type=reply.content_type,
            url=page_url,
            options=job.request.options,
            deadline=job.deadline,
        )
        if not conversion.refresh_url:
            page = make_page(_with_route_metadata(conversion, reply), format=format_name, url=page_url)
            return replace(page, via=route.name)
        url = _refresh_target(conversion.refresh_url)
        job.before_redirect(url)
    raise too_many_redirects()


def _with_route_metadata(conversion: Conversion, reply: RouteReply) -> Conversion:
    return replace(
        conversion,
        title=reply.title or conversion.title,
        language=reply.language or conversion.language,
        notes=reply.notes + conversion.notes,
    )


def _refresh_target(refresh_url: str) -> str:
    try:
        return urldefrag(clean_url(refresh_url)).url
    except InvalidInputError as error:
        raise RefusedError(f"the page's meta refresh was not followed: {error}") from error
