"""What is known about each backend from one search to the next: its pace, its breaker, and whether it answers."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..backends.base import Answer
from ..errors import CancelledError, ConfigError, CredentialError, QueryRejectedError, RateLimitedError
from ..models.deadline import Clock
from ..services.breaker import doubled
from ..services.state import BackendState, Result, StateStore
from .attempt import Outcome
from .lineup import Member, fingerprint

KEY_REST = 3600.0
LONGEST_REST = 86_400.0
#: How long an answer keeps a backend at the front, and lateness at the back.
MEMORY = 3600.0
LATE_TIMES_TO_LOSE_PLACE = 3
#: A backend's standing, in the order in which a search takes them.
PROVEN, UNTRIED, LATE = range(3)


class Refusal(NamedTuple):
    """Why a backend is not asked now: `pace`, `rate_limit`, `key` or `breaker`."""

    cause: str
    wait: float


@dataclass(frozen=True)
class Ticket:
    """Leave to send one request."""

    member: Member
    probe: bool = False
    #: A further try within one search, which counts for one failure in all.
    retry: bool = False
    #: It passed a rest, which its success therefore ends.
    during_rest: bool = False


class HealthBoard:
    """Thread-safe. The clock is the wall clock, since other processes share the store."""

    def __init__(self, store: StateStore, clock: Clock = time.time) -> None:
        self.store = store
        self._clock = clock

    def states(self, members: Sequence[Member]) -> dict[Member, BackendState]:
        stored = self.store.read([member.state_key for member in members])
        return {member: self._brought_up_to_date(state, member) for member, state in zip(members, stored, strict=True)}

    def admit(
        self, member: Member, seconds: float, *, retry: bool = False, ignore: Sequence[str] = ()
    ) -> Ticket | Refusal:
        """Take a token for a request of at most `seconds`, unless there is a cause not to that is not in `ignore`."""

        def take(state: BackendState) -> Ticket | Refusal:
            if refusal := refusal_of(state, member, ignore):
                return refusal
            state.bucket.take()
            return Ticket(member, state.breaker.pass_request(seconds), retry, during_rest=state.rest > 0)

        return self._edit(member, take)

    def record(self, ticket: Ticket, outcome: Outcome, *, late: bool = False) -> None:
        """`late` marks a request that was cancelled because others had answered."""
        self._edit(ticket.member, lambda state: _record(state, ticket, outcome, late))

    def _edit(self, member: Member, change: Callable[[BackendState], Result]) -> Result:
        return self.store.edit(member.state_key, lambda state: change(self._brought_up_to_date(state, member)))

    def _brought_up_to_date(self, state: BackendState, member: Member) -> BackendState:
        state.age(self._clock(), member.pace)
        if state.rest_cause == "key" and state.rest_key != fingerprint(member.key):
            state.rest = 0
        return state


def refusal_of(state: BackendState, member: Member, ignore: Sequence[str] = ()) -> Refusal | None:
    pace = state.bucket.wait(member.pace)
    waits = {state.rest_cause: state.rest, "breaker": state.breaker.wait, "pace": pace}
    causes = [cause for cause, wait in waits.items() if wait > 0 and cause not in ignore]
    return Refusal(causes[0], max(waits[cause] for cause in causes)) if causes else None


def describe(refusal: Refusal, member: Member) -> str:
    reason = {
        "pace": f"held to its pace of {member.pace}",
        "rate_limit": "resting after a rate limit",
        "key": f"resting because {member.backend.key_variable or 'its key'} was refused or has no credit",
        "breaker": "circuit breaker open after repeated failures",
    }[refusal.cause]
    wait = (
        f"{refusal.wait / 60:.0f} min"
        if refusal.wait > 180
        else f"{max(refusal.wait, 0.1):.1f}".removesuffix(".0") + " s"
    )
    return f"{reason}; can be asked again in {wait}"


def standing(state: BackendState) -> int:
    if state.late_times >= LATE_TIMES_TO_LOSE_PLACE:
        return LATE
    return PROVEN if state.answered else UNTRIED


def _record(state: BackendState, ticket: Ticket, outcome: Outcome, late: bool) -> None:
    if isinstance(outcome, Answer):
        _record_answer(state, ticket, outcome)
    elif not isinstance(outcome, RateLimitedError | ConfigError | QueryRejectedError | CancelledError):
        state.answered = 0
        if not ticket.retry or ticket.probe:
            state.breaker.fail(probe=ticket.probe)
    else:
        if ticket.probe:
            state.breaker.abandon_probe()
        _record_rest(state, ticket, outcome)
        if late:
            state.late_times, state.late_memory = state.late_times + 1, MEMORY


def _record_answer(state: BackendState, ticket: Ticket, answer: Answer) -> None:
    state.breaker.succeed()
    state.late_times, state.rest_step = 0, 0
    if answer.hits:
        state.answered = MEMORY
    if ticket.during_rest:
        state.rest = 0
    if answer.rest_seconds > state.rest:
        state.rest, state.rest_cause = min(answer.rest_seconds, LONGEST_REST), "rate_limit"


def _record_rest(state: BackendState, ticket: Ticket, error: Exception) -> None:
    if isinstance(error, CredentialError):
        state.rest, state.rest_cause, state.rest_key = KEY_REST, "key", fingerprint(ticket.member.key)
    elif isinstance(error, RateLimitedError):
        if error.retry_after is not None:
            state.rest = max(state.rest, min(error.retry_after, LONGEST_REST))
        elif not state.rest:  # Refusals of requests that were already under way are the same event.
            state.rest = state.rest_step = doubled(state.rest_step)
        state.rest_cause = "rate_limit"
