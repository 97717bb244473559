"""The outcome of a health check."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

from .prometheus import Sample, metric

#: In the order of the exit statuses of monitoring plugins.
VERDICTS = ("healthy", "degraded", "failing")

#: The name of the check that reports a folder for `save` that cannot be written.
SAVING_CHECK = "saving"


@dataclass(frozen=True)
class BackendHealth:
    name: str
    #: As in a search's report. Only `ok` means that it answered the test question with results about it.
    status: str
    results: int = 0
    elapsed_ms: int = 0
    detail: str = ""
    #: What to do about a failure.
    advice: str = ""
    #: Its page seems to hold results that daedra can no longer read.
    layout_changed: bool = False


@dataclass(frozen=True)
class LocalCheck:
    """A check that needs no network. `status` is `ok`, `warning` (the verdict stands) or `failed`."""

    name: str
    status: str
    detail: str = ""


@dataclass(frozen=True)
class HealthReport:
    #: `healthy`, `degraded` or `failing`.
    verdict: str
    summary: str
    #: The general web indexes that answered.
    healthy_indexes: tuple[str, ...]
    backends: tuple[BackendHealth, ...]
    checks: tuple[LocalCheck, ...]
    timestamp: str
    #: The files that `save` wrote.
    saved: tuple[str, ...] = ()

    @property
    def exit_status(self) -> int:
        return VERDICTS.index(self.verdict)

    def to_dict(self) -> dict[str, Any]:
        fields = {name: list(value) if isinstance(value, tuple) else value for name, value in asdict(self).items()}
        return {"type": "health_report", "exit_status": self.exit_status, **fields}

    def to_prometheus(self) -> str:
        asked = [({"backend": backend.name}, backend) for backend in self.backends if backend.status != "skipped"]
        gauges: dict[str, tuple[str, list[Sample]]] = {
            "check_status": ("0 healthy, 1 degraded, 2 failing.", [({}, self.exit_status)]),
            "check_timestamp_seconds": ("When it ran.", [({}, datetime.fromisoformat(self.timestamp).timestamp())]),
            "check_healthy_indexes": ("General web indexes that answered.", [({}, len(self.healthy_indexes))]),
            "backend_up": ("Whether it answered.", [(labels, backend.status == "ok") for labels, backend in asked]),
            "backend_latency_seconds": (
                "How long it took.",
                [(labels, backend.elapsed_ms / 1000) for labels, backend in asked],
            ),
        }
        return "".join(metric(name, "gauge", text, samples) for name, (text, samples) in gauges.items())
