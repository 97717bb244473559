"""Running the programs that read and draw pictures: a few at a time, and never past the deadline."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from ..errors import ConfigError, ExtractionError
from ..runtime.cores import CORES
from ..runtime.deadline import Deadline
from ..runtime.forking import call_in_forked_child
from ..settings import program_environment

#: How many programs run at once, in the whole process.
MAX_PROCESSES = min(CORES, 4)
# A process group can be killed as a whole. A new session has one too, but Linux then gives it more of the processor.
_OWN_GROUP: dict[str, Any] = (
    {"process_group": 0} if sys.version_info >= (3, 11) and os.name == "posix" else {"start_new_session": True}
)

_process_slots = threading.BoundedSemaphore(MAX_PROCESSES)


def _free_all_slots() -> None:
    """A forked child has none of the threads that held a slot."""
    global _process_slots
    _process_slots = threading.BoundedSemaphore(MAX_PROCESSES)


call_in_forked_child(_free_all_slots)


def run_program(command: list[str], data: bytes, deadline: Deadline) -> bytes:
    """The program's output. It waits for its turn, and is killed at the deadline or on cancellation."""
    with deadline.holding(_process_slots):
        deadline.check()
        try:
            status, output = _run_until(command, data, deadline)
        except OSError as error:
            raise ConfigError(f"cannot run {command[0]}: {error.strerror}") from error
    if status:
        deadline.check()
        raise ExtractionError(f"the picture is damaged, or {os.path.basename(command[0])} cannot read its kind")
    return output


def _run_until(command: list[str], data: bytes, deadline: Deadline) -> tuple[int, bytes]:
    # Pages already run side by side, and tesseract's own threads would only compete with each other.
    environment = program_environment() | {"OMP_THREAD_LIMIT": "1"}
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment, **_OWN_GROUP
    ) as process:
        kill = partial(_kill, process)
        timer = threading.Timer(deadline.remaining(), kill)
        timer.start()
        try:
            with _killed_if_we_die(process), deadline.on_cancel(kill):
                output, _ = process.communicate(data)
        finally:
            timer.cancel()
            kill()
    return process.returncode, output


@contextmanager
def _killed_if_we_die(process: subprocess.Popen[bytes]) -> Iterator[None]:
    """SIGTERM and SIGKILL end Python without any clean-up, and a library may not set a handler for signals.

    So a shell waits on a pipe, which the system closes when this process ends, and then kills the program's group.
    """
    command = ["/bin/sh", "-c", f"read line; kill -s KILL -- -{process.pid}"]
    null = subprocess.DEVNULL
    try:
        watcher = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=null, stderr=null, env={}, **_OWN_GROUP)
    except OSError:  # Windows and some containers have no shell.
        yield
        return
    with watcher:
        try:
            yield
        finally:
            watcher.kill()


def _kill(process: subprocess.Popen[bytes]) -> None:
    """The command may be a script that starts the real program, which would keep the pipes open."""
    if sys.platform == "win32":
        process.kill()
    elif process.returncode is None:
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
