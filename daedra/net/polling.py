"""Sockets that look at the deadline while they wait.

On Linux, shutting a socket down wakes the thread that waits on it. Windows does not promise that, and macOS refuses to
shut down a socket that is still connecting. There a cancelled request would wait until its deadline, and keep the
process from ending.
"""

from __future__ import annotations

import os
import selectors
import socket
import ssl
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar

from ..runtime.deadline import Deadline

IS_NEEDED = sys.platform != "linux"
_POLL_SECONDS = 0.1

# A kept-alive socket serves many requests, so it cannot hold the deadline itself.
_deadline: ContextVar[Deadline] = ContextVar("deadline")
Result = TypeVar("Result")


@contextmanager
def under(deadline: Deadline) -> Iterator[None]:
    """Within the block, this thread's polling sockets time out as soon as the deadline passes or is cancelled."""
    token = _deadline.set(deadline)
    try:
        yield
    finally:
        _deadline.reset(token)


class PollingSocket(socket.socket):
    def connect(self, address: Any) -> None:
        timeout = self.gettimeout()
        limit = Deadline(timeout or 0, _deadline.get())
        self.setblocking(False)
        try:
            super().connect(address)
        except BlockingIOError:
            self._wait_until_connected(limit)
        self.settimeout(timeout)

    def _wait_until_connected(self, limit: Deadline) -> None:
        with selectors.DefaultSelector() as selector:
            selector.register(self, selectors.EVENT_WRITE)
            while not selector.select(_POLL_SECONDS):
                if limit.cancelled or limit.expired:
                    raise TimeoutError("timed out")
        code = self.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)
        if code:
            raise OSError(code, _describe(code))

    def recv_into(self, *args: Any, **options: Any) -> int:
        return _poll(self, partial(super().recv_into, *args, **options))


class PollingTlsSocket(ssl.SSLSocket):
    def do_handshake(self, block: bool = False) -> None:
        _poll(self, partial(super().do_handshake, block))

    def recv_into(self, *args: Any, **options: Any) -> int:
        return _poll(self, partial(super().recv_into, *args, **options))


def _poll(sock: socket.socket, operation: Callable[[], Result]) -> Result:
    """Run an operation that can be tried again after a timeout."""
    deadline, timeout = _deadline.get(), sock.gettimeout()
    sock.settimeout(_POLL_SECONDS)
    try:
        while not (deadline.cancelled or deadline.expired):
            try:
                return operation()
            except TimeoutError as error:
                # With an error number, it is the system that gave up on the connection.
                if error.errno:
                    raise
        raise TimeoutError("timed out")
    finally:
        sock.settimeout(timeout)


def _describe(code: int) -> str:
    if sys.platform == "win32":
        import ctypes

        # os.strerror does not know the codes of Windows' sockets.
        return ctypes.FormatError(code)
    return os.strerror(code)
