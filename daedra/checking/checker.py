"""The health check: which backends to ask, and the verdict on their answers."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timezone

from ..errors import ConfigError
from ..models.arguments import whole_number
from ..models.deadline import Deadline
from ..searching.catalog import BackendCatalog, ConfiguredBackend
from ..services.caller import ServiceCaller
from ..settings import Settings
from .evidence import save_replies
from .local import local_checks
from .probes import Probe, probe_all
from .report import BackendHealth, HealthReport, LocalCheck


@dataclass(frozen=True)
class Checker:
    settings: Settings
    catalog: BackendCatalog
    services: ServiceCaller

    def check(
        self,
        deadline: Deadline,
        *,
        min_healthy: int,
        require: Sequence[str],
        metered: bool,
        save: str | os.PathLike[str] | None,
    ) -> HealthReport:
        whole_number("min_healthy", min_healthy, 0, len(self.catalog.by_name))
        required = self.catalog.named("require", require)
        backends = list(dict.fromkeys([*self.catalog.enabled, *required]))
        asked = [backend for backend in backends if metered or not backend.definition.metered or backend in required]
        if backends and not asked:
            raise ConfigError("every enabled backend is metered; ask them with --metered or --require")
        self.services.transport.load()
        checks = local_checks(self.settings, self.catalog, self.services, deadline)
        probes = probe_all(asked, self.services.transport, self.services.health, self.settings.user_agent, deadline)
        if deadline.cancelled:
            deadline.check()
        health = {probe.backend: probe.health for probe in probes}
        indexes = tuple(
            dict.fromkeys(backend.index for backend in _working(probes) if "web" in backend.definition.categories)
        )
        verdict, summary = _verdict(probes, indexes, min_healthy, required, checks)
        return HealthReport(
            verdict=verdict,
            summary=summary,
            healthy_indexes=indexes,
            backends=tuple(health.get(backend) or _not_asked(backend) for backend in backends),
            checks=checks,
            timestamp=datetime.now(timezone.utc).isoformat(timespec="seconds"),
            saved=() if save is None else save_replies(probes, save),
        )


def _not_asked(backend: ConfiguredBackend) -> BackendHealth:
    return BackendHealth(backend.name, "skipped", detail="metered", advice="ask it with --metered or --require")


def _working(probes: Sequence[Probe]) -> list[ConfiguredBackend]:
    return [probe.backend for probe in probes if probe.health.status == "ok"]


def _verdict(
    probes: Sequence[Probe],
    indexes: Sequence[str],
    min_healthy: int,
    required: Sequence[ConfiguredBackend],
    checks: Sequence[LocalCheck],
) -> tuple[str, str]:
    working = _working(probes)
    tally = (
        f"{len(working)} of {len(probes)} backends answer, "
        f"on {len(indexes)} general web {'index' if len(indexes) == 1 else 'indexes'} ({min_healthy} wanted)"
    )
    if failing := [backend.name for backend in required if backend not in working]:
        return "failing", f"required but not answering: {', '.join(failing)}; {tally}"
    if not working:
        return "failing", "no backend answers" if probes else "no backend is enabled"
    if failed := [check.name for check in checks if check.status == "failed"]:
        return "degraded", f"the {' and '.join(failed)} check failed; {tally}"
    return "healthy" if len(indexes) >= min_healthy else "degraded", tally
