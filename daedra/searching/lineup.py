"""The backends as the settings configure them, and the choice among them for one search."""

from __future__ import annotations

import hashlib
import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import urlsplit

from ..backends.base import Backend
from ..errors import ConfigError, DaedraError, InvalidInputError
from ..models.arguments import listed, shown
from ..models.pace import Pace
from ..settings import Settings, backend_name, backend_variable, endpoint

log = logging.getLogger(__name__)


def fingerprint(secret: str | None) -> str:
    """Enough of a hash to notice a change, and too little to confirm a guess."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()[:8] if secret else ""


@dataclass(frozen=True, eq=False)
class Member:
    """A backend with its address, key, pace and time in the cache."""

    backend: Backend
    pace: Pace
    ttl: float
    url: str | None = field(default=None, repr=False)
    key: str | None = field(default=None, repr=False)

    @property
    def name(self) -> str:
        return self.backend.name

    @property
    def index(self) -> str:
        return self.backend.index or self.name

    @cached_property
    def state_key(self) -> str:
        """Health belongs to a backend at an address. The address may hold a password, so it is hashed."""
        return f"{self.name}@{fingerprint(self.url) or 'default'}"

    def route(self, url: str) -> str:
        """The address with the configured scheme, host and path prefix in place of the service's own."""
        return self.url + urlsplit(url)._replace(scheme="", netloc="").geturl() if self.url else url


@dataclass(frozen=True)
class Choice:
    """The backends of one search, in order."""

    members: tuple[Member, ...]
    #: The call named them, so each is asked whatever its category.
    named: bool = False
    #: The call or the settings listed them, so the order is the user's.
    listed: bool = False


class Lineup:
    """Raises ConfigError if the settings name a backend that does not exist."""

    def __init__(self, settings: Settings, registry: Sequence[Backend], extra: Iterable[Backend] = ()) -> None:
        self._settings = settings
        backends = list(registry)
        for backend in extra:
            _check_backend(backend, backends)
            backends.append(backend)
        self.members = {backend.name: _configure(backend, settings) for backend in backends}
        self._named("DAEDRA_BACKENDS", settings.backends, ConfigError)
        self._named("DAEDRA_EXCLUDE", settings.exclude, ConfigError)
        ordered = [self.members[name] for name in settings.backends or self.members]
        self.enabled = tuple(member for member in ordered if not self.why_off(member))
        self.warnings = [
            f"{backend_variable(name, suffix)} is ignored: {self._unknown(name)}"
            for suffix, values in (("URL", settings.urls), ("RATE", settings.rates), ("TTL", settings.ttls))
            for name in values
            if name not in self.members
        ]
        for warning in self.warnings:
            log.warning(warning)

    def choose(self, backends: object = (), exclude: object = ()) -> Choice:
        """The call's `backends` replace both lists of the settings; its `exclude` adds to theirs."""
        named = self.named("backends", backends)
        excluded = self._named("exclude", listed("exclude", exclude), InvalidInputError)
        members = tuple(member for member in named or self.enabled if member not in excluded)
        if not members and excluded:
            raise InvalidInputError("every backend is excluded; leave at least one")
        if not members:
            reasons = (f"{name}: {self.why_off(self.members[name])}" for name in self._settings.backends)
            raise ConfigError(f"no backend is enabled ({'; '.join(reasons) or 'DAEDRA_EXCLUDE lists them all'})")
        return Choice(members, named=bool(named), listed=bool(named or self._settings.backends))

    def named(self, argument: str, names: object) -> list[Member]:
        """The backends that a call names. Each must exist, and have what it needs."""
        members = self._named(argument, listed(argument, names), InvalidInputError)
        for member in members:
            if reason := self._unconfigured(member, is_listed=True):
                raise ConfigError(f"the backend {member.name} is off: {reason}")
        return members

    def configured(self, name: str) -> Member | None:
        """The backend, if it has what it needs and is not excluded, whether or not searches use it."""
        member = self.members[name]
        off = name in self._settings.exclude or self._unconfigured(member, is_listed=name in self._settings.backends)
        return None if off else member

    def why_off(self, member: Member) -> str | None:
        if member.name in self._settings.exclude:
            return "excluded by DAEDRA_EXCLUDE"
        if self._settings.backends and member.name not in self._settings.backends:
            return "not listed in DAEDRA_BACKENDS"
        return self._unconfigured(member, is_listed=bool(self._settings.backends))

    def _unconfigured(self, member: Member, *, is_listed: bool) -> str | None:
        backend = member.backend
        self_hosted = backend.url_variable in self._settings.variables or (member.url and not backend.key_variable)
        if not backend.provider or member.key or self_hosted or (is_listed and backend.keyless_when_named):
            return None
        variables = [name for name in (backend.key_variable, backend.url_variable) if name]
        return "set " + " or ".join(variables or [backend_variable(backend.name, "URL")])

    def _named(self, argument: str, names: Iterable[str], error: type[DaedraError]) -> list[Member]:
        wanted = dict.fromkeys(map(backend_name, names))
        for name in wanted:
            if name not in self.members:
                raise error(f"{argument}: {self._unknown(name)}")
        return [self.members[name] for name in wanted]

    def _unknown(self, name: str) -> str:
        return f"unknown backend {shown(name)}; valid names: {', '.join(self.members)}"


def _configure(backend: Backend, settings: Settings) -> Member:
    url = settings.urls.get(backend.name)
    if url is None and backend.url_variable and backend.url_variable in settings.variables:
        url = endpoint(backend.url_variable, settings.variables[backend.url_variable])
    return Member(
        backend,
        pace=Pace.parse(rate) if isinstance(rate := settings.rates.get(backend.name, backend.pace), str) else rate,
        ttl=settings.ttls.get(backend.name, _default_ttl(backend, settings)),
        url=url,
        key=settings.variables.get(backend.key_variable or ""),
    )


def _default_ttl(backend: Backend, settings: Settings) -> float:
    # A default of 0 means no caching, also for a backend that has a time of its own.
    return backend.ttl if backend.ttl is not None and settings.cache_ttl else settings.cache_ttl


def _check_backend(backend: object, others: Sequence[Backend]) -> None:
    if not isinstance(backend, Backend):
        raise ConfigError(f"extra_backends takes instances of daedra.backends.Backend, not {shown(backend)}")
    name = getattr(backend, "name", "")
    if not re.fullmatch(r"[a-z0-9]+(?:-[a-z0-9]+)*", name):
        raise ConfigError(f"a backend's name has lower-case letters, digits and hyphens, not {shown(name)}")
    if any(other.name == name for other in others):
        raise ConfigError(f"there is already a backend named {name}")
