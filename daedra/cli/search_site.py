"""daedra search-site"""

from __future__ import annotations

import argparse
import textwrap

from ..client import Client
from ..models.site import DEFAULT_MAX_LENGTH, SiteResponse
from ..settings import Settings
from ..text.printable import printable, printable_line
from ..text.urls import host_of
from .console import Console
from .pages import add_phrasing_flag
from .progress import ProgressBar


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("root", metavar="ROOT", help="a site's address, a mirror, or any folder of documents")
    add("query", nargs="+", metavar="QUERY", help="put -- before a query that starts with a dash")
    add_phrasing_flag(parser)
    add("--max-length", type=int, default=DEFAULT_MAX_LENGTH, metavar="N", help="characters of passages (%(default)s)")
    add("--refresh", action="store_true", help="ask the site whether any stored page has changed")
    add("-t", "--timeout", type=float, metavar="SECONDS", help="answer from the pages read by then (30)")
    parser.set_defaults(repeated_argument="query")


def run(args: argparse.Namespace, settings: Settings, console: Console) -> int:
    progress = ProgressBar(quiet=console.quiet)
    with Client(settings) as client:
        try:
            response = client.search_site(
                args.root,
                " ".join(args.query),
                phrasings=args.phrasings,
                max_length=args.max_length,
                refresh=args.refresh,
                timeout=args.timeout,
                on_progress=progress.update,
            )
        finally:
            progress.clear()
    if console.pretty:
        _show(response, console)
    else:
        console.json(response.to_dict())
    return 0


def _show(response: SiteResponse, console: Console) -> None:
    for result in response.results:
        console.write(printable_line(result.place), "bold")
        console.write(printable_line(result.url), "blue")
        # The passage is indented, so that none of its lines can pass for the heading and address of another.
        console.write(f"\n{textwrap.indent(printable(result.content), '    ')}\n")
    for note in response.notes:
        console.note(note)
    if response.complete:
        console.note(f"Pages searched: {response.pages:,}, the whole {'site' if host_of(response.root) else 'folder'}.")
