"""Letting Ctrl-C and SIGTERM end a call in good order."""

from __future__ import annotations

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from queue import SimpleQueue

from ..runtime.deadline import CancelToken


@contextmanager
def prompt_ctrl_c() -> Iterator[None]:
    """For work that has nothing to save. On Windows, let the system end the process.

    There Python raises KeyboardInterrupt only once the main thread has stopped waiting, which may be at the deadline.
    """
    is_main_thread = threading.current_thread() is threading.main_thread()
    is_python_handling = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if not (is_main_thread and is_python_handling and sys.platform == "win32"):
        yield
        return
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


@contextmanager
def cancel_on_signals(cancel: CancelToken) -> Iterator[list[int]]:
    """The first signal cancels the token, and a second has its usual effect. Yields the signals that were received."""
    received: list[int] = []
    if threading.current_thread() is not threading.main_thread():
        yield received
        return
    # A handler may interrupt code that holds the token's lock, so another thread does the cancelling.
    wake_up: SimpleQueue[None] = SimpleQueue()

    def wait_and_cancel() -> None:
        wake_up.get()
        if received:
            cancel.cancel()

    def restore_handlers() -> None:
        for number, handler in previous.items():
            signal.signal(number, handler)

    def on_signal(number: int, frame: object) -> None:
        restore_handlers()
        received.append(number)
        wake_up.put(None)

    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    previous = {number: handler for number, handler in handlers.items() if handler not in (signal.SIG_IGN, None)}
    threading.Thread(target=wait_and_cancel, name="daedra-signals", daemon=True).start()
    for number in previous:
        signal.signal(number, on_signal)
    try:
        yield received
    finally:
        restore_handlers()
        wake_up.put(None)
