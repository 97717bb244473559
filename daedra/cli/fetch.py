"""daedra fetch"""

from __future__ import annotations

import argparse

from ..client import Client
from ..settings import Settings
from .console import Console
from .pages import add_reading_flags, reading_options, show_page


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("url", metavar="URL")
    add_reading_flags(parser)
    add("--fallback", action="store_true", help="let Firecrawl read a page that is blocked or needs JavaScript")


def run(args: argparse.Namespace, settings: Settings, console: Console) -> int:
    with Client(settings) as client:
        show_page(client.fetch(args.url, fallback=args.fallback, **reading_options(args)), console)
    return 0
