"""Asking each backend a question that it must be able to answer, and judging what it says."""

from __future__ import annotations

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field

from ..backends.base import Answer
from ..errors import (
    BadReplyError,
    BlockedError,
    CancelledError,
    CertificateError,
    ConfigError,
    DaedraError,
    DeadlineError,
    LayoutChangedError,
    NetworkError,
    RateLimitedError,
)
from ..models.query import Query
from ..net.messages import Reply
from ..net.transport import Transport
from ..runtime.deadline import Deadline
from ..searching.attempt import Attempt, Outcome, status_of
from ..searching.catalog import ConfiguredBackend
from ..searching.relevance import Judge
from ..searching.run import FAIR_SECONDS, time_limit
from ..services.health import HealthTracker, Success
from .admission import admit_probe
from .report import BackendHealth

_OVERRUN_SECONDS = 0.1
# The first type that fits wins.
_ADVICE: dict[type[DaedraError], str] = {
    ConfigError: "correct the setting that the message names",
    BlockedError: "it refuses this address; wait, use a proxy, or add it to DAEDRA_EXCLUDE",
    RateLimitedError: "wait, or slow it down with its DAEDRA_<NAME>_RATE",
    CertificateError: "if a proxy inspects TLS, point REQUESTS_CA_BUNDLE at its CA",
    NetworkError: "check DNS, the firewall and HTTPS_PROXY",
    DeadlineError: "check the firewall and HTTPS_PROXY; if only this backend is slow, add it to DAEDRA_EXCLUDE",
    LayoutChangedError: "upgrade daedra; if that does not help, run daedra check --save DIR and report the reply",
    BadReplyError: "the service may have changed; run daedra check --save DIR and report the reply",
    DaedraError: "the service has trouble; if it lasts, run daedra check --save DIR and report the reply",
}


@dataclass
class Probe:
    backend: ConfiguredBackend
    health: BackendHealth
    replies: list[Reply] = field(default_factory=list)
    #: None if no request was sent.
    outcome: Outcome | None = None


def probe_all(
    backends: Sequence[ConfiguredBackend],
    transport: Transport,
    health: HealthTracker,
    user_agent: str,
    deadline: Deadline,
    *,
    trust_recent_success: bool,
) -> list[Probe]:
    """Ask all the backends at once, ignoring the cache and the breaker but keeping to their paces and quotas."""
    probes = [
        Probe(backend, _judged(backend, DeadlineError("the check ran out of time"), deadline.seconds))
        for backend in backends
    ]
    probing = Deadline(deadline.seconds, deadline)
    pool = ThreadPoolExecutor(len(probes) or 1, thread_name_prefix="daedra-check")
    try:
        futures = [
            pool.submit(_ask, probe, transport, health, user_agent, probing, trust_recent_success) for probe in probes
        ]
        for future in wait(futures, deadline.remaining() + _OVERRUN_SECONDS).done:
            future.result()
        health.store.flush(deadline)
        return [Probe(probe.backend, probe.health, list(probe.replies), probe.outcome) for probe in probes]
    finally:
        probing.cancel()
        pool.shutdown(wait=False)


def _ask(
    probe: Probe,
    transport: Transport,
    health: HealthTracker,
    user_agent: str,
    deadline: Deadline,
    trust_recent_success: bool,
) -> None:
    backend, limit = probe.backend, time_limit(probe.backend, deadline.seconds)
    attempt = Attempt.prepare(backend, Query(backend.definition.probe), user_agent)
    if isinstance(attempt, DaedraError):
        probe.health = _judged(backend, attempt, 0)
        return
    try:
        permit = admit_probe(backend, health, limit, deadline, trust_recent_success=trust_recent_success)
    except DeadlineError as error:
        probe.health = _judged(backend, error, deadline.seconds)
        return
    if isinstance(permit, BackendHealth):
        probe.health = permit
        return
    started = time.monotonic()
    outcome = attempt.run(transport, Deadline(limit, deadline), probe.replies.append)
    took = time.monotonic() - started
    judged = _judged(backend, outcome, took)
    if isinstance(outcome, Answer):
        # Unrelated results must not count as the recent success that lets the next check do without a request.
        health.record(permit, Success(has_results=judged.status == "ok", cooldown_seconds=outcome.rest_seconds))
    elif isinstance(outcome, DeadlineError) and took < FAIR_SECONDS:
        health.record(permit, CancelledError(str(outcome)))
    else:
        health.record(permit, outcome)
    probe.health = judged
    probe.outcome = outcome


def _judged(backend: ConfiguredBackend, outcome: Outcome, seconds: float) -> BackendHealth:
    name, question, elapsed_ms = backend.name, backend.definition.probe, round(seconds * 1000)
    if isinstance(outcome, Answer):
        judge = Judge(question)
        if any(judge(hit).on_topic for hit in outcome.hits):
            return BackendHealth(name, "ok", len(outcome.hits), elapsed_ms, outcome.note)
        status, found = ("error", "only unrelated results") if outcome.hits else ("empty", "nothing")
        detail = f'reachable, but found {found} for "{question}"'
        return BackendHealth(name, status, len(outcome.hits), elapsed_ms, detail, _ADVICE[BadReplyError])
    advice = next(text for kind, text in _ADVICE.items() if isinstance(outcome, kind))
    if backend.definition.often_blocks and isinstance(outcome, BlockedError | RateLimitedError):
        advice = "nothing: it refuses most servers, and searches go on without it"
    layout_changed = isinstance(outcome, LayoutChangedError)
    return BackendHealth(name, status_of(outcome), 0, elapsed_ms, str(outcome), advice, layout_changed)
