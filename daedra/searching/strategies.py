"""The three strategies: when to start which backend, and when to stop."""

from __future__ import annotations

import math
from collections.abc import Mapping

from .catalog import ConfiguredBackend, Selection
from .order import LATE, PROVEN, ignores_filter, in_category, leading_providers
from .run import BackendCall, Phase, SearchRun

#: How long `all` waits for the slower backends once it has results.
ALL_SECONDS = 1.5
#: While results are missing, `auto` doubles the number of backends that it asks this often.
HEDGE_SECONDS = 0.4
#: How long a leading provider is asked alone before the keyless backends join it.
PROVIDER_HEAD_START = 2.0
#: How many backends `auto` starts with.
COLD_WIDTH = 4
#: It starts with only this many if that many indexes answered within the last hour.
WARM_WIDTH = 2
#: How long `auto` waits for a second index once one has given enough results.
SECOND_OPINION_SECONDS = 0.5
#: How long it waits for more after the first results, if those are too few.
MORE_RESULTS_SECONDS = 1.0
#: With only off-topic results, it goes on at least until this long after the keyless backends began.
OFF_TOPIC_SECONDS = 2.0


def run_chain(run: SearchRun) -> None:
    """One backend at a time, until one has a useful answer. Retries come after every backend has had its turn."""
    while not run.out_of_time and not any(call.useful for call in run.calls):
        if run.in_phase(Phase.RUNNING):
            run.wait()
            continue
        deferred = sorted(run.in_phase(Phase.DEFERRED), key=lambda call: call.due)
        queue = [call for call in deferred if call.backing_off] + run.in_phase(Phase.WAITING)
        if not _has_hits(run):
            queue += deferred
        if not queue:
            return
        if queue[0].due > run.now:
            run.wait(queue[0].due)
        else:
            run.start(queue[0])


def run_all(run: SearchRun, selection: Selection) -> None:
    """Every backend at once; metered ones only if the user listed them."""
    for call in run.calls:
        if call.backend.definition.metered and not selection.listed:
            call.phase, call.skipped = Phase.DONE, "metered; with the strategy all, it is asked only when named"
        else:
            run.start(call)
    while not run.out_of_time:
        if _has_hits(run):
            if run.now >= ALL_SECONDS or not run.in_phase(Phase.RUNNING):
                return
            run.wait(ALL_SECONDS)
            continue
        for call in run.in_phase(Phase.DEFERRED):
            if call.due <= run.now:
                run.start(call)
        if not run.in_phase(Phase.RUNNING) and not run.in_phase(Phase.DEFERRED):
            return
        run.wait(_next_due(run))


class Auto:
    """Hedged requests: a few backends at once, more as time passes, and metered ones only after the others fail."""

    def __init__(self, run: SearchRun, selection: Selection, track_records: Mapping[ConfiguredBackend, int]) -> None:
        self._run = run
        leaders = leading_providers(run.query, selection)
        self._leading = [call for call in run.calls if call.backend in leaders]
        self._in_category = {call for call in run.calls if in_category(call.backend, run.query, selection)}
        self._track_records = track_records
        #: When the keyless backends began, and when their number is next doubled.
        self._keyless_began: float | None = None
        self._next_hedge = math.inf
        self._width = 0

    def run(self) -> None:
        run, replacements = self._run, 0
        while not run.out_of_time and not self._satisfied() and run.now < self._stop_time():
            self._start_provider()
            self._start_keyless(replacements)
            self._start_retries()
            if not run.in_phase(Phase.RUNNING):
                if self._next_provider():
                    continue  # The keyless backends before it were all skipped.
                if _has_hits(run) or not run.in_phase(Phase.DEFERRED):
                    return
            finished = run.wait(min(self._next_hedge, self._stop_time(), _next_due(run)))
            replacements = len([call for call in finished if not call.useful])

    def _satisfied(self) -> bool:
        useful = [call.backend for call in self._run.calls if call.useful]
        two_indexes = len({backend.index for backend in useful}) >= 2
        return any(backend.definition.provider for backend in useful) or (two_indexes and self._has_enough())

    def _has_enough(self) -> bool:
        return len(self._run.on_topic) >= self._run.query.limit

    def _stop_time(self) -> float:
        calls = self._run.calls
        if useful := [call.ended for call in calls if call.useful]:
            return min(useful) + (SECOND_OPINION_SECONDS if self._has_enough() else MORE_RESULTS_SECONDS)
        providers = [call for call in calls if call.backend.definition.provider]
        awaits_provider = self._next_provider() or any(
            call.phase is Phase.RUNNING or (call.phase is Phase.WAITING and call in self._in_category)
            for call in providers
        )
        if awaits_provider or self._keyless_began is None or not _has_hits(self._run):
            return math.inf
        first = min(call.ended for call in calls if call.hits)
        return max(first + MORE_RESULTS_SECONDS, self._keyless_began + OFF_TOPIC_SECONDS)

    def _is_asked_singly(self, call: BackendCall) -> bool:
        return call.backend.definition.metered or call in self._leading

    def _next_provider(self) -> BackendCall | None:
        """The leading or metered provider whose turn it is: all before it have ended without a useful answer."""
        if any(call.useful for call in self._run.calls):
            return None
        unfinished = (call for call in self._run.calls if call.phase in (Phase.WAITING, Phase.RUNNING))
        first = next(unfinished, None)
        return first if first and first.phase is Phase.WAITING and self._is_asked_singly(first) else None

    def _start_provider(self) -> None:
        while call := self._next_provider():
            self._run.start(call)

    def _start_keyless(self, replacements: int) -> None:
        run = self._run
        if self._keyless_began is None:
            self._start_first_keyless()
            return
        running = len(run.in_phase(Phase.RUNNING))
        if run.now >= self._next_hedge:
            self._next_hedge = run.now + HEDGE_SECONDS
            if not self._has_enough():
                self._width *= 2
                replacements = max(replacements, self._width - running)
        self._start_some(max(replacements, 0 if running else 1))

    def _start_first_keyless(self) -> None:
        run = self._run
        leading = [call for call in self._leading if call.phase is Phase.RUNNING]
        # A provider that keeps being late is still asked first, but is no longer waited for.
        if leading and self._track_records[leading[0].backend] != LATE:
            self._next_hedge = leading[0].started + PROVIDER_HEAD_START
            if run.now < self._next_hedge:
                return
        self._keyless_began, self._next_hedge = run.now, run.now + HEDGE_SECONDS
        waiting = [call for call in run.in_phase(Phase.WAITING) if not self._is_asked_singly(call)]
        first_choice = [call for call in waiting if call in self._in_category] or waiting
        first_choice = [call for call in first_choice if not ignores_filter(call.backend, run.query)] or first_choice
        proven = {call.backend.index for call in first_choice if self._track_records[call.backend] == PROVEN}
        indexes = {call.backend.index for call in first_choice}
        self._width = WARM_WIDTH if len(proven) >= WARM_WIDTH else min(COLD_WIDTH, len(indexes))
        self._start_some(self._width)

    def _start_some(self, count: int) -> None:
        while count > 0 and (call := self._next_keyless()):
            if self._run.start(call):
                count -= 1

    def _next_keyless(self) -> BackendCall | None:
        run = self._run
        waiting = [call for call in run.in_phase(Phase.WAITING) if not self._is_asked_singly(call)]
        asked = [call for call in waiting if call in self._in_category]
        answered = {call.backend.index for call in run.calls if call.useful}
        if self._has_enough():  # Only a second opinion is missing.
            return next((call for call in asked if call.backend.index not in answered), None)
        taken = answered | {call.backend.index for call in run.in_phase(Phase.RUNNING)}
        return min(asked or waiting, key=lambda call: call.backend.index in taken, default=None)

    def _start_retries(self) -> None:
        run = self._run
        for call in run.in_phase(Phase.DEFERRED):
            speculative = self._is_asked_singly(call) and (run.in_phase(Phase.RUNNING) or _has_hits(run))
            if call.due <= run.now and not self._has_enough() and not speculative:
                run.start(call)


def _has_hits(run: SearchRun) -> bool:
    return any(call.hits for call in run.calls)


def _next_due(run: SearchRun) -> float:
    """When the next deferred backend may start. One that is overdue waits for something else, unless nothing runs."""
    now = run.now if run.in_phase(Phase.RUNNING) else -math.inf
    return min((call.due for call in run.in_phase(Phase.DEFERRED) if call.due > now), default=math.inf)
