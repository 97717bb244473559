"""The client's methods as functions, over one client that follows the environment."""

from __future__ import annotations

import functools
import inspect
import os
import threading
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from .client import Client
from .settings import Settings

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_lock = threading.Lock()


@functools.lru_cache(maxsize=1)
def _holder(process_id: int) -> list[Client]:
    """A forked child must not use its parent's connections."""
    return []


def _default_client() -> Client:
    settings = Settings.from_env()
    with _lock:
        held = _holder(os.getpid())
        if not held or held[0].settings != settings:
            # The client before it is not closed, since another thread may be using it.
            held[:] = [Client(settings)]
        return held[0]


def _as_function(method: Callable[Concatenate[Client, Arguments], Result]) -> Callable[Arguments, Result]:
    @functools.wraps(method)
    def function(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return method(_default_client(), *args, **kwargs)

    signature = inspect.signature(method)
    without_self = signature.replace(parameters=list(signature.parameters.values())[1:])
    vars(function)["__signature__"] = without_self
    # Pickle finds a function by these, as multiprocessing needs.
    function.__module__, function.__qualname__ = __name__, method.__name__
    return function


search = _as_function(Client.search)
fetch = _as_function(Client.fetch)
extract = _as_function(Client.extract)
crawl = _as_function(Client.crawl)
check = _as_function(Client.check)
