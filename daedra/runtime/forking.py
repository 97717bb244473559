"""Keeping a forked child from sharing connections, locks and threads with its parent."""

from __future__ import annotations

import os
import weakref
from collections.abc import Callable
from typing import Protocol


class ForkAware(Protocol):
    def _before_fork(self) -> None:
        """Runs in the parent."""

    def _make_parts(self) -> None:
        """Runs in the child, and replaces every attribute that cannot be shared."""


#: Each object in this set gets new parts in a forked child.
renewed_after_fork: weakref.WeakSet[ForkAware] = weakref.WeakSet()
# A forked child keeps its parent's parts here unused. Freeing them would close a database that the parent has open.
_parts_of_parent: list[object] = []


def call_in_forked_child(function: Callable[[], None]) -> None:
    """Does nothing on a system that cannot fork."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=function)


def _before_fork() -> None:
    for owner in list(renewed_after_fork):
        owner._before_fork()


def _after_fork_in_child() -> None:
    for owner in list(renewed_after_fork):
        _parts_of_parent.append(dict(vars(owner)))
        owner._make_parts()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_child=_after_fork_in_child)
