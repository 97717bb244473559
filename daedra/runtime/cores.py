"""How much of the processor this process can use."""

from __future__ import annotations

import os
import sys

#: The cores that this process may run on, which in a container or under `taskset` are fewer than the machine's.
CORES: int = len(getattr(os, "sched_getaffinity", lambda pid: ())(0)) or os.cpu_count() or 1


def threads_run_in_parallel() -> bool:
    """True on free-threaded Python, until a module that needs the interpreter's lock is imported, as lxml is."""
    return not getattr(sys, "_is_gil_enabled", lambda: True)()
