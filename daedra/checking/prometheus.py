"""Prometheus's text format, and the counters behind /metrics."""

from __future__ import annotations

import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from ..errors import BackendReport

Sample = tuple[Mapping[str, str], float]


def metric(name: str, kind: str, description: str, samples: Iterable[Sample]) -> str:
    """Label values are backend names and statuses, which need no escaping."""
    lines = [f"# HELP daedra_{name} {description}", f"# TYPE daedra_{name} {kind}"]
    for labels, value in samples:
        pairs = ",".join(f'{label}="{text}"' for label, text in labels.items())
        lines.append(f"daedra_{name}{f'{{{pairs}}}' if pairs else ''} {value:.15g}")
    return "\n".join(lines) + "\n"


class Counters:
    """What each backend did since the client was made. Thread-safe."""

    def __init__(self, backends: Iterable[str]) -> None:
        self._lock = threading.Lock()
        # A series that starts at 0 lets rate() see its first increase.
        self._outcomes = Counter({(name, "ok"): 0 for name in backends})
        self._seconds: defaultdict[str, float] = defaultdict(float)
        self._results: Counter[str] = Counter()

    def add(self, report: BackendReport) -> None:
        with self._lock:
            self._outcomes[report.name, report.status] += 1
            self._seconds[report.name] += report.elapsed_ms / 1000
            self._results[report.name] += report.results

    def text(self) -> str:
        with self._lock:
            outcomes = [({"backend": name, "status": status}, n) for (name, status), n in self._outcomes.items()]
            seconds = [({"backend": name}, total) for name, total in self._seconds.items()]
            results = [({"backend": name}, total) for name, total in self._results.items()]
        return (
            metric("backend_searches_total", "counter", "Searches that turned to the backend, by outcome.", outcomes)
            + metric("backend_seconds_total", "counter", "Time spent waiting for the backend.", seconds)
            + metric("backend_results_total", "counter", "Results that the backend returned.", results)
        )
