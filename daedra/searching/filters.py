"""Safe search and the time range are applied, or the backend is not asked.

Domain filters need no such rule, because every result's address can be checked.
"""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime

from ..backends.base import Hit
from ..backends.common.query_text import range_start
from ..models.query import Query
from .catalog import ConfiguredBackend, Selection


def ruled_out(query: Query, selection: Selection) -> dict[str, str]:
    """The names of the backends that must not be asked, each with the filter that it cannot apply."""
    unmet = {backend.name: _unmet_filters(backend, query, selection) for backend in selection.backends}
    return {name: " or ".join(filters) for name, filters in unmet.items() if filters}


def _unmet_filters(backend: ConfiguredBackend, query: Query, selection: Selection) -> list[str]:
    ignored = backend.definition.ignored_filters(query)
    is_too_explicit = backend.definition.needs_safe_search_off and query.safe_search != "off" and not selection.listed
    unmet = {
        f"{query.safe_search} safe_search": "safe_search" in ignored or is_too_explicit,
        "time_range": "time_range" in ignored,
    }
    return [name for name, is_unmet in unmet.items() if is_unmet]


def within_range(hits: Sequence[Hit], time_range: str, now: datetime) -> list[Hit]:
    """The hits that are known to lie in the range. A bare year or month counts as its first day."""
    start = f"{range_start(time_range, now):%Y-%m-%d}"
    return [hit for hit in hits if hit.published and f"{hit.published}-01-01"[: len(start)] >= start]
