"""MCP over Streamable HTTP, and the protocols of Firecrawl and SearXNG in adapters/.

The server keeps no sessions, so replicas can stand behind any load balancer.
"""

from __future__ import annotations

import os
import signal
import sys
import threading
import time

from ...settings import Settings
from .server import McpServer

# Long enough for the slowest tool.
_DRAIN_SECONDS = 55.0
_SIGNAL_POLL_SECONDS = 0.1


def serve(settings: Settings, *, host: str, port: int) -> None:
    """Serve until SIGTERM or Ctrl-C, then let running calls finish. Raises ConfigError."""
    server = McpServer(settings, host, port)
    # A list, not an Event: the signal handler may interrupt this thread while it holds the Event's lock.
    stopping: list[int] = []
    signal.signal(signal.SIGTERM, lambda number, frame: stopping.append(number))
    threading.Thread(target=server.serve_forever, name="daedra-http", daemon=True).start()
    print(f"daedra: serving MCP at {server.url}", file=sys.stderr, flush=True)
    try:
        while not stopping:
            time.sleep(_SIGNAL_POLL_SECONDS)
    except KeyboardInterrupt:
        print("daedra: finishing the running calls; Ctrl-C again ends them", file=sys.stderr, flush=True)
    if not server.drain(_DRAIN_SECONDS):
        os._exit(0)  # A normal exit would wait for the stuck call's workers.
