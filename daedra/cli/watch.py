"""daedra watch"""

from __future__ import annotations

import argparse

from ..client import Client
from ..errors import DaedraError
from ..settings import Settings
from ..text.printable import printable_line
from . import CHANGED, FAILED
from .console import Console
from .fetch import addresses_in
from .logins import add_login_flags, headers_of, with_cookies
from .pages import add_render_flag


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("url", nargs="+", metavar="URL", help="one or more; - reads them from the standard input")
    parser.set_defaults(repeated_argument="url")
    add("--section", metavar="HEADING", help="watch only the text under this heading")
    add("-s", "--selector", metavar="CSS", help="watch only what this selector matches; in JSON, a pointer")
    add("--find", metavar="TEXT", help="watch only the places that have exactly these words")
    add("--force", action="store_true", help="accept what the site says, even if it looks like an outage")
    add("-t", "--timeout", type=float, metavar="SECONDS", help="for each page (30)")
    add_render_flag(parser)
    add_login_flags(parser)


def run(args: argparse.Namespace, settings: Settings, console: Console) -> int:
    with Client(with_cookies(settings, args)) as client:
        changes = client.watch(
            addresses_in(args.url),
            section=args.section,
            selector=args.selector,
            find=args.find,
            force=args.force,
            render=args.render,
            headers=headers_of(args),
            timeout=args.timeout,
        )
    news = [change for change in changes if change.status in ("changed", "gone")]
    failures = [change for change in changes if change.status == "failed"]
    if console.pretty:
        for change in news:
            console.write(printable_line(f"{change.status}: {change.url}"), "bold")
            console.diff(change.diff)
        for change in failures:
            console.error(DaedraError(printable_line(f"{change.url}: {change.reason}")))
    else:
        console.json({"type": "changes", "data": [change.to_dict() for change in changes]})
    # A change is told only once, and a failure on every run, so the change has the status.
    return CHANGED if news else FAILED if failures else 0
