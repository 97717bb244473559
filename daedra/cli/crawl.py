"""daedra crawl"""

from __future__ import annotations

import argparse
import shutil
import sys

from ..client import Client
from ..crawling.results import CrawledPage, CrawlResult
from ..settings import Settings
from ..text.printable import printable_line
from . import INTERRUPTED
from .console import Console
from .folder import Folder
from .logins import add_login_flags, headers_of, with_cookies
from .pages import add_render_flag


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("url", metavar="URL")
    add("-m", "--max-pages", type=int, default=25, metavar="N", help="1 to 500 (25)")
    add("-c", "--concurrency", type=int, default=4, metavar="N", help="1 to 16 (4)")
    add("-d", "--depth", type=int, metavar="N", help="layers of links to follow, 1 to 5 (as many as needed)")
    add("--delay-ms", type=int, default=0, metavar="MS", help="the least time between requests")
    add("--ignore-robots", action="store_true", help="do not obey robots.txt")
    add("--include", action="append", default=[], metavar="GLOB", help="only addresses like this; repeatable")
    add("--exclude", action="append", default=[], metavar="GLOB", help="no addresses like this; repeatable")
    add("--query", metavar="WORDS", help="prefer pages whose address or link text has these words")
    add("--urls-only", action="store_true", help="list the pages' addresses, without their text")
    add("--output", metavar="DIR", help="write a Markdown file for each page, and an index")
    add("-t", "--timeout", type=float, metavar="SECONDS", help="for the whole crawl (3600)")
    add_render_flag(parser)
    add_login_flags(parser)


def run(args: argparse.Namespace, settings: Settings, console: Console) -> int:
    pages: list[CrawledPage] = []
    interrupted = False
    with Client(with_cookies(settings, args)) as client:
        crawler = client.iter_crawl(
            args.url,
            max_pages=args.max_pages,
            concurrency=args.concurrency,
            depth=args.depth,
            delay_ms=args.delay_ms,
            ignore_robots=args.ignore_robots,
            include=args.include,
            exclude=args.exclude,
            query=args.query,
            urls_only=args.urls_only,
            render=args.render,
            headers=headers_of(args),
            timeout=args.timeout,
        )
        folder = Folder(args.output) if args.output else None
        try:
            for page in crawler:
                _show_progress("", console)
                if folder:
                    folder.add(page)
                elif console.pretty:
                    _show_page(page, console)
                # Only the JSON document needs each page's text until the end.
                pages.append(CrawledPage(page.url, page.title) if console.pretty else page)
                _show_progress(f"{len(pages)}/{args.max_pages} {page.url}", console)
        except KeyboardInterrupt:
            interrupted = True
        finally:
            crawler.close()
            _show_progress("", console)
    result = crawler.result(pages)
    index = folder.write_index(result) if folder else None
    if console.pretty:
        _show_summary(result, console)
        if index:
            console.write(str(index))
    else:
        console.json(result.to_dict())
    return INTERRUPTED if interrupted else 0


def _show_progress(text: str, console: Console) -> None:
    if sys.stderr.isatty() and not console.quiet:
        line = printable_line(text)[: shutil.get_terminal_size().columns - 1]
        print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)


def _show_page(page: CrawledPage, console: Console) -> None:
    if not page.markdown:
        console.write(page.url)
        return
    console.write(f"==> {page.url} <==", "blue")
    console.write(page.markdown.rstrip("\n") + "\n")
    for note in page.notes:
        console.write(f"[Note: {note}]\n", "yellow")


def _show_summary(result: CrawlResult, console: Console) -> None:
    for failed in result.errors:
        console.note(f"failed: {failed.url}: {failed.error}")
    for url in result.blocked_by_robots:
        console.note(f"kept out by robots.txt: {url}")
    for note in result.notes:
        console.note(note)
    sitemap = "a sitemap was found" if result.sitemap_found else "no sitemap"
    console.note(f"Pages: {len(result.pages)} of at most {result.requested}; {len(result.errors)} failed; {sitemap}.")
