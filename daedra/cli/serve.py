"""daedra serve"""

from __future__ import annotations

import argparse

from ..models.arguments import whole_number
from ..settings import Settings
from .console import Console

_DEFAULT_PORTS = {"http": 8899, "sse": 3000}


def run(args: argparse.Namespace, settings: Settings, console: Console) -> int:
    if args.transport == "stdio":
        from ..mcp import stdio

        stdio.serve(settings)
    else:
        from ..mcp import http

        port = _DEFAULT_PORTS[args.transport] if args.port is None else whole_number("--port", args.port, 0, 65535)
        http.serve(settings, host=args.host, port=port)
    return 0
