"""The listening socket, and what its connections share."""

from __future__ import annotations

import logging
import socket
import socketserver
import sys
import threading
import time
from contextlib import suppress
from typing import Any, NamedTuple

from ...errors import ConfigError
from ...settings import Settings
from ..dispatcher import Dispatcher
from ..toolbox import Toolbox
from .access import Access
from .connections import Connections
from .handler import Handler

_SWEEP_SECONDS = 0.1
_FULL = b"HTTP/1.1 503 Service Unavailable\r\nRetry-After: 1\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"

log = logging.getLogger(__name__)


class Limits(NamedTuple):
    calls: int = 128
    #: With the calls' own connections, this stays below the usual limit of 1,024 open files.
    connections: int = 512
    #: For the headers and the body together.
    request_seconds: float = 10
    #: Longer than that of common load balancers, so that they are the ones to close.
    idle_seconds: float = 75


class McpServer(socketserver.ThreadingTCPServer):
    """Bound on creation. Raises ConfigError."""

    daemon_threads = True
    allow_reuse_address = sys.platform != "win32"
    request_queue_size = 1024

    def __init__(self, settings: Settings, host: str, port: int, limits: Limits | None = None) -> None:
        self.limits = limits or Limits()
        self.connections = Connections(self.limits.connections)
        self.call_slots = threading.BoundedSemaphore(self.limits.calls)
        self.toolbox = Toolbox(settings)
        self.dispatcher = Dispatcher(self.toolbox)
        # A service should fail on a bad setting at its start, not at its first call.
        self.toolbox.client()
        self._swept = 0.0
        try:
            self.address_family, address = _resolved(host, port)
            self.access = Access(settings, address[0])
            super().__init__(address, Handler)
        except (OSError, UnicodeError) as error:
            raise ConfigError(f"cannot listen on {host} port {port}: {error}") from error

    @property
    def url(self) -> str:
        host, port = self.socket.getsockname()[:2]
        return f"http://{f'[{host}]' if ':' in host else host}:{port}/mcp"

    def serve_forever(self, poll_interval: float = _SWEEP_SECONDS) -> None:
        super().serve_forever(poll_interval)

    def service_actions(self) -> None:
        # This also runs after each new connection.
        if (now := time.monotonic()) - self._swept >= _SWEEP_SECONDS / 2:
            self._swept = now
            self.connections.sweep()

    def verify_request(self, request: Any, client_address: Any) -> bool:
        if not (admitted := self.connections.admit(request, self.limits.request_seconds)):
            with suppress(OSError):
                request.send(_FULL)
        return admitted

    def shutdown_request(self, request: Any) -> None:
        self.connections.forget(request)
        super().shutdown_request(request)

    def handle_error(self, request: Any, client_address: Any) -> None:
        # Clients that hang up are routine.
        if not isinstance(sys.exc_info()[1], OSError):
            log.exception("a connection failed")

    def drain(self, seconds: float) -> bool:
        """Stop listening and let the running calls finish. False if some outlast the time."""
        self.shutdown()
        self.server_close()
        drained = self.connections.drain(seconds)
        self.toolbox.close()
        return drained


def _resolved(host: str, port: int) -> tuple[socket.AddressFamily, Any]:
    found = socket.getaddrinfo(host.strip("[]") or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
    family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    return family, address
