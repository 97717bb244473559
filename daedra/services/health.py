"""Whether a service may be called now, judged from its pace and from how earlier calls ended.

Four things can hold a request back: the token bucket (the pace), the quota, a cooldown after a rate limit or a refused
key, and the circuit breaker after repeated failures.
"""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timezone
from typing import NamedTuple, TypeVar

from ..errors import CancelledError, ConfigError, CredentialError, DaedraError, QueryRejectedError, RateLimitedError
from ..runtime.deadline import Clock, Deadline
from .breaker import doubled
from .service import ConfiguredService, fingerprint
from .state import ServiceState, StateStore

BAD_KEY_COOLDOWN = 3600.0
LONGEST_COOLDOWN = 86_400.0
#: How long it is remembered that a service gave results, or that it was late.
HISTORY_SECONDS = 3600.0

#: The quota is used up; its remainder is kept for later in the period; health checks have had their share of it.
QUOTA_CAUSES = ("quota", "reserve", "check_share")

AnyService = TypeVar("AnyService", bound=ConfiguredService)


class Refusal(NamedTuple):
    """Why a service may not be called now."""

    #: `pace`, `rate_limit`, `key`, `breaker`, or one of QUOTA_CAUSES.
    cause: str
    #: Seconds until it may be called.
    wait: float
    #: For a quota: the Unix time at which the wait ends.
    until: float = 0

    def describe(self, service: ConfiguredService) -> str:
        reason = {
            "pace": f"held to its pace of {service.pace}",
            "rate_limit": "resting after a rate limit",
            "key": f"resting because {service.definition.key_variable or 'its key'} was refused or has no credit",
            "breaker": "circuit breaker open after repeated failures",
            "quota": f"out of its quota of {service.quota}",
            "reserve": f"keeping the rest of its quota of {service.quota} for later",
            "check_share": f"keeping nine tenths of its quota of {service.quota} for searches",
        }[self.cause]
        if self.cause in QUOTA_CAUSES:
            next_minute = datetime.fromtimestamp(math.ceil(self.until / 60) * 60, timezone.utc)
            return f"{reason}; can be asked again at {next_minute:%Y-%m-%d %H:%M} UTC"
        if self.wait > 180:
            return f"{reason}; can be asked again in {self.wait / 60:.0f} min"
        return f"{reason}; can be asked again in {round(max(self.wait, 0.1), 1):g} s"


@dataclass(frozen=True)
class Permit:
    """Permission to send one request."""

    service: ConfiguredService
    #: The one request that an open breaker lets through, to see whether the service has recovered.
    probe: bool = False
    #: A repeat of a request that failed. Its failure is not counted a second time.
    retry: bool = False
    #: Sent during a cooldown; success clears the cooldown.
    during_cooldown: bool = False


@dataclass(frozen=True)
class Success:
    """A request that the service answered."""

    #: It gave search results, so searches prefer it for a while.
    has_results: bool = False
    #: The service asked not to be called again for this long.
    cooldown_seconds: float = 0


class HealthTracker:
    """Thread-safe. It uses the wall clock, since other processes share the store."""

    def __init__(self, store: StateStore, clock: Clock = time.time) -> None:
        self.store = store
        self._clock = clock

    def states(
        self, services: Sequence[AnyService], deadline: Deadline | None = None
    ) -> dict[AnyService, ServiceState]:
        stored = self.store.read([service.state_key for service in services], deadline)
        return {service: self._current(state, service) for service, state in zip(services, stored, strict=True)}

    def known_refusal(self, service: ConfiguredService, ignore: Sequence[str] = ()) -> Refusal | None:
        """What `admit` would refuse, as far as is known without waiting for the store. For use just after `states`."""
        state = self.store.last_seen(service.state_key)
        if state.updated > self._clock():
            return None  # The clock has jumped back, and `admit` must store that for the pauses to run on.
        return refusal_of(self._current(state, service), service, ignore)

    def admit(
        self,
        service: ConfiguredService,
        seconds: float,
        *,
        retry: bool = False,
        ignore: Sequence[str] = (),
        is_check: bool = False,
        deadline: Deadline | None = None,
    ) -> Permit | Refusal:
        """Ask to send a request that takes at most `seconds`. `ignore` lists causes of refusal to disregard.

        A permit counts against the quota at once, since a request that is cancelled may still have arrived.
        `deadline` limits the wait for the store.
        """

        def take_token(state: ServiceState) -> Permit | Refusal:
            if refusal := refusal_of(self._current(state, service), service, ignore, is_check=is_check):
                return refusal
            state.bucket.take()
            if service.quota:
                state.usage.count(1, checks=int(is_check))
            is_probe = state.breaker.pass_request(seconds)
            return Permit(service, probe=is_probe, retry=retry, during_cooldown=state.cooldown > 0)

        if service.pace_owner and (refusal := self._take_shared_token(service.pace_owner, deadline)):
            return refusal
        return self.store.edit(service.state_key, take_token, deadline)

    def _take_shared_token(self, owner: ConfiguredService, deadline: Deadline | None) -> Refusal | None:
        def take_token(state: ServiceState) -> Refusal | None:
            # The owner's failures say nothing about the service that shares its pace.
            refusal = refusal_of(self._current(state, owner), owner, ignore=("breaker", "key", *QUOTA_CAUSES))
            if refusal is None:
                state.bucket.take()
            return refusal

        return self.store.edit(owner.state_key, take_token, deadline)

    def record(self, permit: Permit, outcome: Success | DaedraError, *, late: bool = False) -> None:
        """Note how a request ended, without waiting for the store.

        `late` marks one that was cancelled because other services had answered.
        """
        service = permit.service
        self.store.edit_later(
            service.state_key, lambda state: _record(self._current(state, service), permit, outcome, late)
        )

    def _current(self, state: ServiceState, service: ConfiguredService) -> ServiceState:
        state.age(self._clock(), service.pace, service.quota)
        if state.cooldown_cause == "key" and state.refused_key != fingerprint(service.key):
            state.cooldown = 0  # The key has been replaced since it was refused.
        return state


def refusal_of(
    state: ServiceState, service: ConfiguredService, ignore: Sequence[str] = (), *, is_check: bool = False
) -> Refusal | None:
    now = state.updated
    waits = {}
    if service.quota:
        waits["reserve" if state.usage.left(service.quota) else "quota"] = state.usage.wait(service.quota, now)
        if is_check:
            waits["check_share"] = state.usage.check_wait(service.quota, now)
    waits |= {
        state.cooldown_cause: state.cooldown,
        "breaker": state.breaker.wait,
        "pace": state.bucket.wait(service.pace),
    }
    causes = [cause for cause, wait in waits.items() if wait > 0 and cause not in ignore]
    if not causes:
        return None
    wait = max(waits[cause] for cause in causes)
    return Refusal(causes[0], wait, until=now + wait if causes[0] in QUOTA_CAUSES else 0)


def _record(state: ServiceState, permit: Permit, outcome: Success | DaedraError, late: bool) -> None:
    if isinstance(outcome, Success):
        _record_success(state, permit, outcome)
    elif isinstance(outcome, RateLimitedError | ConfigError | QueryRejectedError | CancelledError):
        # None of these shows that the service is broken, so the breaker does not count them.
        if permit.probe:
            state.breaker.abandon_probe()
        _start_cooldown(state, permit.service, outcome)
        if isinstance(outcome, RateLimitedError | ConfigError):
            state.last_success = 0
        if late:
            state.late_times += 1
            state.late_memory = HISTORY_SECONDS
    else:
        state.answered = state.last_success = 0
        if not permit.retry or permit.probe:
            state.breaker.fail(probe=permit.probe)


def _record_success(state: ServiceState, permit: Permit, success: Success) -> None:
    state.breaker.succeed()
    state.late_times = 0
    state.last_backoff = 0
    if success.has_results:
        state.answered = HISTORY_SECONDS
        state.last_success = state.updated
    if permit.during_cooldown:
        state.cooldown = 0
    if success.cooldown_seconds > state.cooldown:
        state.cooldown = min(success.cooldown_seconds, LONGEST_COOLDOWN)
        state.cooldown_cause = "rate_limit"


def _start_cooldown(state: ServiceState, service: ConfiguredService, error: DaedraError) -> None:
    if isinstance(error, CredentialError):
        state.cooldown = BAD_KEY_COOLDOWN
        state.cooldown_cause = "key"
        state.refused_key = fingerprint(service.key)
    elif isinstance(error, RateLimitedError):
        if error.retry_after is not None:
            state.cooldown = max(state.cooldown, min(error.retry_after, LONGEST_COOLDOWN))
        elif not state.cooldown:  # Requests that were already under way do not lengthen the cooldown.
            state.last_backoff = doubled(state.last_backoff)
            state.cooldown = state.last_backoff
        state.cooldown_cause = "rate_limit"
