"""The strategy `auto`: a few backends at once, and more only as those fail, fall short or take long.

It turns to these groups in order: leading providers, singly; the category's keyless engines; its engines with a small
allowance, singly; its metered engines, singly; the backends of other categories, web engines first; the last resort.
"""

from __future__ import annotations

import math
from collections.abc import Mapping

from .catalog import ConfiguredBackend, Selection
from .order import LATE, PROVEN, in_category, is_specialist, leading_backends
from .run import BackendCall, Phase, SearchRun

#: How many backends it starts with.
COLD_WIDTH = 4
#: It starts with only this many if that many indexes answered within the last hour.
WARM_WIDTH = 2
#: How many results one backend usually gives.
USUAL_RESULTS = 10

#: How long a backend that is asked singly is waited for before others are asked beside it.
HEAD_START_SECONDS = 2.0
#: How long it waits for a second index once one has given enough results.
SECOND_OPINION_SECONDS = 0.5
#: How long it waits for more after the first results, if those are too few.
MORE_RESULTS_SECONDS = 1.0
#: How long it waits for more after first results that came late.
LATE_RESULTS_SECONDS = 0.25

# The next five times count from the start of the first keyless backend.
#: A search that began with WARM_WIDTH backends and lacks results widens to COLD_WIDTH.
WIDEN_SECONDS = 0.4
#: A search that is still short of results asks all the keyless engines of its category.
WHOLE_CATEGORY_SECONDS = 1.0
#: It stops counting on those, and asks the other categories too.
OTHER_CATEGORIES_SECONDS = 1.25
#: It settles for the on-topic results that it has, however few.
SETTLE_SECONDS = 1.75
#: With nothing on topic, it turns to a small allowance, or else settles for off-topic results.
OFF_TOPIC_SECONDS = 2.0


class Auto:
    def __init__(self, run: SearchRun, selection: Selection, track_records: Mapping[ConfiguredBackend, int]) -> None:
        self._run = run
        self._track_records = track_records
        leading = leading_backends(run.query, selection)
        self._leading = [call for call in run.calls if call.backend in leading]
        self._in_category = [call for call in run.calls if in_category(call.backend, run.query, selection)]
        self._keyless = [call for call in run.calls if not call.backend.asked_singly and call not in self._leading]
        #: When the first keyless backend started. Until then, every time that counts from it is infinite.
        self._keyless_began = math.inf
        self._first_width = 0

    def run(self) -> None:
        run = self._run
        while not run.out_of_time and not self._satisfied():
            # The decisions of one pass use one reading of the clock, so that no moment to wake up is missed.
            now = run.now
            if now >= self._stop_time(now):
                return
            self._start_singly(now)
            self._start_retries(now)
            self._start_keyless(now)
            if self._next_single(now):
                continue  # The keyless backends before it were all skipped.
            if not run.in_phase(Phase.RUNNING) and not run.worth_waiting_for():
                return
            run.wait(self._next_decision(now))

    def _satisfied(self) -> bool:
        useful = [call.backend for call in self._run.calls if call.useful]
        if any(backend.answers_alone for backend in useful):
            return True
        if any(backend.asked_singly for backend in useful) and not self._is_short():
            return True
        return len({backend.index for backend in useful}) >= 2 and self._has_enough()

    def _has_enough(self) -> bool:
        return len(self._run.on_topic) >= self._run.query.limit

    def _is_short(self) -> bool:
        """Whether the on-topic results would fill less than half of a usual page."""
        return len(self._run.on_topic) < min(self._run.query.limit, USUAL_RESULTS) / 2

    def _stop_time(self, now: float) -> float:
        """When the search ends with what it has, although requests are still under way."""
        run = self._run
        useful = [call.ended for call in run.calls if call.useful]
        if self._awaits_better_source(now):
            return math.inf
        if useful:
            latest = max(min(useful) + LATE_RESULTS_SECONDS, self._keyless_began + SETTLE_SECONDS)
            if self._is_short():
                return latest
            wait = SECOND_OPINION_SECONDS if self._has_enough() else MORE_RESULTS_SECONDS
            return min(min(useful) + wait, latest)
        answered = [call.ended for call in run.calls if run.has_answer_from(call)]
        if not answered:
            return math.inf
        return max(min(answered) + SECOND_OPINION_SECONDS, self._keyless_began + OFF_TOPIC_SECONDS)

    def _awaits_better_source(self, now: float) -> bool:
        run = self._run
        if run.awaits_general_engine() or self._next_single(now):
            return True
        running = run.in_phase(Phase.RUNNING)
        if any(call.backend.definition.small_allowance for call in running):
            return True  # Its request is spent, so its answer should be used.
        if any(call.useful for call in run.calls):
            return False
        waiting = [call for call in self._in_category if call.phase is Phase.WAITING]
        return any(call not in self._keyless for call in (*running, *waiting))

    def _next_decision(self, now: float) -> float:
        """The next time at which the search may act although no backend has finished."""
        run = self._run
        since_keyless = (WIDEN_SECONDS, WHOLE_CATEGORY_SECONDS, OTHER_CATEGORIES_SECONDS, OFF_TOPIC_SECONDS)
        times = [self._keyless_began + seconds for seconds in since_keyless]
        times += [call.started + HEAD_START_SECONDS for call in run.in_phase(Phase.RUNNING)]
        times += [call.due for call in run.in_phase(Phase.DEFERRED)]
        return min([self._stop_time(now), *(time for time in times if time > now)])

    def _start_singly(self, now: float) -> None:
        while call := self._next_single(now):
            self._run.start(call)

    def _next_single(self, now: float) -> BackendCall | None:
        """The backend that is asked singly and whose turn has come, if any."""
        calls = self._run.calls
        call = next((call for call in calls if call.phase is Phase.WAITING and call not in self._keyless), None)
        if call is None:
            return None
        earlier = calls[: calls.index(call)]
        if call.backend.definition.small_allowance and not call.backend.metered:
            has_turn = self._is_short() and not any(self._may_yet_answer(other, now) for other in earlier)
        else:
            # A few free results are not topped up with paid ones.
            has_turn = not any(other.useful for other in calls) and not any(other.unfinished for other in earlier)
        return call if has_turn else None

    def _may_yet_answer(self, call: BackendCall, now: float) -> bool:
        """Whether its answer is worth waiting for before a small allowance is spent."""
        if call.phase is Phase.WAITING:
            return True
        if call.phase is not Phase.RUNNING:
            return self._is_free_soon(call)
        if call.backend.asked_singly:
            return True
        if self._track_records[call.backend] == LATE:
            return False
        return now < self._keyless_began + OFF_TOPIC_SECONDS or bool(self._run.on_topic)

    def _is_free_soon(self, call: BackendCall) -> bool:
        return call.waits_for_pace and call.due <= self._keyless_began + OTHER_CATEGORIES_SECONDS

    def _start_retries(self, now: float) -> None:
        run = self._run
        for call in run.in_phase(Phase.DEFERRED):
            if call.due > now:
                continue
            if call in self._keyless:
                is_needed = not self._has_enough() or run.awaits_general_engine()
            else:
                is_needed = not run.in_phase(Phase.RUNNING) and call in run.worth_waiting_for()
            if is_needed:
                run.start(call)

    def _start_keyless(self, now: float) -> None:
        if self._keyless_began == math.inf:
            if self._leader_has_head_start(now):
                return
            self._keyless_began = now
            self._first_width = self._starting_width()
        # Each start may wait for the shared state, so the time can run out within this loop.
        while not self._run.out_of_time and self._has_room(now) and (call := self._next_keyless(now)):
            self._run.start(call)

    def _leader_has_head_start(self, now: float) -> bool:
        # One that keeps being late is still asked first, but is no longer waited for.
        return any(
            call.phase is Phase.RUNNING
            and now < call.started + HEAD_START_SECONDS
            and self._track_records[call.backend] != LATE
            for call in self._leading
        )

    def _starting_width(self) -> int:
        best = [call for call in self._keyless if call in self._in_category] or self._keyless
        proven = {call.backend.index for call in best if self._track_records[call.backend] == PROVEN}
        indexes = {call.backend.index for call in best}
        return WARM_WIDTH if len(proven) >= WARM_WIDTH else min(COLD_WIDTH, len(indexes))

    def _has_room(self, now: float) -> bool:
        """Whether one more keyless backend may start. One that failed leaves its place to the next."""
        running = [call for call in self._keyless if call.phase is Phase.RUNNING]
        if not running:
            return True
        if self._is_short() and now >= self._keyless_began + WHOLE_CATEGORY_SECONDS:
            return True
        in_use = len(running) + len([call for call in self._keyless if call.useful])
        if self._has_enough() or now < self._keyless_began + WIDEN_SECONDS:
            return in_use < self._first_width
        return in_use < max(COLD_WIDTH, self._run.query.limit / USUAL_RESULTS)

    def _next_keyless(self, now: float) -> BackendCall | None:
        run = self._run
        waiting = [call for call in self._keyless if call.phase is Phase.WAITING]
        candidates = [call for call in waiting if call in self._in_category]
        answered = {call.backend.index for call in run.calls if call.useful}
        if self._has_enough():  # Only a second opinion is missing.
            return next((call for call in candidates if call.backend.index not in answered), None)
        if not candidates and self._needs_other_categories(now):
            candidates = [call for call in waiting if not is_specialist(call.backend, run.query)]
            if not candidates and self._needs_specialists(now):
                candidates = waiting
        taken = answered | {call.backend.index for call in run.in_phase(Phase.RUNNING)}
        return min(candidates, key=lambda call: call.backend.index in taken, default=None)

    def _needs_other_categories(self, now: float) -> bool:
        """Whether the category's own engines have failed, fallen short or taken too long."""
        if not self._is_short() or self._next_single(now):
            return False
        return not any(self._is_still_expected(call, now) for call in self._in_category)

    def _needs_specialists(self, now: float) -> bool:
        """Whether a short search turns to backends that search neither the web nor its category."""
        run = self._run
        if run.query.category == "web":
            return True
        # A few news articles are not topped up with repositories, so these join only a search that has found nothing.
        general = [call for call in self._keyless if not is_specialist(call.backend, run.query)]
        has_found_any = any(call.useful for call in run.calls)
        return not has_found_any and not any(self._is_still_expected(call, now) for call in general)

    def _is_still_expected(self, call: BackendCall, now: float) -> bool:
        if call.phase is Phase.RUNNING and call.backend.asked_singly and call not in self._leading:
            return now < call.started + HEAD_START_SECONDS
        is_under_way = call.phase is Phase.RUNNING or self._is_free_soon(call)
        return is_under_way and now < self._keyless_began + OTHER_CATEGORIES_SECONDS
