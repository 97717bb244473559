"""MCP over standard input and output: one JSON message to a line."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, BinaryIO

from ..runtime.deadline import CancelToken
from ..settings import Settings
from .dispatcher import Dispatcher
from .jsonrpc import (
    INTERNAL_ERROR,
    INVALID_REQUEST,
    MAX_MESSAGE_BYTES,
    Message,
    RequestId,
    RpcError,
    RpcRequest,
    check_batch,
    decode,
    encode,
    is_id,
    read_request,
)
from .revisions import BATCHING_REVISION, is_stateless
from .toolbox import Toolbox

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

WORKERS = 32
MAX_OPEN_CALLS = 512
# Clients kill the server 2 s after closing its input. Within that time, running calls first get a chance to finish,
# and then to react to being cancelled.
_GRACE_SECONDS = 1.4
_CANCELLING_SECONDS = 0.3
_SIGNAL_POLL_SECONDS = 0.5

#: Called exactly once for each message, with None if it gets no answer.
Respond = Callable[[Message | None], None]


def serve(settings: Settings) -> None:
    """Returns at the end of the input, or when the client stops reading."""
    incoming = os.fdopen(os.dup(0), "rb")
    outgoing = os.fdopen(os.dup(1), "wb")
    # From here on stdout leads to stderr, so that no library or child process can print into the protocol.
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    # On Windows, loading a native module can block while another thread waits to read standard input.
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    toolbox = Toolbox(settings)
    session = Session(Dispatcher(toolbox), outgoing)
    threading.Thread(target=session.read, args=(incoming,), name="daedra-stdin", daemon=True).start()
    try:
        # On Windows, Ctrl-C is noticed only when a wait ends.
        while not session.ended.wait(_SIGNAL_POLL_SECONDS):
            pass
        session.wait_for_calls(_GRACE_SECONDS)
    finally:
        session.lifetime.cancel()
    if not session.wait_for_calls(_CANCELLING_SECONDS) or session.broken:
        # A normal exit would wait for the stuck worker, or print an error about the broken pipe.
        os._exit(0)
    toolbox.close()


class Session:
    """Tool calls run on a pool; all else is answered on the reading thread, and so never waits behind them."""

    def __init__(self, dispatcher: Dispatcher, outgoing: BinaryIO) -> None:
        self._dispatcher = dispatcher
        self._outgoing = outgoing
        self._write_lock = threading.Lock()
        self._calls: dict[RequestId, CancelToken] = {}
        self._unanswered = 0
        self._calls_changed = threading.Condition()
        self._pool: ThreadPoolExecutor | None = None
        self._revision: str | None = None
        #: Whether the latest request was stateless. An unreadable message is taken to be of the same kind.
        self._stateless = False
        self.lifetime = CancelToken()
        self.ended = threading.Event()
        self.broken = False

    def read(self, incoming: BinaryIO) -> None:
        try:
            for line in _lines(incoming):
                self.receive(line)
        finally:
            self.ended.set()

    def receive(self, line: bytes) -> None:
        try:
            if len(line) > MAX_MESSAGE_BYTES:
                raise RpcError(INVALID_REQUEST, f"the message is longer than {MAX_MESSAGE_BYTES} bytes")
            document = decode(line)
            if isinstance(document, list):
                check_batch(document, allowed=self._revision == BATCHING_REVISION)
                collect = _batch_collector(len(document), self._send)
                for message in document:
                    self._handle(message, collect)
            else:
                self._handle(document, self._send)
        except RpcError as error:
            self._send(error.response(stateless=self._stateless))

    def wait_for_calls(self, seconds: float) -> bool:
        with self._calls_changed:
            return self._calls_changed.wait_for(lambda: not self._unanswered or self.broken, seconds)

    def _handle(self, message: object, respond: Respond) -> None:
        try:
            request = read_request(message)
            if request and request.id is not None:
                self._stateless = is_stateless(request, None)
            if request is None or request.id is None:
                if request and request.method == "notifications/cancelled":
                    self._cancel(request.param("requestId"))
                respond(None)
            elif request.method == "tools/call":
                self._start(request, request.id, respond)
            else:
                response = self._dispatcher.answer(request)
                self._revision = response.get("result", {}).get("protocolVersion", self._revision)
                respond(response)
        except RpcError as error:
            respond(error.response(stateless=self._stateless))

    def _start(self, request: RpcRequest, id: RequestId, respond: Respond) -> None:
        with self._calls_changed:
            if id in self._calls:
                raise RpcError(INVALID_REQUEST, "a call with this id is still running", id=id)
            if self._unanswered >= MAX_OPEN_CALLS:
                raise RpcError(INTERNAL_ERROR, f"{MAX_OPEN_CALLS} calls are open; wait for their answers", id=id)
            token = self._calls[id] = CancelToken(self.lifetime)
            self._unanswered += 1
        if self._pool is None:
            from concurrent.futures import ThreadPoolExecutor

            self._pool = ThreadPoolExecutor(WORKERS, thread_name_prefix="daedra-tool")
        self._pool.submit(self._run, request, id, token, respond)

    def _run(self, request: RpcRequest, id: RequestId, token: CancelToken, respond: Respond) -> None:
        def notify(message: Message) -> None:
            if not token.cancelled:
                self._send(message)

        response = self._dispatcher.answer(request, token, notify)
        with self._calls_changed:
            # A call that the client cancelled is no longer listed, and gets no answer. One that the shutdown
            # cancelled is still listed, and is answered with what it has.
            wanted = self._calls.get(id) is token
            if wanted:
                del self._calls[id]
        respond(response if wanted else None)
        with self._calls_changed:
            self._unanswered -= 1
            self._calls_changed.notify_all()

    def _cancel(self, id: Any) -> None:
        with self._calls_changed:
            token = self._calls.pop(id, None) if is_id(id) else None
        if token:
            token.cancel()

    def _send(self, message: object) -> None:
        if message is None:
            return
        line = encode(message) + b"\n"
        try:
            with self._write_lock:
                self._outgoing.write(line)
                self._outgoing.flush()
        except OSError:
            self.broken = True
            self.ended.set()


def _lines(incoming: BinaryIO) -> Iterator[bytes]:
    """The lines that are not blank. One that is too long is cut to a byte past the limit, and its rest is skipped."""
    while line := incoming.readline(MAX_MESSAGE_BYTES + 1):
        rest = line
        while len(rest) > MAX_MESSAGE_BYTES and not rest.endswith(b"\n"):
            rest = incoming.readline(MAX_MESSAGE_BYTES + 1)
        if not line.isspace():
            yield line


def _batch_collector(count: int, send: Callable[[object], None]) -> Respond:
    """Sends a batch's answers as one array, once the last has come."""
    responses: list[Message | None] = []
    lock = threading.Lock()

    def collect(response: Message | None) -> None:
        with lock:
            responses.append(response)
            if len(responses) == count:
                send([answer for answer in responses if answer] or None)

    return collect
