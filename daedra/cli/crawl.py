"""daedra crawl"""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING, Any

from ..client import Client
from ..crawling.options import DEFAULT_MAX_PAGES, check_result_fits
from ..crawling.results import CrawledPage, CrawlResult
from ..errors import InvalidInputError
from ..mirror.disk import make_folder
from ..mirror.index_file import write_address_list
from ..runtime.deadline import CancelToken
from ..settings import Settings
from ..text.printable import printable_line
from . import INTERRUPTED
from .console import Console
from .logins import add_login_flags, headers_of, with_cookies
from .pages import add_render_flag, show_chunks, show_page_start, show_text
from .progress import ProgressBar
from .signals import cancel_on_signals

if TYPE_CHECKING:
    from ..mirror.update import MirrorResult

# A shell reports this plus the number of the signal that ended a program.
_SIGNAL_STATUS = 128


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("url", metavar="URL")
    add(
        "-m",
        "--max-pages",
        type=int,
        metavar="N",
        help="1 to 500; with --output or --urls-only, 100000 (25, or for a mirror as before)",
    )
    add("-c", "--concurrency", type=int, default=4, metavar="N", help="1 to 16 (4)")
    add("-d", "--depth", type=int, metavar="N", help="layers of links to follow, 1 to 5 (as many as needed)")
    add("--delay-ms", type=int, default=0, metavar="MS", help="the least time between requests")
    add("--ignore-robots", action="store_true", help="do not obey robots.txt")
    add("--include", action="append", default=[], metavar="GLOB", help="only addresses like this; repeatable")
    add("--exclude", action="append", default=[], metavar="GLOB", help="no addresses like this; repeatable")
    add("--query", metavar="WORDS", help="prefer pages whose address or link text has these words")
    add("--urls-only", action="store_true", help="list the pages' addresses, without their text")
    add("--output", metavar="DIR", help="mirror the pages as Markdown files; run it again to resume or refresh")
    add("--prune", action="store_true", help="with --output: remove the files of pages that answer 404 or 410")
    add("--relative-links", action="store_true", help="with --output: make links between pages lead to their files")
    add("--diff", action="store_true", help="with --output: show how the text of each changed page differs")
    add(
        "--force", action="store_true", help="with --output: accept what the site says, even if it looks like an outage"
    )
    add("--no-links", action="store_true", help="leave out where links lead")
    add("-t", "--timeout", type=float, metavar="SECONDS", help="for the whole crawl (3600)")
    add_render_flag(parser)
    add_login_flags(parser)


def run(args: argparse.Namespace, settings: Settings, console: Console) -> int:
    is_mirror = bool(args.output) and not args.urls_only
    if (args.prune or args.relative_links or args.diff or args.force) and not is_mirror:
        raise InvalidInputError(
            "--prune, --relative-links, --diff and --force need --output, and cannot go with --urls-only"
        )
    if args.format == "chunks" and (args.output or args.urls_only):
        raise InvalidInputError("--format chunks cannot go with --output or --urls-only")
    with Client(with_cookies(settings, args)) as client:
        return _mirror(client, args, console) if is_mirror else _crawl(client, args, console)


def _options(args: argparse.Namespace) -> dict[str, Any]:
    return {
        "concurrency": args.concurrency,
        "depth": args.depth,
        "delay_ms": args.delay_ms,
        "ignore_robots": args.ignore_robots,
        "include": args.include,
        "exclude": args.exclude,
        "query": args.query,
        "urls_only": args.urls_only,
        "links": not args.no_links,
        "render": args.render,
        "headers": headers_of(args),
        "timeout": args.timeout,
    }


def _crawl(client: Client, args: argparse.Namespace, console: Console) -> int:
    max_pages = DEFAULT_MAX_PAGES if args.max_pages is None else args.max_pages
    check_result_fits(max_pages, urls_only=args.urls_only)
    crawler = client.iter_crawl(args.url, max_pages=max_pages, **_options(args))
    folder = make_folder(args.output) if args.output else None
    progress = ProgressBar(quiet=console.quiet)
    pages: list[CrawledPage] = []
    interrupted = False
    try:
        for page in crawler:
            if not console.prints_document and not folder:
                progress.clear()
                _show_page(page, console)
            # Only the JSON document needs each page's text until the end.
            pages.append(page if console.prints_document else CrawledPage(page.url, page.title))
            progress.update(len(pages), crawler.pages_expected, page.url)
    except KeyboardInterrupt:
        interrupted = True
    finally:
        crawler.close()
        progress.clear()
    result = crawler.result(pages)
    index = write_address_list(folder, result) if folder else None
    if not console.prints_document:
        _show_summary(result, console)
        if index:
            console.write(str(index))
    else:
        console.json(result.to_dict())
    return INTERRUPTED if interrupted else 0


def _mirror(client: Client, args: argparse.Namespace, console: Console) -> int:
    cancel = CancelToken()
    progress = ProgressBar(quiet=console.quiet)
    with cancel_on_signals(cancel) as signals:
        try:
            result = client.mirror(
                args.url,
                args.output,
                max_pages=args.max_pages,
                prune=args.prune,
                relative_links=args.relative_links,
                force=args.force,
                cancel=cancel,
                on_progress=progress.update,
                **_options(args),
            )
        finally:
            progress.clear()
    if console.pretty:
        _show_changes(result, console, with_diffs=args.diff)
        _show_summary(result.crawl, console)
        counts = f"{result.added} added, {result.changed} changed, {result.unchanged} unchanged, {result.gone} gone"
        pruned = f", {result.pruned} pruned" if args.prune else ""
        stale = f", {result.stale} not refreshed" if result.stale else ""
        console.note(f"{'Resumed and mirrored' if result.resumed else 'Mirrored'}: {counts}{pruned}{stale}.")
        console.write(str(result.index))
    else:
        console.json(result.to_dict())
    return _SIGNAL_STATUS + signals[0] if signals else int(result.stale > 0)


def _show_changes(result: MirrorResult, console: Console, *, with_diffs: bool) -> None:
    """Failures are in the summary. On a first run every page is added, which the index shows better."""
    is_first_run = not (result.changed or result.unchanged or result.gone or result.stale)
    for change in () if is_first_run else result.changes:
        if change.status != "failed":
            console.note(printable_line(f"{change.status}: {change.url}"))
        if with_diffs:
            console.diff(change.diff)


def _show_page(page: CrawledPage, console: Console) -> None:
    if console.format == "chunks":
        show_chunks(page.as_page(), page.notes, console)
        return
    if not page.markdown:
        console.write(printable_line(page.url))
        return
    show_page_start(page.url, console)
    show_text(page.markdown, page.notes, console)
    console.write()


def _show_summary(result: CrawlResult, console: Console) -> None:
    for failed in result.errors:
        console.note(printable_line(f"failed: {failed.url}: {failed.error}"))
    for url in result.blocked_by_robots:
        console.note(f"kept out by robots.txt: {url}")
    for note in result.notes:
        console.note(note)
    sitemap = "a sitemap was found" if result.sitemap_found else "no sitemap"
    console.note(f"Pages: {len(result.pages)} of at most {result.requested}; {len(result.errors)} failed; {sitemap}.")
