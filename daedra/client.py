"""The client: one set of settings, connections, limits and cache behind every call."""

from __future__ import annotations

import inspect
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .backends import REGISTRY
from .backends.base import Backend
from .checking.prometheus import Counters
from .errors import ConfigError, DaedraError, InvalidInputError
from .excerpts.view import View
from .formats.admission import admit_download
from .models.change import Change
from .models.chunk import DEFAULT_CHUNK_LENGTH, Chunk
from .models.login import Login
from .models.page import Page
from .models.picture import Picture
from .models.query import MAX_PAGE
from .models.results import SearchResponse
from .models.site import DEFAULT_MAX_LENGTH, SiteResponse
from .models.source import ReadOptions
from .net.downloader import Downloader
from .net.guard import AddressGuard
from .net.transport import Transport
from .reading.extractor import Extractor, pages_below
from .reading.http_errors import error_for
from .reading.job import ReadRequest
from .reading.local_files import path_of, read_file, web_address
from .reading.reader import FETCH_SECONDS, Reader
from .reading.routes.base import RouteResources
from .reading.sites.base import SiteReader
from .reading.sites.catalog import ReaderCatalog
from .reading.top_results import MAX_READ, read_top_results
from .runtime.arguments import RENDER_MODES, OnProgress, choice, file_path, known_names, seconds, shown, whole_number
from .runtime.cache import Cache
from .runtime.deadline import CancelToken, Deadline
from .runtime.forking import renewed_after_fork
from .runtime.preloading import preload
from .searching.catalog import BackendCatalog
from .searching.categories import CATEGORIES, CATEGORY_ALIASES
from .searching.parsing import parse_query
from .searching.run import SEARCH_SECONDS
from .searching.runner import open_thread_runner
from .searching.searcher import Search, Searcher
from .searching.status import backend_statuses
from .services.caller import ServiceCaller
from .services.health import HealthTracker
from .services.service import Service
from .services.shared_state import SharedStore
from .services.state import StateStore
from .settings import Settings, default_state_dir, with_variables
from .settings.checks import STRATEGIES
from .text.printable import printable_line
from .text.urls import clean_url, page_for_picture, pages_in_fragment, without_credentials
from .version import VERSION

if TYPE_CHECKING:
    from .checking.report import HealthReport
    from .crawling.crawler import Crawler
    from .crawling.results import CrawledPage, CrawlResult
    from .mirror.update import MirrorResult

CRAWL_SECONDS = 3600.0
SITE_SEARCH_SECONDS = 30.0
MAX_PICTURE_PAGE = 100_000


class Client:
    """Thread-safe, and a context manager. Without `settings` it reads the environment.

    `extra_backends` join the end of the chain; `Settings.backends` can place them elsewhere. `extra_readers` come
    before the built-in site readers. Every method raises only DaedraError. `timeout` is in seconds, for the whole
    call.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        extra_backends: Iterable[Backend] = (),
        extra_readers: Iterable[SiteReader] = (),
    ) -> None:
        if not isinstance(extra_backends, Iterable):
            raise ConfigError(f"extra_backends must be a list of backends, not {shown(extra_backends)}")
        extra_backends = tuple(extra_backends)
        settings = _settings_for(settings, extra_backends)
        readers = ReaderCatalog(extra_readers, settings.exclude_readers)
        settings = _with_variables_of(readers.extra_services, settings)
        self.settings = settings
        self._catalog = BackendCatalog(settings, REGISTRY, extra_backends)
        self._site_readers = readers
        self._make_parts()
        renewed_after_fork.add(self)

    def _make_parts(self) -> None:
        """Everything that holds a connection, a lock, a thread or a process, and so cannot be shared across a fork."""
        settings, readers = self.settings, self._site_readers
        #: Cancelled by `close`.
        self._lifetime = CancelToken()
        health = HealthTracker(SharedStore(settings.state_dir) if settings.state_dir else StateStore())
        self._counters = Counters(backend.name for backend in self._catalog.enabled)
        self._services = ServiceCaller(
            settings, readers.services(self._catalog.definitions), Transport(settings), health
        )
        self._web = Transport(settings, AddressGuard.from_settings(settings))
        cache = Cache(settings.cache_bytes)
        self._extractor = Extractor(settings, cache)
        open_runner = partial(open_thread_runner, self._services.transport)
        self._searcher = Searcher(open_runner, health, cache, settings.user_agent, self._counters.add)
        downloader = Downloader(self._web, error_for, admit_download)
        self._reader = Reader(RouteResources(settings, cache, downloader, self._services, readers))

    def _before_fork(self) -> None:
        # SQLite forbids carrying an open database across a fork. The parent opens it again at its next use.
        self._services.health.store.close()

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        page: int = 1,
        region: str = "wt-wt",
        safe_search: str = "moderate",
        time_range: str | None = None,
        category: str = "web",
        include_domains: Sequence[str] = (),
        exclude_domains: Sequence[str] = (),
        backends: Sequence[str] = (),
        exclude: Sequence[str] = (),
        strategy: str | None = None,
        read: int = 0,
        max_length: int | None = None,
        timeout: float | None = None,
        cancel: CancelToken | None = None,
    ) -> SearchResponse:
        """Ranked results from the backends that answer; `read` adds the best passages of that many of them.

        `max_length` is the size of all those passages together; the more relevant pages get more of it.
        No results means that the backends confirmed it. If they could not, SearchFailedError says what each did.
        `page=2` gives the next `limit` results; the response's `has_more` is false when there are no more.
        """
        parsed = parse_query(
            query,
            limit=limit,
            region=region,
            safe_search=safe_search,
            time_range=time_range,
            category=choice("category", category, CATEGORIES, CATEGORY_ALIASES),
            include_domains=include_domains,
            exclude_domains=exclude_domains,
        )
        page_number = whole_number("page", page, 1, MAX_PAGE)
        whole_number("read", read, 0, MAX_READ)
        View(max_length=max_length)  # Checks the value before any request.
        chosen_strategy = choice("strategy", strategy or self.settings.strategy, STRATEGIES)
        selection = self._catalog.choose(parsed.category, backends, exclude)
        search = Search(printable_line(query), parsed, selection, chosen_strategy)
        deadline = self._deadline(timeout, SEARCH_SECONDS, cancel)
        # With `read`, the search keeps its own limit, and the call as a whole gets the longer one of a fetch.
        whole_call = self._deadline(timeout, FETCH_SECONDS, cancel) if read else deadline
        response = self._searcher.search(search, page_number, deadline).response
        return read_top_results(response, read, parsed.text, self._reader, whole_call, max_length) if read else response

    def fetch(
        self,
        url: str,
        *,
        selector: str | None = None,
        include_images: bool = False,
        full: bool = False,
        pages: str | None = None,
        section: str | None = None,
        query: str | None = None,
        phrasings: Sequence[str] = (),
        find: str | None = None,
        start_index: int | None = None,
        max_length: int | None = None,
        fallback: bool = False,
        archive: bool = False,
        links: bool = True,
        render: str = "auto",
        headers: Mapping[str, str] | None = None,
        timeout: float | None = None,
        cancel: CancelToken | None = None,
    ) -> Page:
        """A page or document as Markdown: its main text, or with `full` all of it, or what `selector` matches.

        `pages` is a range of a PDF. `section` (or the URL's fragment), `query`, `start_index` and `max_length` narrow
        the text. With `fallback`, a public page that is blocked or has no text is read by Firecrawl, if configured.
        `phrasings` are other wordings of `query`, such as the page itself might use.
        `find` gives every place with exactly these words, and `matches` counts them. In JSON, `selector` is a pointer.
        With `archive`, a page that is gone is read from the Wayback Machine.
        `links=False` leaves out where links lead. `headers` are sent to the address's own origin only.
        `render` says when a browser runs the page's scripts: `auto` (if the page needs it), `always` or `never`.
        """
        address = web_address(url)
        view = View(
            section=section,
            query=query,
            phrasings=phrasings,
            find=find,
            start_index=start_index,
            max_length=max_length,
            links=bool(links),
        )
        if pages is None:
            pages = pages_in_fragment(address)
        options = ReadOptions.checked(selector, include_images, full, pages)
        deadline = self._deadline(timeout, FETCH_SECONDS, cancel)
        request = ReadRequest(
            without_credentials(address),
            options,
            fallback=bool(fallback),
            archive=bool(archive),
            login=Login.of(address, headers),
            render=choice("render", render, RENDER_MODES),
        )
        return self._reader.read_excerpt(request, view, deadline)

    def fetch_many(
        self, urls: Iterable[str], *, concurrency: int = 8, cancel: CancelToken | None = None, **options: Any
    ) -> Iterator[Page | DaedraError]:
        """As `fetch`, with its options, for many addresses at once. Yields a page or an error for each, in their order.

        `timeout` applies to each page. `headers` need all the addresses to be on one origin.
        """
        from .reading.batch import MAX_CONCURRENCY, Batch, checked_addresses

        addresses = checked_addresses(urls, one_origin=bool(options.get("headers")))
        whole_number("concurrency", concurrency, 1, MAX_CONCURRENCY)
        known_names("fetch_many", options, list(inspect.signature(self.fetch).parameters)[1:])
        page_seconds = self._deadline(options.get("timeout"), FETCH_SECONDS, cancel).seconds
        lifetime = self._batch_lifetime(cancel)
        batch = Batch(lambda url: self.fetch(url, cancel=lifetime, **options), lifetime, page_seconds)
        return batch.read(addresses, concurrency)

    def extract(
        self,
        body: bytes | os.PathLike[str] | str,
        *,
        content_type: str | None = None,
        url: str | None = None,
        selector: str | None = None,
        include_images: bool = False,
        full: bool = False,
        pages: str | None = None,
        section: str | None = None,
        query: str | None = None,
        phrasings: Sequence[str] = (),
        find: str | None = None,
        start_index: int | None = None,
        max_length: int | None = None,
        links: bool = True,
        timeout: float | None = None,
        cancel: CancelToken | None = None,
    ) -> Page:
        """As `fetch`, for bytes in hand, a `Path` or a `file:` address. Nothing is downloaded.

        `url` makes links absolute. Any file that the process may read is read, whatever `Settings.folders` says.
        """
        view = View(
            section=section,
            query=query,
            phrasings=phrasings,
            find=find,
            start_index=start_index,
            max_length=max_length,
            links=bool(links),
        )
        options = ReadOptions.checked(selector, include_images, full, pages)
        deadline = self._deadline(timeout, FETCH_SECONDS, cancel)
        return self._extractor.read_excerpt(body, content_type, url, options, view, deadline)

    def chunks(
        self, page: Page | CrawledPage | CrawlResult | os.PathLike[str], max_length: int = DEFAULT_CHUNK_LENGTH
    ) -> list[Chunk]:
        """All the text of a page, a crawl, a file or a folder, in pieces of at most `max_length` characters.

        A folder's file that cannot be read is left out, and named in a logged warning.
        """
        from .crawling.results import CrawledPage, CrawlResult
        from .excerpts.chunks import checked_chunk_length, chunks_of

        checked_chunk_length(max_length)
        pages: Iterable[Page]
        if isinstance(page, Page):
            pages = [page]
        elif isinstance(page, CrawledPage | CrawlResult):
            pages = map(CrawledPage.as_page, page.pages if isinstance(page, CrawlResult) else [page])
        elif isinstance(page, os.PathLike):
            path = path_of(page)
            pages = pages_below(path, self.extract) if os.path.isdir(path) else [self.extract(path)]
        else:
            raise InvalidInputError(f"chunks takes a Page, a crawl or one of its pages, or a Path, not {shown(page)}")
        return [chunk for each in pages for chunk in chunks_of(each, max_length)]

    def picture(
        self,
        url: str | os.PathLike[str] | bytes,
        *,
        page: int = 1,
        headers: Mapping[str, str] | None = None,
        timeout: float | None = None,
        cancel: CancelToken | None = None,
    ) -> Picture:
        """An image as it is, a page of a PDF, or a web page as the browser shows it.

        `page` is the page of a PDF, which a fragment such as `#page=3` can also name, or the screen of a long web page.
        A `Path` or bytes may stand for the address of an image or a PDF.
        Drawing a PDF needs the extra `pictures`. `headers` are sent to the address's own origin only.
        """
        whole_number("page", page, 1, MAX_PICTURE_PAGE)
        deadline = self._deadline(timeout, FETCH_SECONDS, cancel)
        if isinstance(url, os.PathLike | bytes):
            from .formats.drawing import picture_of

            return picture_of(url if isinstance(url, bytes) else read_file(path_of(url)), page, deadline)
        address = web_address(url)
        page = page_for_picture(address, page)
        request = ReadRequest(without_credentials(address), login=Login.of(address, headers), render="always")
        return self._reader.picture(request, page, deadline)

    def crawl(
        self,
        root_url: str,
        *,
        max_pages: int = 25,
        concurrency: int = 4,
        depth: int | None = None,
        delay_ms: int = 0,
        ignore_robots: bool = False,
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        query: str | None = None,
        urls_only: bool = False,
        links: bool = True,
        render: str = "auto",
        headers: Mapping[str, str] | None = None,
        timeout: float | None = None,
        cancel: CancelToken | None = None,
        on_progress: OnProgress | None = None,
    ) -> CrawlResult:
        """The pages at and below `root_url`. A deadline or a cancellation ends the crawl and keeps what it has.

        `on_progress(done, total, url)` is called after each page. The pages are left in the cache for `fetch`.
        """
        from .crawling.options import check_result_fits

        check_result_fits(max_pages, urls_only=urls_only)
        return self.iter_crawl(
            root_url,
            max_pages=max_pages,
            concurrency=concurrency,
            depth=depth,
            delay_ms=delay_ms,
            ignore_robots=ignore_robots,
            include=include,
            exclude=exclude,
            query=query,
            urls_only=urls_only,
            links=links,
            render=render,
            headers=headers,
            timeout=timeout,
            cancel=cancel,
            on_progress=on_progress,
        ).collect()

    def iter_crawl(
        self,
        root_url: str,
        *,
        timeout: float | None = None,
        cancel: CancelToken | None = None,
        on_progress: OnProgress | None = None,
        **options: Any,
    ) -> Crawler:
        """As `crawl`, with its options, but an iterator that yields each page as it arrives and keeps none."""
        deadline = self._deadline(timeout, CRAWL_SECONDS, cancel)
        from .crawling.crawler import Crawler
        from .crawling.options import CrawlOptions

        known_names("iter_crawl", options, inspect.signature(CrawlOptions).parameters)
        _check_on_progress(on_progress)
        return Crawler(self._reader, CrawlOptions(root_url, **options), deadline, on_progress)

    def mirror(
        self,
        root_url: str,
        folder: str | os.PathLike[str],
        *,
        max_pages: int | None = None,
        prune: bool = False,
        relative_links: bool = False,
        force: bool = False,
        timeout: float | None = None,
        cancel: CancelToken | None = None,
        on_progress: OnProgress | None = None,
        **options: Any,
    ) -> MirrorResult:
        """As `crawl`, with its options, but into a folder of Markdown files, which a later call resumes or refreshes.

        `max_pages` defaults to the value last given for this folder, and is then enough for all the pages that it has.
        `prune` removes the files of pages that answer 404 or 410. `relative_links` makes links lead to the files.
        A page that looks like an outage keeps its file and is reported as failed, unless `force` is given.
        """
        deadline = self._deadline(timeout, CRAWL_SECONDS, cancel)
        from .crawling.options import DEFAULT_MAX_PAGES, CrawlOptions
        from .mirror.update import MirrorOptions, mirror_site
        from .site_search.index import SiteIndex

        known_names("mirror", options, inspect.signature(CrawlOptions).parameters)
        _check_on_progress(on_progress)
        crawl_options = CrawlOptions(
            root_url, max_pages=DEFAULT_MAX_PAGES if max_pages is None else max_pages, **options
        )
        has_login = bool(crawl_options.login) or self._web.has_login_for(crawl_options.root_url)
        mirror_options = MirrorOptions(
            prune=bool(prune),
            relative_links=bool(relative_links),
            force=bool(force),
            has_login=has_login,
            has_max_pages=max_pages is not None,
        )
        path = file_path("folder", folder)
        return mirror_site(
            self._reader,
            path,
            crawl_options,
            mirror_options,
            deadline,
            lambda store: SiteIndex(store).update(deadline),
            on_progress,
        )

    def search_site(
        self,
        root: str | os.PathLike[str],
        query: str,
        *,
        phrasings: Sequence[str] = (),
        max_length: int = DEFAULT_MAX_LENGTH,
        refresh: bool = False,
        timeout: float | None = None,
        cancel: CancelToken | None = None,
        on_progress: OnProgress | None = None,
    ) -> SiteResponse:
        """The passages of a whole site that best answer `query`, with at most `max_length` characters in all.

        `root` is an address, a mirror, or any folder of documents. It is read into a store until `timeout`; while the
        response is not `complete`, the next call reads on. A site's pages are revalidated after a day, or with
        `refresh`, and a folder's files at every call. `on_progress(done, known, url)` is called after each page.
        `phrasings` are other wordings of `query`, such as the site itself might use.
        """
        deadline = self._deadline(timeout, SITE_SEARCH_SECONDS, cancel)
        preload(f"{__package__}.site_search.folders", deadline.check)
        from .site_search.answer import SiteQuestion
        from .site_search.folders import folder_named, search_folder
        from .site_search.searcher import SiteSearcher
        from .site_search.store_folder import StoreFolder

        question = SiteQuestion(query, max_length, phrasings)
        _check_on_progress(on_progress)
        guard = AddressGuard.from_settings(self.settings)
        folder = folder_named(root)
        if folder is None:
            sites = StoreFolder.from_settings(self.settings)
            searcher = SiteSearcher(self._reader, guard, sites, self._web.logins_digest(), on_progress)
            return searcher.search(clean_url(root), question, deadline, refresh=bool(refresh))
        return search_folder(folder, question, self.settings, deadline, on_progress, refresh=bool(refresh))

    def watch(
        self,
        urls: Iterable[str],
        section: str | None = None,
        selector: str | None = None,
        find: str | None = None,
        *,
        force: bool = False,
        render: str = "auto",
        headers: Mapping[str, str] | None = None,
        timeout: float | None = None,
        cancel: CancelToken | None = None,
    ) -> list[Change]:
        """For each address, what has changed since the last call with the same `section`, `selector` and `find`.

        The first call records the page, as `added`. A page that cannot be read, or that looks like an outage, is
        `failed` and keeps its baseline; `force` accepts what the site says. `timeout` applies to each page.
        """
        page_seconds = self._deadline(timeout, FETCH_SECONDS, cancel).seconds
        from .mirror.watch import Watch
        from .mirror.watch_reading import WatchReader
        from .reading.batch import checked_addresses

        addresses = checked_addresses([urls] if isinstance(urls, str) else urls, one_origin=bool(headers))
        reader = WatchReader(
            self._reader,
            lambda url: bool(self._site_readers.match(url)),
            View(section=section, find=find),
            ReadOptions.checked(selector, False, False, None),
            choice("render", render, RENDER_MODES),
            headers,
        )
        folder = Path(self.settings.state_dir or default_state_dir(), "watch")
        lifetime = self._batch_lifetime(cancel)
        return Watch(reader, folder, lifetime, page_seconds, force=bool(force)).changes(addresses)

    def check(
        self,
        *,
        min_healthy: int = 2,
        require: Sequence[str] = (),
        metered: bool = False,
        save: str | os.PathLike[str] | None = None,
        timeout: float | None = None,
        cancel: CancelToken | None = None,
    ) -> HealthReport:
        """Ask every enabled backend a test question. Metered ones are asked only with `metered` or in `require`.

        It is healthy when `min_healthy` general web indexes and all of `require` answer. `save` is a folder for the
        replies of failing backends.
        """
        deadline = self._deadline(timeout, SEARCH_SECONDS, cancel)
        from .checking.checker import Checker

        folder = None if save is None else file_path("save", save)
        checker = Checker(self.settings, self._catalog, self._services)
        return checker.check(deadline, min_healthy=min_healthy, require=require, metered=metered, save=folder)

    def info(self) -> dict[str, Any]:
        """The backends with their state, and the settings with secrets masked. It sends nothing."""
        backends, store = backend_statuses(self._catalog, self._services.health), self._services.health.store
        return {
            "type": "info",
            "version": VERSION,
            "backends": backends,
            "state": {"file": store.location, "trouble": store.trouble},
            "settings": self.settings.to_dict(),
        }

    def metrics(self) -> str:
        """Counters for each backend since this client was made, in Prometheus's text format."""
        return self._counters.text()

    def reset_state(self) -> None:
        """Forget the backends' token buckets, quota counts, breakers and cooldowns, for all processes."""
        self._services.health.store.reset()

    def close(self) -> None:
        """Cancel running calls and release connections."""
        renewed_after_fork.discard(self)
        self._lifetime.cancel()
        self._reader.close()
        self._services.transport.close()
        self._web.close()
        self._services.health.store.close()

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()

    def _batch_lifetime(self, cancel: CancelToken | None) -> CancelToken:
        """For a call whose pages each have their own deadline. The caller or `close` cancels them all."""
        lifetime = CancelToken(cancel)
        self._lifetime.adopt(lifetime)
        return lifetime

    def _deadline(self, timeout: float | None, default: float, cancel: CancelToken | None) -> Deadline:
        """A call makes this before it imports its parts, so that a first call is allowed no longer than any other."""
        if self._lifetime.cancelled:
            raise InvalidInputError("the client is closed")
        if timeout is None:
            timeout = self.settings.timeout or default
        deadline = Deadline(seconds("timeout", timeout), cancel)
        # Closing the client cancels the call.
        self._lifetime.adopt(deadline)
        return deadline


def _settings_for(settings: Settings | None, extra_backends: Iterable[Backend]) -> Settings:
    """The given settings, or else the environment's, with the variables that the extra backends name."""
    if settings is None:
        settings = Settings.from_env()
    if not isinstance(settings, Settings):
        raise ConfigError(f"settings must be a daedra.Settings, not {type(settings).__name__}")
    # An item that is not a backend is reported later, when the backends are checked.
    backends = [backend for backend in extra_backends if isinstance(backend, Backend)]
    return _with_variables_of(backends, settings)


def _with_variables_of(services: Iterable[Service], settings: Settings) -> Settings:
    names = [name for service in services for name in (service.key_variable, service.url_variable) if name]
    return with_variables(settings, names)


def _check_on_progress(on_progress: object) -> None:
    if on_progress is not None and not callable(on_progress):
        raise InvalidInputError(f"on_progress must be a function, not {shown(on_progress)}")
