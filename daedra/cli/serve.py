"""daedra serve"""

from __future__ import annotations

import argparse

from ..runtime.arguments import whole_number
from ..settings import Settings
from .console import Console


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "-t",
        "--transport",
        type=str.lower,
        choices=("stdio", "http"),
        default="stdio",
        help="how clients connect (stdio); http also answers as Firecrawl and SearXNG",
    )
    add("--host", default="127.0.0.1", help="the address to bind (127.0.0.1); others need DAEDRA_HTTP_TOKEN")
    add("-p", "--port", type=int, default=8899, help="the port for http (8899); 0 picks a free one")


def run(args: argparse.Namespace, settings: Settings, console: Console) -> int:
    if args.transport == "stdio":
        from ..mcp import stdio

        stdio.serve(settings)
    else:
        from ..mcp import http

        http.serve(settings, host=args.host, port=whole_number("--port", args.port, 0, 65535))
    return 0
