"""daedra serve"""

from __future__ import annotations

import argparse

from ..runtime.arguments import whole_number
from ..settings import Settings
from .console import Console

_DEFAULT_PORTS = {"http": 8899, "sse": 3000}


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-t", "--transport", type=str.lower, choices=("stdio", "http", "sse"), default="stdio", help="sse means http")
    add("--host", default="127.0.0.1", help="the address to bind (127.0.0.1); others need DAEDRA_HTTP_TOKEN")
    add("-p", "--port", type=int, help="8899 for http, 3000 for sse; 0 picks a free one")


def run(args: argparse.Namespace, settings: Settings, console: Console) -> int:
    if args.transport == "stdio":
        from ..mcp import stdio

        stdio.serve(settings)
    else:
        from ..mcp import http

        port = _DEFAULT_PORTS[args.transport] if args.port is None else whole_number("--port", args.port, 0, 65535)
        http.serve(settings, host=args.host, port=port)
    return 0
