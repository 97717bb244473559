"""From an address to a Page: try each route in turn, convert its reply, and cache the result."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from dataclasses import replace
from urllib.parse import urldefrag

from ..errors import BlockedError, CancelledError, DaedraError, DeadlineError, InvalidInputError, RefusedError
from ..excerpts.view import View
from ..formats.admission import Admission, admit
from ..formats.extraction import convert, make_page
from ..models.deadline import Deadline
from ..models.login import Login
from ..models.page import Page
from ..models.source import Conversion
from ..models.urls import clean_url, hash_route, host_of
from ..net.downloader import Downloader, DownloadPolicy
from ..net.transport import MAX_REDIRECTS, too_many_redirects
from .job import BROWSER, DIRECT, SITE_READER, ReadJob, ReadRequest
from .parts import PartServer
from .privacy import check_shareable
from .routes import ROUTES
from .routes.archive import could_have_helped
from .routes.base import Route, RouteDeclined, RouteReply, RouteResources
from .scripts import is_provisional

#: The default time limit for reading one page.
FETCH_SECONDS = 30.0
# A page that only says where it has moved is no larger than this.
_FORWARDING_PAGE_BYTES = 1000
# The share of the time that is kept for a route that reserves some.
_RESERVED_SHARE = 0.4
_ARCHIVE_ADVICE = "If the page once existed, the option archive reads the Wayback Machine's copy"


class _RedirectToKnownSite(Exception):
    def __init__(self, target: str) -> None:
        self.target = target


class Reader:
    """Thread-safe. `fetch`, a search with `read=` and the crawler all get their pages here."""

    def __init__(self, resources: RouteResources, routes: Iterable[type[Route]] = ROUTES) -> None:
        #: For files that are not read as pages, such as robots.txt and sitemaps.
        self.downloader = resources.downloader
        self._cache = resources.cache
        self._site_readers = resources.readers
        self._routes = {route.name: route(resources) for route in routes}
        self._cached_page = self._cache.cached(self._cache_seconds)(self._load_page)
        self._parts = PartServer(self._cache, lambda page: self._route_of(page).cache_seconds)

    def read(self, request: ReadRequest, deadline: Deadline, policy: DownloadPolicy | None = None) -> Page:
        """The whole page, from the cache if it is there."""
        fragment = self._site_readers.fragment_to_keep(request.url)
        request = replace(request.without_fragment(), fragment=fragment)
        if request.fallback:
            # A page that was read without the fallback does not need it.
            page: Page | None = self._cache.get(self._load_page, replace(request, fallback=False))
            if page:
                return page
        return self._cached_page(request, deadline, policy or DownloadPolicy(login=request.login))

    def read_excerpt(self, request: ReadRequest, view: View, deadline: Deadline) -> Page:
        """What `view`, or else the address's fragment, shows of the page."""

        def load(enough_chars: int | None) -> Page:
            return self.read(replace(request, options=replace(request.options, enough_chars=enough_chars)), deadline)

        def fragment_of(page: Page) -> str:
            fragment = urldefrag(request.url).fragment
            if hash_route(request.url):
                return fragment.partition("#")[2] or fragment
            if page.via not in self._routes and self._site_readers.fragment_to_keep(request.url):
                return ""  # The site's reader has acted on it.
            return fragment

        return self._parts.excerpt(request, load, view, deadline, fragment_of)

    def run(self, job: ReadJob) -> Page:
        """The page from the first route that gives one. The cache of pages is neither read nor written."""
        whole_deadline = job.deadline
        reserving = next((route for route in self._routes.values() if route.reserves_time(job)), None)
        if reserving:
            job.deadline = Deadline(whole_deadline.remaining() * (1 - _RESERVED_SHARE), whole_deadline)
        for route in self._routes.values():
            if route is reserving:
                job.deadline = whole_deadline
            # A site reader may have given the direct route's answer for it.
            if route.name in job.errors or not route.accepts(job):
                continue
            try:
                with admit(job.deadline) as admission:
                    page = _read_by_route(route, job, self.downloader, admission)
                if page is not job.provisional_page:
                    return _with_reader_failure(page, job)
            except RouteDeclined:
                continue
            except CancelledError:
                raise
            except DaedraError as error:
                job.errors[route.name] = error
        if job.provisional_page:
            return _with_reader_failure(_without_rendering(job.provisional_page, job), job)
        raise self._combined_error(job)

    def remember(self, page: Page, login: Login | None = None, render: str = "auto") -> None:
        """Cache a page that a crawl has read, as the answer to a request with the default options."""
        self._cache.put(
            self._load_page,
            ReadRequest(page.url, login=login, render=render).without_fragment(),
            replace(page, anchors=()),
            self._cache_seconds(page),
        )

    def close(self) -> None:
        for route in self._routes.values():
            route.close()

    def _load_page(self, request: ReadRequest, deadline: Deadline, policy: DownloadPolicy) -> Page:
        """A short link may lead to a site that has a reader. Reading then starts again from that address."""

        def stop_at_known_site(target: str) -> None:
            if host_of(target) and self._site_readers.replaces_page(target):
                raise _RedirectToKnownSite(target)

        follows_all = request.wants_plain_page or request.has_credentials or self._site_readers.match(request.url)
        try:
            return self.run(ReadJob(request, deadline, policy, None if follows_all else stop_at_known_site))
        except _RedirectToKnownSite as redirect:
            fragment = self._site_readers.fragment_to_keep(redirect.target)
            moved = replace(request, url=urldefrag(clean_url(redirect.target)).url, fragment=fragment)
        return self.run(ReadJob(moved, deadline, policy))

    def _cache_seconds(self, page: Page) -> float:
        # A partial page was cut short by one caller's deadline. The next caller may have time for all of it.
        return 0 if page.partial or page.no_store else self._route_of(page).cache_seconds

    def _route_of(self, page: Page) -> Route:
        """A page from a site reader has that reader's name, and is kept as long as a plain page."""
        return self._routes.get(page.via) or self._routes[DIRECT]

    def _combined_error(self, job: ReadJob) -> DaedraError:
        """The site's own failure, with its type and fields, and a sentence for each other route that failed."""
        main_error = job.direct_error or next(iter(job.errors.values()))
        browser_error = job.errors.get(BROWSER)
        if isinstance(browser_error, DeadlineError | BlockedError):
            # That the plain page was a shell says less, and a caller would take it for final.
            return browser_error
        other_errors = {name: error for name, error in job.errors.items() if error is not main_error}
        suggests_archive = could_have_helped(job)
        if not other_errors and not suggests_archive:
            return main_error
        # Callers that shared a download share its error too, so the original must not change.
        combined = copy.copy(main_error)
        for name, error in other_errors.items():
            combined.args = (f"{combined}. {self._routes[name].label} did not read it either: {error}",)
            combined.__cause__ = error
        if suggests_archive:
            combined.args = (f"{combined}. {_ARCHIVE_ADVICE}",)
            combined.__cause__ = combined.__cause__ or main_error.__cause__
        return combined


def _read_by_route(route: Route, job: ReadJob, downloader: Downloader, admission: Admission) -> Page:
    """Convert the route's reply. If that is only a meta refresh, get its target by the same route."""
    url = job.request.url
    for _ in range(MAX_REDIRECTS + 1):
        if route.third_party:
            check_shareable(
                replace(job.request, url=url), job.deadline, operator_login=downloader.has_operator_login(url)
            )
        reply = route.get(url, job)
        page_url = urldefrag(reply.url).url
        # A reply with a Refresh header often has no body, which could not be converted.
        target = _refresh_header_url(reply)
        if target:
            url = _refresh_target(target)
            job.before_redirect(url)
            continue
        with admission.turn(reply.body, job.conversion_seconds) as deadline:
            format_name, conversion = convert(
                reply.body,
                content_type=reply.content_type,
                url=reply.base_url or page_url,
                options=replace(job.request.options, full=True) if reply.is_all_content else job.request.options,
                deadline=deadline,
                ocr=route.resources.settings.ocr_settings,
            )
            if not conversion.refresh_url:
                page = make_page(
                    _with_route_metadata(conversion, reply), format=format_name, url=page_url, deadline=deadline
                )
                page = replace(
                    page, url=page.url + reply.hash_route, via=reply.via or route.name, no_store=reply.no_store
                )
                if route.name == DIRECT and is_provisional(job, has_placeholders=conversion.has_placeholders):
                    job.provisional_page = page
                return page
        url = _refresh_target(conversion.refresh_url)
        job.before_redirect(url)
    raise too_many_redirects()


def _without_rendering(page: Page, job: ReadJob) -> Page:
    """The plain page with a note on what it lacks, unless the caller insisted on a browser."""
    error = job.errors.get(BROWSER)
    if error and job.request.render == "always":
        failure = copy.copy(error)
        failure.args = (f"the browser did not read the page: {error}",)
        raise failure from error
    reason = f"The browser did not read it: {error}" if error else "Rendering was turned off for this call"
    note = f"Parts of this page are filled in by JavaScript, and may be missing here. {reason}."
    # A caller with more time may get the rendered page, so this one is not to be cached.
    return replace(page, notes=(*page.notes, note), partial=page.partial or isinstance(error, DeadlineError))


def _with_route_metadata(conversion: Conversion, reply: RouteReply) -> Conversion:
    return replace(
        conversion,
        title=reply.title or conversion.title,
        language=reply.language or conversion.language,
        author=reply.author or conversion.author,
        published=reply.published or conversion.published,
        notes=reply.notes + conversion.notes,
        anchors=reply.anchors or conversion.anchors,
        partial=reply.partial or conversion.partial,
    )


def _with_reader_failure(page: Page, job: ReadJob) -> Page:
    """A site has a reader because its plain page lacks something, so a page read in the reader's place says so."""
    error = job.errors.get(SITE_READER)
    if error is None:
        return page
    note = f"This is the plain page, which may lack parts, because the site's reader failed: {error}"
    return replace(page, notes=(note, *page.notes))


def _refresh_header_url(reply: RouteReply) -> str | None:
    """The header is judged by the rules for a meta refresh."""
    if not reply.refresh:
        return None
    from ..formats.html.addresses import refresh_target

    return refresh_target(reply.refresh, reply.url, reply.url, has_text=len(reply.body) > _FORWARDING_PAGE_BYTES)


def _refresh_target(refresh_url: str) -> str:
    try:
        return urldefrag(clean_url(refresh_url)).url
    except InvalidInputError as error:
        raise RefusedError(f"the page's meta refresh was not followed: {error}") from error
