"""The backends and their state, as `daedra info` shows them."""

from __future__ import annotations

from typing import Any

from ..models.urls import without_credentials
from ..services.health import HealthTracker, refusal_of
from ..services.state import ServiceState
from .lineup import Lineup, Member

_STATE_OF_CAUSE = {"pace": "paced", "rate_limit": "resting", "key": "resting", "breaker": "open"}


def backend_statuses(lineup: Lineup, board: HealthTracker) -> list[dict[str, Any]]:
    """The enabled backends in their order, then the others."""
    members = list(dict.fromkeys([*lineup.enabled, *lineup.members.values()]))
    return [_status(member, state, lineup.why_off(member)) for member, state in board.states(members).items()]


def _status(member: Member, state: ServiceState, why_off: str | None) -> dict[str, Any]:
    backend, refusal = member.definition, refusal_of(state, member)
    return {
        "name": member.name,
        "enabled": why_off is None,
        "state": "off" if why_off else _STATE_OF_CAUSE[refusal.cause] if refusal else "ready",
        "detail": why_off or (refusal.describe(member) if refusal else ""),
        "categories": list(backend.categories),
        "index": member.index,
        "metered": backend.metered,
        "pace": str(member.pace),
        "ttl": member.ttl,
        "url": member.url and without_credentials(member.url),
        "key_variable": backend.key_variable,
        "has_key": member.key is not None,
        "tokens": round(member.pace.requests - state.bucket.spent, 1),
        "failures": state.breaker.failures,
        "answered_lately": state.answered > 0,
    }
