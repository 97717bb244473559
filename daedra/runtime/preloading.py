"""Importing on a thread of its own, so that a call can end at its deadline while an import goes on.

A large package takes a fifth of a second to import, and seconds in a busy process.
"""

from __future__ import annotations

import importlib
import os
import threading
from collections.abc import Callable
from contextlib import suppress

_POLL_SECONDS = 0.02

_is_imported: dict[str, threading.Event] = {}


def preload(module: str, check: Callable[[], None]) -> None:
    """Wait for the module's import, unless `check` raises first. A failure is left for the caller's own import."""
    if module not in _is_imported:
        event = threading.Event()
        # Of several threads that come here at once, only one stores its event.
        if _is_imported.setdefault(module, event) is event:
            _start_import(module, event)
    while not _is_imported[module].wait(_POLL_SECONDS):
        check()


def _start_import(module: str, is_imported: threading.Event) -> None:
    def run() -> None:
        try:
            with suppress(Exception):
                importlib.import_module(module)
        finally:
            is_imported.set()

    try:
        threading.Thread(target=run, name="daedra-import", daemon=False).start()
    except RuntimeError:  # Python is exiting, or the system allows no more threads.
        is_imported.set()


def _finish_imports() -> None:
    """A child that was forked during an import would wait for that module for ever."""
    # Some packages start a program while they are imported.
    if threading.current_thread().name != "daedra-import":
        for event in list(_is_imported.values()):
            event.wait()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_finish_imports)
