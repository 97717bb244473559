"""Whether a health check sends a backend a request, and what it reports when it does not."""

from __future__ import annotations

from ..net.backoff import fits
from ..runtime.deadline import Deadline
from ..searching.catalog import ConfiguredBackend
from ..services.health import QUOTA_CAUSES, HealthTracker, Permit, Refusal, refusal_of
from ..services.usage import check_interval
from .report import BackendHealth


def not_asked_by_default(backend: ConfiguredBackend) -> BackendHealth | None:
    """The report on a backend whose requests are too costly or scarce for a routine check; None for any other."""
    if not backend.asked_singly:
        return None
    reason = "metered" if backend.metered else "small allowance"
    return BackendHealth(backend.name, "skipped", detail=reason, advice="ask it with --metered or --require")


def admit_probe(
    backend: ConfiguredBackend,
    health: HealthTracker,
    seconds: float,
    deadline: Deadline,
    *,
    trust_recent_success: bool = True,
) -> Permit | BackendHealth:
    """A permit for a request of at most `seconds`, or the report that stands in for the request."""
    # A check passes the breaker and tries a refused key again, but respects a cooldown that the service asked for.
    ignore = ("breaker", "key")
    state = health.states([backend], deadline)[backend]
    since_success = state.updated - state.last_success
    is_recent = state.last_success > 0 and since_success < check_interval(backend.quota, state.updated)
    if is_recent and trust_recent_success:
        detail = f"answered {since_success / 60:.0f} min ago; not asked, to save its quota of {backend.quota}"
        if refusal := refusal_of(state, backend, ignore=(*ignore, "pace")):
            detail += f"; now {refusal.describe(backend)}"
        return BackendHealth(backend.name, "ok", detail=detail)
    while True:
        admission = health.admit(backend, seconds, ignore=ignore, is_check=True, deadline=deadline)
        if isinstance(admission, Permit):
            return admission
        if admission.cause != "pace" or not fits(admission.wait + 1, deadline):
            return _refused(backend, admission, answered_lately=state.answered > 0)
        deadline.sleep(admission.wait)


def _refused(backend: ConfiguredBackend, refusal: Refusal, *, answered_lately: bool) -> BackendHealth:
    why = refusal.describe(backend)
    is_our_own_limit = refusal.cause in ("pace", *QUOTA_CAUSES)
    if is_our_own_limit and answered_lately:
        return BackendHealth(backend.name, "ok", detail=f"answered within the last hour, and is now {why}")
    status = "skipped" if is_our_own_limit else "rate_limited"
    return BackendHealth(backend.name, status, detail=why, advice="check again later")
