"""The server's limits, and all that its connections share."""

from __future__ import annotations

import threading
from typing import NamedTuple

from ...settings import Settings
from ..dispatcher import Dispatcher
from ..toolbox import Toolbox
from .access import Access
from .connections import Connections


class Limits(NamedTuple):
    calls: int = 128
    #: With the calls' own connections, this stays below the usual limit of 1,024 open files.
    connections: int = 512
    #: For the headers and the body together.
    request_seconds: float = 10
    #: Longer than that of common load balancers, so that they are the ones to close.
    idle_seconds: float = 75


class ServerContext:
    """Thread-safe. `address` is the IP address that the server binds. Raises ConfigError."""

    def __init__(self, settings: Settings, address: str, limits: Limits) -> None:
        self.limits = limits
        self.connections = Connections(limits.connections)
        self.call_slots = threading.BoundedSemaphore(limits.calls)
        self.access = Access(settings, address)
        self.toolbox = Toolbox(settings)
        self.dispatcher = Dispatcher(self.toolbox)
        # A service should fail on a bad setting at its start, not at its first call.
        self.toolbox.client()
