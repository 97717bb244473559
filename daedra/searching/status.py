"""The backends and their state, as `daedra info` shows them."""

from __future__ import annotations

from datetime import datetime, timezone
from typing import Any

from ..services.health import HealthTracker, refusal_of
from ..services.state import ServiceState
from ..text.urls import without_credentials
from .catalog import BackendCatalog, ConfiguredBackend

_STATE_OF_CAUSE = {
    "pace": "paced",
    "rate_limit": "resting",
    "key": "resting",
    "breaker": "open",
    "quota": "over quota",
    "reserve": "over quota",
}


def backend_statuses(catalog: BackendCatalog, health: HealthTracker) -> list[dict[str, Any]]:
    """The enabled backends in their order, then the others."""
    backends = list(dict.fromkeys([*catalog.enabled, *catalog.by_name.values()]))
    return [_status(backend, state, catalog.why_off(backend)) for backend, state in health.states(backends).items()]


def _status(backend: ConfiguredBackend, state: ServiceState, why_off: str | None) -> dict[str, Any]:
    definition = backend.definition
    refusal = refusal_of(state, backend)
    return {
        "name": backend.name,
        "enabled": why_off is None,
        "state": "off" if why_off else _STATE_OF_CAUSE[refusal.cause] if refusal else "ready",
        "detail": why_off or (refusal.describe(backend) if refusal else ""),
        "categories": list(definition.categories),
        "index": backend.index,
        "metered": backend.metered,
        "pace": str(backend.pace),
        "quota": _quota(backend, state),
        "ttl": backend.ttl,
        "url": backend.url and without_credentials(backend.url),
        "key_variable": definition.key_variable,
        "has_key": backend.key is not None,
        "tokens": round(backend.pace.requests - state.bucket.spent, 1),
        "failures": state.breaker.failures,
        "answered_lately": state.answered > 0,
    }


def _quota(backend: ConfiguredBackend, state: ServiceState) -> dict[str, Any] | None:
    if backend.quota is None:
        return None
    _, end = backend.quota.period_at(state.updated)
    return {
        "requests": backend.quota.requests,
        "period": backend.quota.period,
        "left": state.usage.left(backend.quota),
        "renews": datetime.fromtimestamp(end, timezone.utc).isoformat(timespec="seconds"),
    }
