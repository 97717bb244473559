"""From an address to a Page: try each route in turn, convert its reply, and cache the result."""

from __future__ import annotations

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import replace
from urllib.parse import urldefrag

from ..errors import CancelledError, DaedraError
from ..excerpts.view import View, WholePage
from ..models.login import Login, origin_of
from ..models.page import LoadedPage, Page
from ..models.picture import Picture
from ..net.downloader import DownloadPolicy
from ..runtime.deadline import Deadline
from ..text.urls import clean_url, hash_route, host_of
from .job import BROWSER, DIRECT, ReadJob, ReadRequest
from .parts import PartServer
from .route_failures import check_not_only_footer, combined_error, with_reader_failure, without_rendering
from .route_reading import read_by_route
from .routes import ROUTES
from .routes.base import Route, RouteDeclined, RouteResources
from .routes.browser import BrowserRoute
from .whole_page import whole_page_of

#: The default time limit for reading one page.
FETCH_SECONDS = 30.0
# The share of the time that is kept for a route that reserves some.
_RESERVED_SHARE = 0.4


class _RedirectToKnownSite(Exception):
    def __init__(self, target: str) -> None:
        self.target = target


class Reader:
    """Thread-safe. `fetch`, a search with `read=` and the crawler all get their pages here."""

    def __init__(self, resources: RouteResources, routes: Iterable[type[Route]] = ROUTES) -> None:
        #: For files that are not read as pages, such as robots.txt and sitemaps.
        self.downloader = resources.downloader
        self._cache = resources.cache
        self._operator_has_logins = bool(resources.settings.headers_file or resources.settings.cookies_file)
        self._site_readers = resources.readers
        self._routes = {route.name: route(resources) for route in routes}
        self._cached_page = self._cache.cached(self._cache_seconds)(self._load_page)
        self._parts = PartServer(self._cache, lambda page: self._route_of(page).cache_seconds)

    def read(self, request: ReadRequest, deadline: Deadline, policy: DownloadPolicy | None = None) -> LoadedPage:
        """The whole page, from the cache if it is there."""
        fragment = self._site_readers.fragment_to_keep(request.url)
        request = replace(request.without_fragment(), fragment=fragment)
        if not (request.login or self._operator_has_logins):
            # Who chose the address then changes nothing, so all calls share one page in the cache.
            request = replace(request, chosen_by=frozenset())
        if request.fallback:
            # A page that was read without the fallback does not need it.
            cached: LoadedPage | None = self._cache.get(self._load_page, replace(request, fallback=False))
            if cached:
                return cached
        return self._cached_page(request, deadline, policy or DownloadPolicy(login=request.login))

    def read_excerpt(self, request: ReadRequest, view: View, deadline: Deadline) -> Page:
        """What `view`, or else the address's fragment, shows of the page."""

        def load(enough_chars: int | None) -> LoadedPage:
            return self.read(replace(request, options=replace(request.options, enough_chars=enough_chars)), deadline)

        def fragment_of(page: Page) -> str:
            fragment = urldefrag(request.url).fragment
            if hash_route(request.url):
                return fragment.partition("#")[2] or fragment
            if page.via not in self._routes and self._site_readers.fragment_to_keep(request.url):
                return ""  # The site's reader has acted on it.
            return fragment

        def read_whole(page: Page) -> Page | None:
            # A crawl leaves its pages in the cache without their HTML, which would take ten times the room.
            if page.format != "html" or page.via not in (DIRECT, BROWSER) or not request.options.wants_main_text:
                return None
            return self.read(replace(request, options=replace(request.options, full=True)), deadline).page

        page = self._parts.excerpt(request, load, view, deadline, fragment_of, read_whole)
        # A caller that changes the data must not change the cache's copy.
        return replace(page, data=deepcopy(page.data)) if page.data else page

    def picture(self, request: ReadRequest, page: int, deadline: Deadline) -> Picture:
        from .pictures import read_picture

        browser = self._routes[BROWSER]
        assert isinstance(browser, BrowserRoute)
        job = ReadJob(request.without_fragment(), deadline, DownloadPolicy(login=request.login))
        return read_picture(job, page, self._routes[DIRECT], browser)

    def whole_page(self, loaded: LoadedPage, deadline: Deadline) -> WholePage:
        """For a caller that narrows a page from `read` itself."""
        return whole_page_of(loaded, deadline, self._cache, self._cache_seconds(loaded))

    def run(self, job: ReadJob) -> LoadedPage:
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
                loaded = read_by_route(route, job)
                check_not_only_footer(loaded.page, job)
                if loaded is not job.provisional_page:
                    return loaded._replace(page=with_reader_failure(loaded.page, job))
            except RouteDeclined:
                continue
            except CancelledError:
                raise
            except DaedraError as error:
                job.errors[route.name] = error
        if plain := job.provisional_page:
            return plain._replace(page=with_reader_failure(without_rendering(plain.page, job), job))
        raise combined_error(job, self._routes)

    def remember(self, page: Page, login: Login | None = None, render: str = "auto") -> None:
        """Cache a page that a crawl has read, as the answer to a request with the default options."""
        if self.downloader.has_operator_login(page.url):
            return  # The crawl may have come to it from another site, and so have read it without that login.
        loaded = LoadedPage(replace(page, anchors=()))
        self._cache.put(
            self._load_page,
            ReadRequest(page.url, login=login, render=render).without_fragment(),
            loaded,
            self._cache_seconds(loaded),
        )

    def close(self) -> None:
        for route in self._routes.values():
            route.close()

    def _load_page(self, request: ReadRequest, deadline: Deadline, policy: DownloadPolicy) -> LoadedPage:
        """A short link may lead to a site that has a reader. Reading then starts again from that address."""
        choosers = {*request.chosen_by, origin_of(request.url)}

        def stop_at_known_site(target: str) -> None:
            if host_of(target) and self._site_readers.replaces_page(target):
                raise _RedirectToKnownSite(target)
            choosers.add(origin_of(target))

        follows_all = request.wants_plain_page or request.has_credentials or self._site_readers.match(request.url)
        try:
            return self.run(ReadJob(request, deadline, policy, None if follows_all else stop_at_known_site))
        except _RedirectToKnownSite as redirect:
            fragment = self._site_readers.fragment_to_keep(redirect.target)
            url = urldefrag(clean_url(redirect.target)).url
            moved = replace(request, url=url, fragment=fragment, chosen_by=frozenset(choosers))
        return self.run(ReadJob(moved, deadline, policy))

    def _cache_seconds(self, loaded: LoadedPage) -> float:
        # A partial page was cut short by one caller's deadline. The next caller may have time for all of it.
        return 0 if loaded.page.partial or loaded.no_store else self._route_of(loaded.page).cache_seconds

    def _route_of(self, page: Page) -> Route:
        """A page from a site reader has that reader's name, and is kept as long as a plain page."""
        return self._routes.get(page.via) or self._routes[DIRECT]
