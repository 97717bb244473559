"""One search in progress: which backends wait, run or have finished, and the retries that are due.

A strategy decides what to start and when to stop; SearchRun does the bookkeeping that all strategies share.
"""

from __future__ import annotations

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from ..backends.base import Answer, Hit
from ..errors import CancelledError, DaedraError, DeadlineError, QueryRejectedError, RateLimitedError
from ..models.query import Query
from ..net.backoff import backoff, fits
from ..runtime.deadline import Deadline
from ..services.health import HealthTracker, Permit, Refusal
from ..text.urls import canonical
from .attempt import Attempt, Cursor, Outcome, health_outcome, status_of
from .catalog import ConfiguredBackend
from .duplicates import group_duplicates
from .filters import within_range
from .order import is_specialist
from .relevance import Judge, JudgedHit
from .runner import Runner

SEARCH_SECONDS = 15.0
BACKEND_SECONDS = 5.0
PROVIDER_SECONDS = 10.0
RATE_LIMIT_RETRIES = 2
#: A timeout after less than this is not the backend's fault, so it does not count towards its breaker.
FAIR_SECONDS = 0.9

log = logging.getLogger(__name__)


def time_limit(backend: ConfiguredBackend, call_seconds: float) -> float:
    """Seconds for one request. They grow in proportion when the caller allows more than the usual time."""
    # No public engine starts beside the operator's own instance, so its timeout must leave them time.
    is_slow_by_nature = backend.definition.provider and not backend.definition.own_instance
    usual = PROVIDER_SECONDS if is_slow_by_nature else BACKEND_SECONDS
    return round(usual * max(1, call_seconds / SEARCH_SECONDS), 1)


class Phase(Enum):
    WAITING = auto()
    RUNNING = auto()
    #: To be asked at `due`, after a backoff or for a token, if the search still needs it.
    DEFERRED = auto()
    DONE = auto()


@dataclass(eq=False)
class BackendCall:
    """One backend's part in a search. Times are seconds since the search began."""

    backend: ConfiguredBackend
    cursor: Cursor
    phase: Phase = Phase.WAITING
    attempt: Attempt | None = None
    outcome: Outcome | None = None
    #: The hits that pass the domain filters: the new ones, and those that an earlier page's requests gave already.
    hits: list[JudgedHit] = field(default_factory=list)
    repeats: list[JudgedHit] = field(default_factory=list)
    #: How many hits were left out because their dates do not show them to lie in the time range.
    out_of_range: int = 0
    #: Its answer is good enough to end a chain.
    useful: bool = False
    #: Why it was not asked.
    skipped: str = ""
    #: It was held back by its pace, quota, cooldown or breaker, so it may have results that we did not get.
    skipped_for_health: bool = False
    #: Its token bucket was empty when the search first turned to it.
    was_paced: bool = False
    tries: int = 0
    started: float = 0
    ended: float = 0
    elapsed: float = 0
    due: float = 0

    @property
    def unfinished(self) -> bool:
        return self.phase in (Phase.WAITING, Phase.RUNNING)

    @property
    def waits_for_pace(self) -> bool:
        return self.phase is Phase.DEFERRED and self.outcome is None

    @property
    def backing_off(self) -> bool:
        return self.phase is Phase.DEFERRED and isinstance(self.outcome, RateLimitedError)


class SearchRun:
    def __init__(
        self,
        query: Query,
        calls: Sequence[BackendCall],
        *,
        health: HealthTracker,
        runner: Runner,
        deadline: Deadline,
        user_agent: str,
        known: Sequence[Hit] = (),
        wait_for_rate_limits: bool = False,
        listed: bool = False,
    ) -> None:
        """With `wait_for_rate_limits`, a rate-limited provider is retried even if other backends are still to be asked.

        `listed` means that the user chose the backends, and so wants each for any category. `known` has the hits
        that earlier pages' requests gave.
        """
        self.query = query
        self.calls = list(calls)
        #: The distinct on-topic pages so far.
        self.on_topic: set[str] = set()
        self._health, self._runner, self._deadline = health, runner, deadline
        self._user_agent, self._wait_for_rate_limits, self._listed = user_agent, wait_for_rate_limits, listed
        self._known = known
        self._judge = Judge(query.text)
        self._seconds = deadline.remaining()
        #: The requests under way, each known by its own deadline.
        self._running: dict[Deadline, tuple[BackendCall, Permit]] = {}

    @property
    def now(self) -> float:
        return self._seconds - self._deadline.remaining()

    @property
    def out_of_time(self) -> bool:
        return self._deadline.expired

    def in_phase(self, phase: Phase) -> list[BackendCall]:
        return [call for call in self.calls if call.phase is phase]

    def has_answer_from(self, call: BackendCall) -> bool:
        """Whether it gave results worth showing. Unrelated results from a specialist are not."""
        if call.useful or any(judged.on_topic for judged in call.hits):
            return True
        return bool(call.hits) and not is_specialist(call.backend, self.query)

    @property
    def has_answer(self) -> bool:
        return any(map(self.has_answer_from, self.calls))

    def awaits_general_engine(self) -> bool:
        """Whether no general engine has answered usefully, and one that its pace held back still can."""
        general = [call for call in self.calls if not is_specialist(call.backend, self.query)]
        if any(call.useful for call in general):
            return False
        return any(call.waits_for_pace or (call.was_paced and call.phase is Phase.RUNNING) for call in general)

    def worth_waiting_for(self) -> list[BackendCall]:
        """The deferred calls that are a reason to go on when nothing else is under way."""
        deferred = self.in_phase(Phase.DEFERRED)
        if not self.has_answer:
            return deferred
        if self.awaits_general_engine():
            return [call for call in deferred if call.waits_for_pace and not is_specialist(call.backend, self.query)]
        return []

    def start(self, call: BackendCall) -> bool:
        """Ask the backend, unless it cannot take the query or its health or pace forbids it."""
        if self._deadline.cancelled:
            self._deadline.check()
        backend = call.backend
        ignore = ("rate_limit",) if call.backing_off else ()
        call.phase = Phase.DONE
        query = replace(self.query, limit=call.cursor.limit)
        attempt = Attempt.prepare(backend, query, self._user_agent, call.cursor.page)
        if isinstance(attempt, QueryRejectedError):
            call.skipped = str(attempt)
            return False
        if isinstance(attempt, DaedraError):
            call.outcome = attempt
            return False
        limit = time_limit(backend, self._deadline.seconds)
        try:
            admission = self._health.known_refusal(backend, ignore) or self._health.admit(
                backend, limit, retry=call.tries > 0, ignore=ignore, deadline=self._deadline
            )
        except DeadlineError as error:
            call.skipped, call.skipped_for_health = str(error), True
            return False
        if isinstance(admission, Refusal):
            call.skipped, call.skipped_for_health = admission.describe(backend), True
            if admission.cause == "pace":
                call.was_paced = True
                self._defer(call, admission.wait)
            return False
        call.phase, call.started, call.tries = Phase.RUNNING, self.now, call.tries + 1
        call.skipped, call.skipped_for_health = "", False
        call.attempt = attempt
        deadline = Deadline(limit, self._deadline)
        self._running[deadline] = call, admission
        self._runner.start(attempt, deadline)
        return True

    def wait(self, until: float = math.inf) -> list[BackendCall]:
        """Wait until a backend finishes, at most until the time `until`. Returns those that finished."""
        limits = (attempt_deadline.remaining() for attempt_deadline in (self._deadline, *self._running))
        outcomes = dict(self._runner.wait(max(0.0, min(until - self.now, *limits))))
        if self._deadline.cancelled:
            self._deadline.check()
        # A parser cannot be interrupted, but the search need not wait for it.
        for deadline in self._running:
            if deadline.expired and deadline not in outcomes:
                outcomes[deadline] = DeadlineError(f"timed out after {deadline.seconds:g} s")
        return [self._complete(deadline, outcomes[deadline]) for deadline in outcomes if deadline in self._running]

    def finish(self) -> None:
        """Cancel whatever still runs."""
        if self.out_of_time:
            # Answers may have come in time, while the search waited for the shared state or for a processor.
            for attempt_deadline, outcome in self._runner.wait(0):
                if attempt_deadline in self._running and isinstance(outcome, Answer):
                    self._complete(attempt_deadline, outcome)
            for attempt_deadline in list(self._running):
                self._complete(attempt_deadline, DeadlineError(f"timed out after {attempt_deadline.seconds:g} s"))
        for attempt_deadline in list(self._running):
            self._complete(attempt_deadline, CancelledError("not needed: others answered first"))
        self._health.store.flush(self._deadline)

    def _complete(self, attempt_deadline: Deadline, outcome: Outcome) -> BackendCall:
        """Record how a request ended, and plan its retry if it deserves one."""
        attempt_deadline.cancel()
        call, permit = self._running.pop(attempt_deadline)
        took = self.now - call.started
        call.phase, call.ended, call.elapsed = Phase.DONE, self.now, call.elapsed + took
        if not (isinstance(outcome, CancelledError) and call.outcome):
            call.outcome = outcome
        log.info("%s: %s after %.0f ms", call.backend.name, status_of(outcome), took * 1000)
        # Only a backend that had a fair share of the time is to blame for not answering in it.
        had_its_chance = took >= self.now / 2 and not self._deadline.cancelled
        if isinstance(outcome, DeadlineError) and self.out_of_time and (took < FAIR_SECONDS or not had_its_chance):
            outcome, had_its_chance = CancelledError(str(outcome)), False
        self._health.record(
            permit, health_outcome(outcome), late=isinstance(outcome, CancelledError) and had_its_chance
        )
        if isinstance(outcome, Answer):
            self._take_hits(call, outcome)
        else:
            self._plan_retry(call, outcome)
        return call

    def _take_hits(self, call: BackendCall, answer: Answer) -> None:
        hits = answer.hits
        if self.query.time_range and call.backend.definition.filtered_by_date and call.attempt:
            hits = within_range(hits, self.query.time_range, call.attempt.context.now)
        call.out_of_range = len(answer.hits) - len(hits)
        allowed = [hit for hit in hits if self.query.allows(hit.publisher_url or hit.url)]
        repeated = _repeated(allowed, self._known)
        call.hits = [self._judge(hit) for position, hit in enumerate(allowed) if position not in repeated]
        call.repeats = [self._judge(allowed[position]) for position in repeated]
        self.on_topic.update(canonical(judged.hit.url) for judged in call.hits if judged.on_topic)
        # Providers match by meaning and cost money, so in their own field one shared word is enough.
        trusted = call.backend.definition.provider and (self._listed or not is_specialist(call.backend, self.query))
        call.useful = not answer.weak and any(hit.on_topic or (trusted and hit.coverage) for hit in call.hits)

    def _plan_retry(self, call: BackendCall, error: DaedraError) -> None:
        definition = call.backend.definition
        pause = backoff(call.tries)
        is_last = not self.in_phase(Phase.WAITING) and not self._running
        if isinstance(error, RateLimitedError):
            if definition.provider and (self._wait_for_rate_limits or is_last) and call.tries <= RATE_LIMIT_RETRIES:
                self._defer(call, pause if error.retry_after is None else error.retry_after)
        elif error.transient and call.tries <= (definition.final_retries if is_last else 1):
            self._defer(call, pause)

    def _defer(self, call: BackendCall, seconds: float) -> None:
        if fits(seconds, self._deadline):
            call.phase, call.due = Phase.DEFERRED, self.now + seconds


def _repeated(hits: Sequence[Hit], known: Sequence[Hit]) -> set[int]:
    """The positions of the hits that stand for the same page, paper or picture as a known one."""
    if not known:
        return set()
    groups = [group for group in group_duplicates([*hits, *known]) if max(group) >= len(hits)]
    return {position for group in groups for position in group if position < len(hits)}
