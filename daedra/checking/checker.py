"""The health check: which backends to ask, and the verdict on their answers."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timezone

from ..errors import ConfigError
from ..runtime.arguments import whole_number
from ..runtime.deadline import Deadline
from ..searching.catalog import BackendCatalog, ConfiguredBackend
from ..services.caller import ServiceCaller
from ..settings import Settings
from .admission import not_asked_by_default
from .evidence import save_replies
from .local import local_checks
from .probes import Probe, probe_all
from .report import SAVING_CHECK, HealthReport, LocalCheck

_DEFAULT_MIN_HEALTHY = 2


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
        health = {}
        for backend in backends:
            if not metered and backend not in required and (skipped := not_asked_by_default(backend)):
                health[backend] = skipped
        asked = [backend for backend in backends if backend not in health]
        if backends and not asked:
            raise ConfigError(
                "every enabled backend is metered or has a small allowance; ask them with --metered or --require"
            )
        self.services.transport.load(deadline)
        checks = local_checks(self.settings, self.catalog, self.services, deadline)
        probes = self._probe(asked, deadline)
        if deadline.cancelled:
            deadline.check()
        health |= {probe.backend: probe.health for probe in probes}
        indexes = _web_indexes(_working(probes))
        verdict, summary = _verdict(probes, indexes, min_healthy, required, checks)
        if changed := [probe.backend.name for probe in probes if probe.health.layout_changed]:
            summary += f"; the layout of {', '.join(changed)} seems to have changed"
        saved: tuple[str, ...] = ()
        if save is not None:
            try:
                saved = save_replies(probes, save)
            except ConfigError as error:
                # The report is worth more than the files, so it is still returned.
                checks += (LocalCheck(SAVING_CHECK, "failed", str(error)),)
        return HealthReport(
            verdict=verdict,
            summary=summary,
            healthy_indexes=indexes,
            backends=tuple(health[backend] for backend in backends),
            checks=checks,
            timestamp=datetime.now(timezone.utc).isoformat(timespec="seconds"),
            saved=saved,
        )

    def _probe(self, backends: Sequence[ConfiguredBackend], deadline: Deadline) -> list[Probe]:
        transport, health, user_agent = self.services.transport, self.services.health, self.settings.user_agent
        probes = probe_all(backends, transport, health, user_agent, deadline, trust_recent_success=True)
        asked = [probe for probe in probes if probe.outcome is not None]
        if not asked or _working(asked):
            return probes
        # The network may be down or this address blocked, so an earlier success no longer shows that a backend works.
        again = probe_all(_working(probes), transport, health, user_agent, deadline, trust_recent_success=False)
        asked_again = {probe.backend: probe for probe in again if probe.outcome is not None}
        return [asked_again.get(probe.backend, probe) for probe in probes]


def _web_indexes(backends: Sequence[ConfiguredBackend]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(backend.index for backend in backends if "web" in backend.definition.categories))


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
    possible = len(_web_indexes([probe.backend for probe in probes]))
    wanted = f"{min_healthy} wanted"
    if possible < min_healthy:
        wanted += f", but only {possible} checked"
        # Someone who chose to rely on one engine should not be told every hour that a second is missing.
        if min_healthy == _DEFAULT_MIN_HEALTHY:
            min_healthy = possible
            wanted = f"of {possible} checked"
    tally = (
        f"{len(working)} of {len(probes)} backends answer, "
        f"on {len(indexes)} general web {'index' if len(indexes) == 1 else 'indexes'} ({wanted})"
    )
    if failing := [backend.name for backend in required if backend not in working]:
        return "failing", f"required but not answering: {', '.join(failing)}; {tally}"
    if not working:
        return "failing", "no backend answers" if probes else "no backend is enabled"
    if failed := [check.name for check in checks if check.status == "failed"]:
        return "degraded", f"the {' and '.join(failed)} check failed; {tally}"
    return "healthy" if len(indexes) >= min_healthy else "degraded", tally
