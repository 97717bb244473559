"""What a process holds, read from /proc, and whether that grows."""

import os
import re
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

WARM_UP_ROUNDS = 2
MAX_MEMORY_RATIO = 1.5
# A browser that was told to end may need this long.
EXIT_SECONDS = 15


class Footprint(NamedTuple):
    threads: int
    #: Sockets, pipes and files.
    descriptors: int
    #: Those that it started, and theirs.
    processes: int
    megabytes: int


ALLOWED_GROWTH = Footprint(threads=8, descriptors=16, processes=3, megabytes=10)


def descendants(pid, ignored):
    children = defaultdict(list)
    for path in Path("/proc").glob("[0-9]*"):
        # A process may end while it is being read.
        with suppress(OSError):
            parent = int(re.search(r"PPid:\s+(\d+)", (path / "status").read_text())[1])
            children[parent].append(int(path.name))
    found, pending = [], [pid]
    while pending:
        started = [child for child in children[pending.pop()] if child not in ignored]
        found += started
        pending += started
    return found


def footprint(pid, ignored):
    status = Path(f"/proc/{pid}/status").read_text()
    return Footprint(
        threads=int(re.search(r"Threads:\s+(\d+)", status)[1]),
        descriptors=len(os.listdir(f"/proc/{pid}/fd")),
        processes=len(descendants(pid, ignored)),
        megabytes=round(int(re.search(r"VmRSS:\s+(\d+)", status)[1]) / 1024),
    )


def find_leaks(name, footprints):
    """Compare the last three rounds with the three after the warm-up."""
    for resource in Footprint._fields:
        series = [getattr(sample, resource) for sample in footprints]
        print(f"{name:8} {resource:12}", *series)
        if max(series[-3:]) > max(series[WARM_UP_ROUNDS:][:3]) + getattr(ALLOWED_GROWTH, resource):
            yield f"BROKEN {name} {resource} grow"
    ratio = footprints[-1].megabytes / footprints[WARM_UP_ROUNDS - 1].megabytes
    print(f"{name:8} memory is {ratio:.2f} times its level after the warm-up")
    if ratio > MAX_MEMORY_RATIO:
        yield f"BROKEN {name} memory is over {MAX_MEMORY_RATIO} times its level after the warm-up"


def survivors(pids):
    """The names of those processes that do not end."""
    give_up_at = time.monotonic() + EXIT_SECONDS
    while _running(pids) and time.monotonic() < give_up_at:
        time.sleep(0.1)
    return _running(pids)


def _running(pids):
    names = []
    for pid in pids:
        with suppress(OSError):
            status = Path(f"/proc/{pid}/status").read_text()
            if "zombie" not in status:
                names.append(f"{status.split()[1]} ({pid})")
    return names
