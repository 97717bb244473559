"""The open connections, so that slow or idle ones cannot keep the others out."""

from __future__ import annotations

import selectors
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ...runtime.deadline import CancelToken, Clock


class Connections:
    """Thread-safe. A connection either waits for its client, until a time limit, or is being served."""

    def __init__(self, limit: int, clock: Clock = time.monotonic) -> None:
        self._limit = limit
        self._clock = clock
        self._lock = threading.Lock()
        self._changed = threading.Condition(self._lock)
        #: The time by which each must have sent its request, the longest waiting first. A socket timeout would not
        #: do, since it starts again with every byte.
        self._waiting: dict[socket.socket, float] = {}
        self._served: set[socket.socket] = set()
        self._watched: dict[socket.socket, CancelToken] = {}
        self.draining = False

    def admit(self, connection: socket.socket, seconds: float) -> bool:
        """At the limit, the connection that has waited longest makes room. False if all are being served."""
        with self._lock:
            if len(self._waiting) + len(self._served) >= self._limit:
                if not self._waiting:
                    return False
                self._drop(next(iter(self._waiting)))
            self._waiting[connection] = self._clock() + seconds
            return True

    def wait_for_client(self, connection: socket.socket, seconds: float) -> None:
        """Give the client that long for what it must send next."""
        with self._lock:
            if self._forget(connection):
                self._waiting[connection] = self._clock() + seconds
                if self.draining:
                    self._drop(connection)

    def begin_serving(self, connection: socket.socket) -> bool:
        """Lift the time limit. False if the connection was dropped meanwhile."""
        with self._lock:
            is_open = self._forget(connection)
            if is_open:
                self._served.add(connection)
            return is_open

    def forget(self, connection: socket.socket) -> None:
        with self._lock:
            self._forget(connection)

    @contextmanager
    def watching(self, connection: socket.socket, token: CancelToken) -> Iterator[None]:
        """Cancel `token` if the client hangs up during the block."""
        with self._lock:
            self._watched[connection] = token
        try:
            yield
        finally:
            with self._lock:
                self._watched.pop(connection, None)

    def sweep(self) -> None:
        """Drop the connections whose time is up, and cancel the calls whose clients have hung up."""
        with self._lock:
            now = self._clock()
            for connection in [connection for connection, end in self._waiting.items() if end <= now]:
                self._drop(connection)
            abandoned = [self._watched.pop(connection) for connection in _hung_up(list(self._watched))]
        for token in abandoned:
            token.cancel()

    def drain(self, seconds: float) -> bool:
        """Drop the waiting connections and wait for the served ones. False if some outlast the time."""
        with self._lock:
            self.draining = True
            for connection in list(self._waiting):
                self._drop(connection)
            return self._changed.wait_for(lambda: not self._served, seconds)

    def _forget(self, connection: socket.socket) -> bool:
        known = self._waiting.pop(connection, None) is not None or connection in self._served
        self._served.discard(connection)
        if self.draining:
            self._changed.notify_all()
        return known

    def _drop(self, connection: socket.socket) -> None:
        """Shut the socket down. The connection's thread then sees the end of its input, and closes it."""
        del self._waiting[connection]
        with suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)


def _hung_up(connections: list[socket.socket]) -> Iterator[socket.socket]:
    if not connections:
        return
    with selectors.DefaultSelector() as selector:
        for connection in connections:
            selector.register(connection, selectors.EVENT_READ, connection)
        readable: list[socket.socket] = [key.data for key, _ in selector.select(0)]
    for connection in readable:
        try:
            if not connection.recv(1, socket.MSG_PEEK):
                yield connection
        except OSError:
            yield connection
