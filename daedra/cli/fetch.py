"""daedra fetch"""

from __future__ import annotations

import argparse
import sys
from typing import Any

from ..client import Client
from ..errors import InvalidInputError
from ..runtime.arguments import picture_page
from ..settings import Settings
from ..text.decoding import decode
from ..text.printable import printable_line
from ..text.urls import without_credentials
from .console import Console
from .logins import add_login_flags, headers_of, with_cookies
from .pages import (
    add_reading_flags,
    add_render_flag,
    chunk_length,
    reading_options,
    save_picture,
    show_page,
    show_pages,
)


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("url", nargs="+", metavar="URL", help="one or more; - reads them from the standard input")
    parser.set_defaults(repeated_argument="url")
    add_reading_flags(parser)
    add("--fallback", action="store_true", help="let Firecrawl read a page that is blocked or needs JavaScript")
    add("--archive", action="store_true", help="read the Wayback Machine's copy of a page that is gone")
    add_render_flag(parser)
    add_login_flags(parser)


def run(args: argparse.Namespace, settings: Settings, console: Console) -> int:
    options: dict[str, Any] = reading_options(args) | {
        "fallback": args.fallback,
        "archive": args.archive,
        "render": args.render,
        "headers": headers_of(args),
    }
    length = chunk_length(args)
    with Client(with_cookies(settings, args)) as client:
        if args.picture:
            url, *others = addresses_in(args.url)
            if others:
                raise InvalidInputError("--picture takes one address")
            picture = client.picture(url, page=picture_page(options), headers=options["headers"], timeout=args.timeout)
            save_picture(picture, args.picture, console)
            return 0
        if len(args.url) == 1 and args.url != ["-"]:
            show_page(client.fetch(args.url[0], **options), console, length)
            return 0
        urls = addresses_in(args.url)
        shown_urls = (printable_line(without_credentials(url)) for url in urls)
        return show_pages(zip(shown_urls, client.fetch_many(urls, **options), strict=True), console, length)


def addresses_in(arguments: list[str]) -> list[str]:
    """The arguments, with the lines of the standard input in place of `-`. Blank lines and comments are left out."""
    urls = []
    for argument in arguments:
        if argument == "-":
            lines = [line.strip() for line in decode(sys.stdin.buffer.read()).text.splitlines()]
            urls += [line for line in lines if line and not line.startswith("#")]
        else:
            urls.append(argument)
    if not urls:
        raise InvalidInputError("the standard input holds no address; give one on each line")
    return urls
