"""The strategies `chain` and `all`: when to start which backend, and when to stop. `auto` is in hedging.py."""

from __future__ import annotations

import math

from .catalog import Selection
from .run import Phase, SearchRun

#: How long `all` waits for the slower backends once it has results.
ALL_SECONDS = 1.5


def run_chain(run: SearchRun) -> None:
    """One backend at a time, until one has a useful answer. Retries come after every backend has had its turn."""
    while not run.out_of_time and not any(call.useful for call in run.calls):
        if run.in_phase(Phase.RUNNING):
            run.wait()
            continue
        queue = [call for call in run.calls if call.backing_off] + run.in_phase(Phase.WAITING)
        queue += sorted(run.worth_waiting_for(), key=lambda call: call.due)
        if not queue:
            return
        if queue[0].due > run.now:
            run.wait(queue[0].due)
        else:
            run.start(queue[0])


def run_all(run: SearchRun, selection: Selection) -> None:
    """Every backend at once; metered ones and those with a small allowance only if the user listed them."""
    for call in run.calls:
        if call.backend.asked_singly and not selection.listed:
            reason = "metered" if call.backend.metered else "small allowance"
            call.phase = Phase.DONE
            call.skipped = f"{reason}; with the strategy all, it is asked only when named"
        elif not run.out_of_time:
            run.start(call)
    while not run.out_of_time:
        for call in run.worth_waiting_for():
            if call.due <= run.now:
                run.start(call)
        due_times = [call.due for call in run.worth_waiting_for()]
        if not run.in_phase(Phase.RUNNING) and not due_times:
            return
        if run.has_answer and not run.awaits_general_engine():
            if run.now >= ALL_SECONDS:
                return
            run.wait(ALL_SECONDS)
        else:
            run.wait(min(due_times, default=math.inf))
