"""The client's main methods as functions. They share one client, which follows the environment.

Each function has the parameters and the docstring of its method; tests/test_api.py holds them to that.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from .client import Client
from .errors import DaedraError
from .models.change import Change
from .models.chunk import DEFAULT_CHUNK_LENGTH, Chunk
from .models.page import Page
from .models.picture import Picture
from .models.results import SearchResponse
from .models.site import DEFAULT_MAX_LENGTH, SiteResponse
from .runtime.arguments import OnProgress
from .runtime.deadline import CancelToken
from .settings import Settings

if TYPE_CHECKING:
    from .checking.report import HealthReport
    from .crawling.results import CrawledPage, CrawlResult

_client: Client | None = None


def search(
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
    return _shared_client().search(
        query,
        limit=limit,
        page=page,
        region=region,
        safe_search=safe_search,
        time_range=time_range,
        category=category,
        include_domains=include_domains,
        exclude_domains=exclude_domains,
        backends=backends,
        exclude=exclude,
        strategy=strategy,
        read=read,
        max_length=max_length,
        timeout=timeout,
        cancel=cancel,
    )


def fetch(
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
    return _shared_client().fetch(
        url,
        selector=selector,
        include_images=include_images,
        full=full,
        pages=pages,
        section=section,
        query=query,
        phrasings=phrasings,
        find=find,
        start_index=start_index,
        max_length=max_length,
        fallback=fallback,
        archive=archive,
        links=links,
        render=render,
        headers=headers,
        timeout=timeout,
        cancel=cancel,
    )


def fetch_many(
    urls: Iterable[str], *, concurrency: int = 8, cancel: CancelToken | None = None, **options: Any
) -> Iterator[Page | DaedraError]:
    """As `fetch`, with its options, for many addresses at once. Yields a page or an error for each, in their order.

    `timeout` applies to each page. `headers` need all the addresses to be on one origin.
    """
    return _shared_client().fetch_many(urls, concurrency=concurrency, cancel=cancel, **options)


def extract(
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
    return _shared_client().extract(
        body,
        content_type=content_type,
        url=url,
        selector=selector,
        include_images=include_images,
        full=full,
        pages=pages,
        section=section,
        query=query,
        phrasings=phrasings,
        find=find,
        start_index=start_index,
        max_length=max_length,
        links=links,
        timeout=timeout,
        cancel=cancel,
    )


def chunks(
    page: Page | CrawledPage | CrawlResult | os.PathLike[str], max_length: int = DEFAULT_CHUNK_LENGTH
) -> list[Chunk]:
    """All the text of a page, a crawl, a file or a folder, in pieces of at most `max_length` characters.

    A folder's file that cannot be read is left out, and named in a logged warning.
    """
    return _shared_client().chunks(page, max_length)


def picture(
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
    return _shared_client().picture(url, page=page, headers=headers, timeout=timeout, cancel=cancel)


def crawl(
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
    return _shared_client().crawl(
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
    )


def search_site(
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
    return _shared_client().search_site(
        root,
        query,
        phrasings=phrasings,
        max_length=max_length,
        refresh=refresh,
        timeout=timeout,
        cancel=cancel,
        on_progress=on_progress,
    )


def watch(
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
    return _shared_client().watch(
        urls, section, selector, find, force=force, render=render, headers=headers, timeout=timeout, cancel=cancel
    )


def check(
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
    return _shared_client().check(
        min_healthy=min_healthy, require=require, metered=metered, save=save, timeout=timeout, cancel=cancel
    )


def _shared_client() -> Client:
    """This process's client. It is replaced when a variable that daedra reads has changed."""
    global _client
    settings = Settings.from_env()
    # There is no lock, which a fork could leave held. At worst, two first calls each make a client, and one is dropped.
    client = _client
    if client is None or client.settings != settings:
        # The old client is not closed, since another thread may still be using it.
        client = _client = Client(settings)
    return client
