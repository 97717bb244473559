"""Keeping a query from the public engines while the operator's own SearXNG works."""

from __future__ import annotations

from ..backends.base import Answer
from .catalog import Selection
from .hedging import HEAD_START_SECONDS
from .run import BackendCall, Phase, SearchRun


def ask_own_instance_first(run: SearchRun, selection: Selection) -> None:
    """Ask the instance, and the providers before it. Unless it fails, take the public engines out of the run.

    It does nothing if the user chose otherwise, by naming the call's backends or by listing a public engine first.
    """
    own = next((call for call in run.calls if call.backend.definition.own_instance), None)
    if own is None or selection.named:
        return
    earlier = run.calls[: run.calls.index(own)]
    if not all(call.backend.definition.provider for call in earlier):
        return
    for call in earlier:
        if not run.out_of_time and not _has_useful_answer(run):
            run.start(call)
            until = call.started + HEAD_START_SECONDS
            while call.phase is Phase.RUNNING and run.now < until and not run.out_of_time:
                run.wait(until)
    _wait_for_outcome(run, own)
    # Our own pace is no failure of the instance.
    is_only_paced = own.was_paced and own.outcome is None
    if isinstance(own.outcome, Answer) or is_only_paced or _has_useful_answer(run):
        run.calls = [call for call in run.calls if call.backend.definition.provider]


def _has_useful_answer(run: SearchRun) -> bool:
    return any(call.useful for call in run.calls)


def _wait_for_outcome(run: SearchRun, call: BackendCall) -> None:
    is_only_provider = not any(other.backend.definition.provider for other in run.calls if other is not call)
    while not run.out_of_time and not _has_useful_answer(run):
        if call.phase is Phase.RUNNING:
            run.wait()
        elif not (call.phase is Phase.WAITING or (call.waits_for_pace and is_only_provider)):
            return
        elif call.due > run.now:
            run.wait(call.due)
        else:
            run.start(call)
