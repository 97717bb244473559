"""The listening socket."""

from __future__ import annotations

import logging
import socket
import socketserver
import sys
import time
from contextlib import suppress
from functools import partial
from typing import Any

from ...errors import ConfigError
from ...settings import Settings
from .context import Limits, ServerContext
from .handler import Handler

_SWEEP_SECONDS = 0.1
_SERVER_FULL_REPLY = (
    b"HTTP/1.1 503 Service Unavailable\r\nRetry-After: 1\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
)

log = logging.getLogger(__name__)


class McpServer(socketserver.ThreadingTCPServer):
    """Bound on creation. Raises ConfigError."""

    daemon_threads = True
    allow_reuse_address = sys.platform != "win32"
    request_queue_size = 1024

    def __init__(self, settings: Settings, host: str, port: int, limits: Limits | None = None) -> None:
        self._last_sweep = 0.0
        try:
            self.address_family, address = _resolved(host, port)
            self._context = ServerContext(settings, address[0], limits or Limits())
            super().__init__(address, partial(Handler, context=self._context))
        except (OSError, UnicodeError) as error:
            raise ConfigError(f"cannot listen on {host} port {port}: {error}") from error

    @property
    def url(self) -> str:
        host, port = self.socket.getsockname()[:2]
        return f"http://{f'[{host}]' if ':' in host else host}:{port}/mcp"

    def serve_forever(self, poll_interval: float = _SWEEP_SECONDS) -> None:
        super().serve_forever(poll_interval)

    def service_actions(self) -> None:
        # socketserver also calls this after each new connection, so limit how often it sweeps.
        now = time.monotonic()
        if now - self._last_sweep >= _SWEEP_SECONDS / 2:
            self._last_sweep = now
            self._context.connections.sweep()

    def verify_request(self, request: Any, client_address: Any) -> bool:
        admitted = self._context.connections.admit(request, self._context.limits.request_seconds)
        if not admitted:
            with suppress(OSError):
                request.send(_SERVER_FULL_REPLY)
        return admitted

    def shutdown_request(self, request: Any) -> None:
        self._context.connections.forget(request)
        super().shutdown_request(request)

    def handle_error(self, request: Any, client_address: Any) -> None:
        # Clients that hang up are routine.
        if not isinstance(sys.exc_info()[1], OSError):
            log.exception("a connection failed")

    def drain(self, seconds: float) -> bool:
        """Stop listening and let the running calls finish. False if some outlast the time."""
        self.shutdown()
        self.server_close()
        drained = self._context.connections.drain(seconds)
        self._context.toolbox.close()
        return drained


def _resolved(host: str, port: int) -> tuple[socket.AddressFamily, Any]:
    """The family and the socket address to bind. IPv4 is preferred."""
    found = socket.getaddrinfo(host.strip("[]") or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
    candidates = [(family, address) for family, *_, address in found]
    ipv4 = [(family, address) for family, address in candidates if family == socket.AF_INET]
    return (ipv4 or candidates)[0]
