"""Documents take turns, so that many at once neither fill the memory, nor all miss their deadlines, nor slow searches.

Python runs one thread at a time. Converting eight pages together is therefore no faster than converting them in turn,
but it takes eight times the memory, none is finished until nearly all are, and every other thread waits behind all
eight. Free-threaded Python has a turn for each core. The queues belong to the process and not to a client, as the
memory and the interpreter do.
"""

from __future__ import annotations

import math
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar

from ..errors import BusyError, DeadlineError
from ..runtime.budget import Budget
from ..runtime.cores import CORES, threads_run_in_parallel
from ..runtime.deadline import Deadline
from ..runtime.forking import call_in_forked_child
from .compression import GZIP_SIGNATURE
from .containers import ZIP_SIGNATURES
from .sniffing import IMAGE_SIGNATURE, check_opening

# A body's weight is the size of the HTML that would take about as much work. These are the bounds of the three classes.
MAX_SMALL_WEIGHT = 100_000
MAX_MEDIUM_WEIGHT = 1_500_000
#: A download up to this size is not counted, and never waits.
MAX_UNCOUNTED_BYTES = 1_000_000


class Queue:
    """The documents of one class of weight."""

    def __init__(self, max_weight: int) -> None:
        #: The weight being converted, which stands for memory.
        self.weight = Budget(max_weight)
        #: A conversion takes one core, or all of them while Python runs one thread at a time.
        self.cores = Budget(CORES)
        #: The pace of the latest conversion, by which the next is expected to go.
        self.seconds_per_weight = 0.0


# Each class has its own queue, so that ordinary pages do not wait behind a book.
_WEIGHT_PER_QUEUE = 6_000_000 * (min(CORES, 4) if threads_run_in_parallel() else 1)
SMALL, MEDIUM, LARGE = QUEUES = tuple(Queue(_WEIGHT_PER_QUEUE) for _ in range(3))
#: The bytes of the bodies that are arriving, waiting for their turn, or being converted.
BODIES = Budget(200_000_000)

_PDF_SIGNATURE = b"%PDF"
# Markup is compressed to about a tenth. Most of a PDF is fonts and pictures, which take little work.
_COMPRESSED_WEIGHT = 10
_PDF_WEIGHT = 0.25
# A conversion that takes far longer than its weight suggests goes on, but no longer holds up its queue. It may be
# waiting for OCR. Dense HTML takes about a third of this time.
_TURN_SECONDS = 0.5
_TURN_SECONDS_PER_WEIGHT = 0.00001
# A call that timed out after waiting for less than this share of its time was slow for another reason.
_BUSY_SHARE = 0.1
_SECONDS_BETWEEN_PAUSES = 0.0005
# The system rounds this up. A sleep of 0 may return before another thread has woken.
_PAUSE_SECONDS = 0.00001

_current: ContextVar[Admission | None] = ContextVar("admission", default=None)


class Admission:
    """What one document holds of the budgets. It belongs to one thread."""

    def __init__(self, deadline: Deadline) -> None:
        self._deadline = deadline
        self.waited_seconds = 0.0

    def wait_for_room(self, size: int) -> None:
        if size > MAX_UNCOUNTED_BYTES:
            self._acquire(BODIES, size)

    @contextmanager
    def turn(self, body: bytes, max_seconds: float | None = None) -> Iterator[Deadline]:
        """Wait until `body` may be converted, and yield the deadline for that. `max_seconds` excludes the wait."""
        if len(body) > MAX_UNCOUNTED_BYTES:
            BODIES.charge(self, len(body))
        weight = _weight_of(body)
        if not weight:
            yield Deadline(max_seconds or math.inf, self._deadline)
            return
        queue = SMALL if weight <= MAX_SMALL_WEIGHT else MEDIUM if weight <= MAX_MEDIUM_WEIGHT else LARGE
        # A small conversion ends soon enough without pauses.
        pauses = None if queue is SMALL or threads_run_in_parallel() else _Pauses().pause_if_due
        try:
            self._acquire(queue.weight, weight)
            self._acquire(queue.cores, 1 if threads_run_in_parallel() else queue.cores.limit)
            # A PDF's weight says little about its time, and the pages that are read before a timeout are kept.
            is_pdf = body.startswith(_PDF_SIGNATURE)
            queue.cores.release_after(self, _TURN_SECONDS + (0 if is_pdf else weight * _TURN_SECONDS_PER_WEIGHT))
            with nullcontext() if is_pdf else self._only_if_it_can_finish(queue, weight):
                yield Deadline(max_seconds or math.inf, self._deadline, on_check=pauses)
        finally:
            queue.cores.release(self)
            queue.weight.release(self)
            if queue is LARGE:
                _return_free_memory()

    @contextmanager
    def _only_if_it_can_finish(self, queue: Queue, weight: int) -> Iterator[None]:
        """Pass the turn on if the wait has left too little time.

        Otherwise, once calls come faster than they are served, each would start just before its deadline, and none end.
        """
        seconds_left = self._deadline.remaining()
        others_wait = queue.cores.waiting or queue.weight.waiting
        if others_wait and seconds_left < min(self.waited_seconds, weight * queue.seconds_per_weight):
            raise self.busy_error()
        try:
            yield
        except DeadlineError:
            pace = (seconds_left - self._deadline.remaining()) / weight
            # It would have needed longer, by how much is not known.
            queue.seconds_per_weight = max(queue.seconds_per_weight, 2 * pace)
            raise
        queue.seconds_per_weight = (seconds_left - self._deadline.remaining()) / weight

    def busy_error(self) -> BusyError:
        return BusyError(
            f"daedra is busy with other documents: this one waited {self.waited_seconds:.1f} s for its turn, and could "
            f"not be read within {self._deadline.seconds:g} s; try again later, or ask for fewer at once"
        )

    def _acquire(self, budget: Budget, amount: int) -> None:
        if budget.try_acquire(self, amount):
            return
        remaining_before = self._deadline.remaining()
        try:
            budget.acquire(self, amount, self._deadline)
        finally:
            self.waited_seconds += remaining_before - self._deadline.remaining()


class _Pauses:
    """Lets other threads run during a long conversion.

    A thread that returns from a socket call waits 5 ms for a busy thread to give up the interpreter, and a small page
    makes dozens of such calls. `sys.setswitchinterval` would shorten the wait, but for the whole of the user's program.
    """

    def __init__(self) -> None:
        self._next_pause = 0.0

    def pause_if_due(self) -> None:
        started = time.perf_counter()
        if started < self._next_pause or threading.active_count() == 1:
            return
        time.sleep(_PAUSE_SECONDS)
        ended = time.perf_counter()
        # After a long pause this thread runs for as long, so that another busy thread cannot take all of the time.
        self._next_pause = ended + max(_SECONDS_BETWEEN_PAUSES, ended - started)


@contextmanager
def admit(deadline: Deadline) -> Iterator[Admission]:
    """Surrounds the download and the conversion of one document. A timeout due to waiting becomes a BusyError."""
    admission = Admission(deadline)
    allowed_seconds = deadline.remaining()
    token = _current.set(admission)
    try:
        yield admission
    except DeadlineError as error:
        if deadline.expired and admission.waited_seconds > _BUSY_SHARE * allowed_seconds:
            raise admission.busy_error() from error
        raise
    finally:
        _current.reset(token)
        BODIES.release(admission)


def admit_download(opening: bytes, content_type: str | None, size: int) -> None:
    """An `OpeningCheck` that refuses what could not be read, and holds up the rest until there is room for it."""
    check_opening(opening, content_type, size)
    admission = _current.get()
    if admission:
        admission.wait_for_room(size)


def _weight_of(body: bytes) -> int:
    if IMAGE_SIGNATURE.match(body):
        return 0  # Another program reads it, and OCR has a queue of its own.
    if body.startswith((*ZIP_SIGNATURES, GZIP_SIGNATURE)):
        return len(body) * _COMPRESSED_WEIGHT
    if body.startswith(_PDF_SIGNATURE):
        return int(len(body) * _PDF_WEIGHT)
    return len(body)


def _return_free_memory() -> None:
    """glibc keeps what a thread has freed for that thread's later use, unless it is asked to give it back."""
    if sys.platform == "linux":
        # Python may be built without ctypes, and other C libraries lack the function.
        with suppress(ImportError, OSError, AttributeError):
            import ctypes

            ctypes.CDLL(None).malloc_trim(0)


def _reset_budgets() -> None:
    BODIES.reset()
    for queue in QUEUES:
        queue.weight.reset()
        queue.cores.reset()


call_in_forked_child(_reset_budgets)
