"""daedra search-site"""

from __future__ import annotations

import argparse
import shutil
import sys

from ..client import Client
from ..models.site import DEFAULT_MAX_LENGTH, SiteResponse
from ..settings import Settings
from ..text.printable import printable_line
from .console import Console
from .terminal import takes_escapes


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("root", metavar="ROOT", help="a site's address, or a folder that crawl --output wrote")
    add("query", nargs="+", metavar="QUERY", help="put -- before a query that starts with a dash")
    add("--max-length", type=int, default=DEFAULT_MAX_LENGTH, metavar="N", help="characters of passages (%(default)s)")
    add("--refresh", action="store_true", help="ask the site whether any stored page has changed")
    add("-t", "--timeout", type=float, metavar="SECONDS", help="answer from the pages read by then (30)")
    parser.set_defaults(repeated_argument="query")


def run(args: argparse.Namespace, settings: Settings, console: Console) -> int:
    shows_progress = takes_escapes(sys.stderr) and not console.quiet
    with Client(settings) as client:
        try:
            response = client.search_site(
                args.root,
                " ".join(args.query),
                max_length=args.max_length,
                refresh=args.refresh,
                timeout=args.timeout,
                on_progress=_show_progress if shows_progress else None,
            )
        finally:
            if shows_progress:
                _replace_line("")
    if console.pretty:
        _show(response, console)
    else:
        console.json(response.to_dict())
    return 0


def _show_progress(done: int, known: int, url: str) -> None:
    _replace_line(f"{done}/{known} {url}")


def _replace_line(text: str) -> None:
    line = printable_line(text)[: shutil.get_terminal_size().columns - 1]
    print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)


def _show(response: SiteResponse, console: Console) -> None:
    for result in response.results:
        console.write(printable_line(result.place), "bold")
        console.write(result.url, "blue")
        console.write(f"\n{result.content}\n")
    for note in response.notes:
        console.note(note)
    if response.complete:
        console.note(f"Pages searched: {response.pages:,}, the whole site.")
