"""One search in progress: which backends wait, run or have finished, and the retries that are due.

A strategy decides what to start and when to stop; the race does the bookkeeping that all strategies share.
"""

from __future__ import annotations

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from ..backends.base import Answer
from ..errors import CancelledError, DaedraError, DeadlineError, QueryRejectedError, RateLimitedError
from ..models.deadline import Deadline
from ..models.query import Query
from ..models.urls import canonical
from ..net.backoff import backoff, fits
from ..services.health import HealthTracker, Permit, Refusal
from .attempt import Attempt, Outcome, health_outcome, status_of
from .lineup import Member
from .relevance import Judge, JudgedHit
from .runner import Runner

SEARCH_SECONDS = 15.0
BACKEND_SECONDS = 5.0
PROVIDER_SECONDS = 10.0
RATE_LIMIT_RETRIES = 2
#: A caller's timeout below this must not open a breaker that other callers share.
FAIR_SECONDS = 0.9

log = logging.getLogger(__name__)


def time_limit(member: Member, call_seconds: float) -> float:
    """A caller who allows more than the usual time means it for each backend too."""
    usual = PROVIDER_SECONDS if member.definition.provider else BACKEND_SECONDS
    return round(usual * max(1, call_seconds / SEARCH_SECONDS), 1)


class Phase(Enum):
    WAITING = auto()
    RUNNING = auto()
    #: To be asked at `due`, after a backoff or for a token, if the search still needs it.
    DEFERRED = auto()
    DONE = auto()


@dataclass(eq=False)
class Entry:
    """One backend's part in a search. Times are seconds since the search began."""

    member: Member
    phase: Phase = Phase.WAITING
    outcome: Outcome | None = None
    #: The hits that pass the domain filters.
    hits: list[JudgedHit] = field(default_factory=list)
    #: Its answer is good enough to end a chain.
    useful: bool = False
    #: Why it was not asked, and whether that leaves open if it has results.
    skipped: str = ""
    skipped_for_health: bool = False
    tries: int = 0
    started: float = 0
    ended: float = 0
    elapsed: float = 0
    due: float = 0

    @property
    def backing_off(self) -> bool:
        return self.phase is Phase.DEFERRED and isinstance(self.outcome, RateLimitedError)


class Race:
    def __init__(
        self,
        query: Query,
        members: Sequence[Member],
        *,
        board: HealthTracker,
        runner: Runner,
        deadline: Deadline,
        user_agent: str,
        patient: bool = False,
        listed: bool = False,
    ) -> None:
        """A `patient` race lets a rate-limited provider back off and try again even when others wait behind it.

        `listed` means that the user chose the members, and so wants each for any category.
        """
        self.query = query
        self.entries = [Entry(member) for member in members]
        #: The distinct on-topic pages so far.
        self.on_topic: set[str] = set()
        self._board, self._runner, self._deadline = board, runner, deadline
        self._user_agent, self._patient, self._listed = user_agent, patient, listed
        self._judge = Judge(query.text)
        self._seconds = deadline.remaining()
        self._flights: dict[Deadline, tuple[Entry, Permit]] = {}

    @property
    def now(self) -> float:
        return self._seconds - self._deadline.remaining()

    @property
    def out_of_time(self) -> bool:
        return self._deadline.expired

    def having(self, phase: Phase) -> list[Entry]:
        return [entry for entry in self.entries if entry.phase is phase]

    def start(self, entry: Entry) -> bool:
        """Ask the backend, unless it cannot take the query or its health or pace forbids it."""
        member, ignore = entry.member, ("rate_limit",) if entry.backing_off else ()
        entry.phase = Phase.DONE
        attempt = Attempt.prepare(member, self.query, self._user_agent)
        if isinstance(attempt, QueryRejectedError):
            entry.skipped = str(attempt)
            return False
        if isinstance(attempt, DaedraError):
            entry.outcome = attempt
            return False
        limit = time_limit(member, self._deadline.seconds)
        admission = self._board.admit(member, limit, retry=entry.tries > 0, ignore=ignore)
        if isinstance(admission, Refusal):
            entry.skipped, entry.skipped_for_health = admission.describe(member), True
            if admission.cause == "pace":
                self._defer(entry, admission.wait)
            return False
        entry.phase, entry.started, entry.tries = Phase.RUNNING, self.now, entry.tries + 1
        entry.skipped, entry.skipped_for_health = "", False
        deadline = Deadline(limit, self._deadline)
        self._flights[deadline] = entry, admission
        self._runner.start(attempt, deadline)
        return True

    def wait(self, until: float = math.inf) -> list[Entry]:
        """Wait until a backend finishes, at most until the time `until`. Returns those that finished."""
        limits = (flight.remaining() for flight in (self._deadline, *self._flights))
        outcomes = dict(self._runner.wait(max(0.0, min(until - self.now, *limits))))
        if self._deadline.cancelled:
            self._deadline.check()
        # A parser cannot be interrupted, but the search need not wait for it.
        overdue = [flight for flight in self._flights if flight.expired and flight not in outcomes]
        outcomes |= {flight: DeadlineError(f"timed out after {flight.seconds:g} s") for flight in overdue}
        return [self._settle(flight, outcome) for flight, outcome in outcomes.items() if flight in self._flights]

    def finish(self) -> None:
        """Cancel whatever still runs."""
        for flight in list(self._flights):
            self._settle(flight, CancelledError("not needed: others answered first"))

    def _settle(self, flight: Deadline, outcome: Outcome) -> Entry:
        flight.cancel()
        entry, permit = self._flights.pop(flight)
        took = self.now - entry.started
        entry.phase, entry.ended, entry.elapsed = Phase.DONE, self.now, entry.elapsed + took
        if not (isinstance(outcome, CancelledError) and entry.outcome):
            entry.outcome = outcome
        log.info("%s: %s after %.0f ms", entry.member.name, status_of(outcome), took * 1000)
        # Only a backend that had a fair share of the time is to blame for not answering in it.
        had_its_chance = took >= self.now / 2 and not self._deadline.cancelled
        if isinstance(outcome, DeadlineError) and self.out_of_time and (took < FAIR_SECONDS or not had_its_chance):
            outcome, had_its_chance = CancelledError(str(outcome)), False
        self._board.record(permit, health_outcome(outcome), late=isinstance(outcome, CancelledError) and had_its_chance)
        if isinstance(outcome, Answer):
            entry.hits = [self._judge(hit) for hit in outcome.hits if self.query.allows(hit.publisher_url or hit.url)]
            self.on_topic.update(canonical(judged.hit.url) for judged in entry.hits if judged.on_topic)
            # Providers match by meaning and cost money, so in their own field one shared word is enough.
            backend = entry.member.definition
            trusted = backend.provider and (self._listed or {"web", self.query.category} & set(backend.categories))
            entry.useful = not outcome.weak and any(hit.on_topic or (trusted and hit.coverage) for hit in entry.hits)
        else:
            self._plan_retry(entry, outcome)
        return entry

    def _plan_retry(self, entry: Entry, error: DaedraError) -> None:
        backend = entry.member.definition
        pause = backoff(entry.tries)
        is_last = not self.having(Phase.WAITING) and not self._flights
        if isinstance(error, RateLimitedError):
            if backend.provider and (self._patient or is_last) and entry.tries <= RATE_LIMIT_RETRIES:
                self._defer(entry, pause if error.retry_after is None else error.retry_after)
        elif error.transient and entry.tries <= (backend.final_retries if is_last else 1):
            self._defer(entry, pause)

    def _defer(self, entry: Entry, seconds: float) -> None:
        if fits(seconds, self._deadline):
            entry.phase, entry.due = Phase.DEFERRED, self.now + seconds
