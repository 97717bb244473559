"""Calling a service by its name: at its configured address, with its key, and within its limits."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeVar

from ..errors import CancelledError, ConfigError, NetworkError, RateLimitedError
from ..net.backoff import fits
from ..net.messages import Reply, Request
from ..net.transport import Transport
from ..runtime.arguments import shown
from ..runtime.deadline import Deadline
from ..settings import Settings, backend_variable
from ..text.urls import host_matches, host_of
from .health import HealthTracker, Permit, Refusal, Success
from .service import PROVIDER_HEADER, ConfiguredService, Service

MAX_REPLY_BYTES = 5_000_000

Parsed = TypeVar("Parsed")

log = logging.getLogger(__name__)


class ServiceCaller:
    """All the services of one client. Thread-safe.

    A search cannot wait for one service, so it takes the steps of `call` separately: it gets a permit from `health`,
    sends with `send`, and records the outcome. Both ways count against the same pace, quota, cooldown and breaker.
    """

    def __init__(
        self, settings: Settings, definitions: Iterable[Service], transport: Transport, health: HealthTracker
    ) -> None:
        self.transport = transport
        self.health = health
        self._settings = settings
        self._services = {
            definition.name: ConfiguredService.from_settings(definition, settings) for definition in definitions
        }
        self._services = {name: self._with_shared_key(service) for name, service in self._services.items()}
        self.names_with_key = frozenset(name for name, service in self._services.items() if service.key)
        #: One message for each setting that names no known service.
        self.warnings = [
            f"{backend_variable(name, suffix)} is ignored: unknown backend {shown(name)}; "
            f"valid names: {', '.join(self._services)}"
            for suffix, values in (
                ("URL", settings.urls),
                ("RATE", settings.rates),
                ("QUOTA", settings.quotas),
                ("TTL", settings.ttls),
            )
            for name in values
            if name not in self._services
        ]
        for warning in self.warnings:
            log.warning(warning)

    def configured(self, name: str) -> ConfiguredService | None:
        """The service, or None if it lacks its key or address, or DAEDRA_EXCLUDE lists it."""
        service = self._services[name]
        if name in self._settings.exclude or service.missing_setting(named=name in self._settings.backends):
            return None
        return service

    def call(
        self,
        name: str,
        build_request: Callable[[str | None], Request],
        parse: Callable[[Reply], Parsed],
        deadline: Deadline,
        *,
        max_bytes: int = MAX_REPLY_BYTES,
        cooldown: Callable[[Parsed], float] = lambda parsed: 0,
    ) -> Parsed:
        """Send one request and return its parsed reply. Raises only DaedraError, with the key masked.

        `build_request` gets the service's key, and names the service's real address. `parse` gets a reply of any
        status. The call waits for the pace while the deadline allows; out of quota, during a cooldown or while the
        breaker is open, it raises RateLimitedError and sends nothing. `cooldown` gives the seconds for which a
        successful reply asks not to be called again.
        """
        service = self._services.get(name)
        if service is None:
            raise ConfigError(f"there is no service named {shown(name)}")
        if missing := service.missing_setting(named=name in self._settings.backends):
            raise ConfigError(f"{name} is not configured ({missing})")
        service.check_key()
        permit = self._wait_for_permit(self._services[service.definition.limits_from or name], deadline)
        try:
            parsed = parse(send(service, build_request(service.key), self.transport, deadline, max_bytes))
        except Exception as raised:
            error = service.safe_error(raised)
            # Any other failure may concern only the page that was asked for, and must not open the breaker.
            concerns_service = isinstance(error, RateLimitedError | ConfigError | NetworkError)
            self.health.record(permit, error if concerns_service else CancelledError(str(error)))
            raise error from None
        else:
            self.health.record(permit, Success(cooldown_seconds=cooldown(parsed)))
            return parsed
        finally:
            self.health.store.flush(deadline)

    def _with_shared_key(self, service: ConfiguredService) -> ConfiguredService:
        owner = self._services.get(service.definition.key_from or "")
        if owner is None:
            return service
        # A key that was issued for another address must not go to the public service.
        is_for_elsewhere = owner.url is not None and service.url is None
        return replace(service, key=None if is_for_elsewhere else owner.key)

    def _wait_for_permit(self, service: ConfiguredService, deadline: Deadline) -> Permit:
        while True:
            admission = self.health.admit(service, deadline.remaining(), deadline=deadline)
            if not isinstance(admission, Refusal):
                return admission
            if admission.cause != "pace" or not fits(admission.wait, deadline):
                raise RateLimitedError(f"it is {admission.describe(service)}", admission.wait)
            deadline.sleep(admission.wait)


def send(
    service: ConfiguredService,
    request: Request,
    transport: Transport,
    deadline: Deadline,
    max_bytes: int = MAX_REPLY_BYTES,
) -> Reply:
    """Send to the service's configured address, following only redirects that stay with the service."""
    outgoing = replace(request, url=service.configured_url(request.url))
    if service.url and service.definition.url_variable:
        outgoing = replace(outgoing, headers={**outgoing.headers, PROVIDER_HEADER: service.state_key})
    other_domains = () if service.url else service.definition.redirect_domains

    def stays_with_service(target: str) -> bool:
        host = host_of(target)
        return host == host_of(outgoing.url) or any(host_matches(host, domain) for domain in other_domains)

    reply = transport.send(outgoing, deadline, max_bytes=max_bytes, follow=stays_with_service)
    return replace(reply, request=request)
