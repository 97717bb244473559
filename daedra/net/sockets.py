"""Resolving and connecting under a deadline.

A socket timeout starts again with every byte, so a server that drips can hold a request for ever. Here a timer or a
cancellation shuts the socket down instead, which ends whatever is blocked on it.
"""

from __future__ import annotations

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from ..errors import UnreachableError
from ..models.deadline import Deadline
from .guard import AddressGuard, parse_address

# The time that one dead address may take while the host has others.
_SECONDS_PER_ADDRESS = 2.0


def resolve(host: str, port: int, deadline: Deadline, guard: AddressGuard | None) -> list[Any]:
    """The host's addresses as `getaddrinfo` lists them, every one accepted by the guard."""
    outcome: list[Any] = []
    done = threading.Event()

    def look_up() -> None:
        try:
            outcome.append(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        except (OSError, UnicodeError) as error:
            outcome.append(error)
        done.set()

    if parse_address(host):
        look_up()
    else:
        # A lookup cannot be interrupted, so it runs on a thread that neither we nor the interpreter's exit wait for.
        threading.Thread(target=look_up, name="daedra-dns", daemon=True).start()
        with deadline.on_cancel(done.set):
            done.wait(deadline.remaining())
    deadline.check()
    if not outcome or isinstance(outcome[0], Exception):
        raise UnreachableError(f"could not find the address of {host}") from next(iter(outcome), None)
    if guard:
        for *_, address in outcome[0]:
            guard.check_address(host, address[0])
    return list(outcome[0])


class SocketWatch:
    """Opens or adopts the socket of one request, and shuts it down when the deadline ends or is cancelled."""

    def __init__(self, deadline: Deadline, guard: AddressGuard | None) -> None:
        self._deadline = deadline
        self._guard = guard
        self._lock = threading.Lock()
        self._duplicate: socket.socket | None = None
        self.fired = False

    @contextmanager
    def running(self) -> Iterator[None]:
        timer = threading.Timer(self._deadline.remaining(), self._fire)
        timer.daemon = True
        timer.start()
        try:
            with self._deadline.on_cancel(self._fire):
                yield
        finally:
            timer.cancel()
            self.release()

    def connect(self, host: str, port: int) -> socket.socket:
        """Connect to exactly an address that was checked, so that a resolver cannot change its answer in between."""
        addresses = resolve(host, port, self._deadline, self._guard)
        failure: OSError | None = None
        for position, entry in enumerate(addresses, 1):
            self._deadline.check()
            remaining = self._deadline.remaining()
            try:
                return self._open(
                    entry, remaining if position == len(addresses) else min(remaining, _SECONDS_PER_ADDRESS)
                )
            except OSError as error:
                failure = error
        reason = failure and (failure.strerror or failure)
        raise UnreachableError(f"could not connect to {host}:{port}: {reason}") from failure

    def _open(self, entry: Any, seconds: float) -> socket.socket:
        family, kind, protocol, _, address = entry
        sock = socket.socket(family, kind, protocol)
        try:
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            sock.settimeout(seconds)
            self.adopt(sock)
            sock.connect(address)
            self._deadline.check()
            sock.settimeout(self._deadline.remaining())
        except BaseException:
            sock.close()
            raise
        return sock

    def adopt(self, sock: socket.socket) -> None:
        # Wrapping a socket for TLS detaches the original, so a duplicate is watched.
        self.release()
        with self._lock:
            self._duplicate = socket.fromfd(sock.fileno(), socket.AF_INET, socket.SOCK_STREAM)
        if self.fired:
            self._fire()

    def release(self) -> None:
        """Stop watching, before the connection is pooled: a late timer would end another thread's request."""
        with self._lock:
            if self._duplicate:
                self._duplicate.close()
            self._duplicate = None

    def _fire(self) -> None:
        with self._lock, suppress(OSError):
            self.fired = True
            if self._duplicate:
                self._duplicate.shutdown(socket.SHUT_RDWR)
