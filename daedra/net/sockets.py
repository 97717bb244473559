"""Resolving and connecting under a deadline.

A socket's timeout starts again with every byte, so a server that sends slowly can hold a request for ever. Here a timer
or a cancellation shuts the socket down instead, which ends any call that is blocked on it.
"""

from __future__ import annotations

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from ..errors import UnknownHostError, UnreachableError
from ..runtime.deadline import Deadline
from . import polling
from .guard import AddressGuard, parse_address
from .socks_proxy import SocksProxy

# How long to try one address of a host that has more addresses left to try.
_SECONDS_PER_ADDRESS = 2.0


class ResolvedAddress(NamedTuple):
    """An item of `socket.getaddrinfo`."""

    family: int
    socket_type: int
    protocol: int
    canonical_name: str
    #: The IP address and the port, and for IPv6 two more fields.
    socket_address: tuple[Any, ...]


class _DnsLookup:
    """One call of `getaddrinfo`, whose result another thread can wait for."""

    def __init__(self, host: str, port: int) -> None:
        self._host = host
        self._port = port
        self.addresses: list[ResolvedAddress] = []
        self.error: Exception | None = None
        self.done = threading.Event()

    def run(self) -> None:
        try:
            found = socket.getaddrinfo(self._host, self._port, type=socket.SOCK_STREAM)
            self.addresses = [ResolvedAddress(*item) for item in found]
        except (OSError, UnicodeError) as error:
            self.error = error
        self.done.set()


def resolve(host: str, port: int, deadline: Deadline, guard: AddressGuard | None) -> list[ResolvedAddress]:
    """The host's addresses. Raises RefusedError if the guard refuses any one of them."""
    lookup = _DnsLookup(host, port)
    if parse_address(host):
        lookup.run()
    else:
        # A DNS lookup cannot be interrupted, so it runs on a daemon thread that can be left behind.
        threading.Thread(target=lookup.run, name="daedra-dns", daemon=True).start()
        with deadline.on_cancel(lookup.done.set):
            # On Windows a wait can end before the clock, which is coarse, has reached the deadline.
            while not lookup.done.wait(deadline.remaining()):
                deadline.check()
    deadline.check()
    addresses = lookup.addresses
    if not addresses:
        raise UnknownHostError(f"could not find the address of {host}") from lookup.error
    if guard:
        for address in addresses:
            guard.check_address(host, address.socket_address[0])
    return addresses


def _prefer_ipv4(addresses: list[ResolvedAddress]) -> ResolvedAddress:
    """Many SOCKS proxies neither listen on IPv6 nor reach it."""
    return next((address for address in addresses if address.family == socket.AF_INET), addresses[0])


class SocketWatchdog:
    """Shuts down the socket of one request, new or reused, when the deadline passes or is cancelled."""

    def __init__(self, deadline: Deadline, guard: AddressGuard | None, socks: SocksProxy | None = None) -> None:
        self._deadline = deadline
        self._socks = socks
        self._guard = guard
        self._lock = threading.Lock()
        self._duplicate: socket.socket | None = None
        self.interrupted = False

    @contextmanager
    def running(self) -> Iterator[None]:
        timer = threading.Timer(self._deadline.remaining(), self._interrupt)
        timer.daemon = True
        timer.start()
        try:
            with self._deadline.on_cancel(self._interrupt), polling.under(self._deadline):
                yield
        finally:
            timer.cancel()
            self.unwatch()

    def connect(self, host: str, port: int) -> socket.socket:
        """Connect to the very addresses that the guard checked. A second lookup could give others (DNS rebinding)."""
        if self._socks:
            return self._connect_through(self._socks, host, port)
        addresses = resolve(host, port, self._deadline, self._guard)
        socket_class = polling.PollingSocket if polling.IS_NEEDED else socket.socket
        failure: OSError | None = None
        for address in addresses:
            self._deadline.check()
            seconds = self._deadline.remaining()
            if address is not addresses[-1]:
                seconds = min(seconds, _SECONDS_PER_ADDRESS)
            try:
                sock = socket_class(address.family, address.socket_type, address.protocol)
                return self._open(sock, address.socket_address, seconds)
            except OSError as error:
                failure = error
        reason = failure.strerror if failure and failure.strerror else failure
        raise UnreachableError(f"could not connect to {host}:{port}: {reason}") from failure

    def _connect_through(self, proxy: SocksProxy, host: str, port: int) -> socket.socket:
        target = host
        if not proxy.resolves_names:
            target = _prefer_ipv4(resolve(host, port, self._deadline, self._guard)).socket_address[0]
        # The operator chose the proxy, so its address is trusted.
        address = _prefer_ipv4(resolve(proxy.host, proxy.port, self._deadline, None))
        try:
            sock = proxy.new_socket(address.family, address.socket_address[0])
            return self._open(sock, (target, port), self._deadline.remaining())
        except OSError as error:
            raise UnreachableError(f"could not connect to {host}:{port} through the SOCKS proxy: {error}") from error

    def _open(self, sock: socket.socket, socket_address: tuple[Any, ...], seconds: float) -> socket.socket:
        try:
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            sock.settimeout(seconds)
            self.watch(sock)
            sock.connect(socket_address)
            self._deadline.check()
            sock.settimeout(self._deadline.remaining())
        except BaseException:
            sock.close()
            raise
        return sock

    def watch(self, sock: socket.socket) -> None:
        # Wrapping a socket for TLS detaches the original, so a duplicate is watched.
        self.unwatch()
        with self._lock:
            self._duplicate = socket.fromfd(sock.fileno(), socket.AF_INET, socket.SOCK_STREAM)
        if self.interrupted:
            self._interrupt()

    def unwatch(self) -> None:
        """Call this before the connection returns to the pool, or the timer could end another thread's request."""
        with self._lock:
            if self._duplicate:
                self._duplicate.close()
            self._duplicate = None

    def _interrupt(self) -> None:
        with self._lock, suppress(OSError):
            self.interrupted = True
            if self._duplicate:
                self._duplicate.shutdown(socket.SHUT_RDWR)
