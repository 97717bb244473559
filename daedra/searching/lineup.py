"""The backends as the settings configure them, and the choice among them for one search."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..backends.base import Backend
from ..errors import ConfigError, DaedraError, InvalidInputError
from ..models.arguments import listed, shown
from ..services.service import ConfiguredService
from ..settings import Settings, backend_name


@dataclass(frozen=True, eq=False)
class Member(ConfiguredService):
    """A configured service that can search."""

    definition: Backend

    @property
    def index(self) -> str:
        return self.definition.index or self.name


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
        self.definitions = tuple(backends)
        self.members = {backend.name: Member.from_settings(backend, settings) for backend in backends}
        self._named("DAEDRA_BACKENDS", settings.backends, ConfigError)
        self._named("DAEDRA_EXCLUDE", settings.exclude, ConfigError)
        ordered = [self.members[name] for name in settings.backends or self.members]
        self.enabled = tuple(member for member in ordered if not self.why_off(member))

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
            if reason := member.missing_setting(named=True):
                raise ConfigError(f"the backend {member.name} is off: {reason}")
        return members

    def why_off(self, member: Member) -> str | None:
        if member.name in self._settings.exclude:
            return "excluded by DAEDRA_EXCLUDE"
        if self._settings.backends and member.name not in self._settings.backends:
            return "not listed in DAEDRA_BACKENDS"
        return member.missing_setting(named=bool(self._settings.backends))

    def _named(self, argument: str, names: Iterable[str], error: type[DaedraError]) -> list[Member]:
        wanted = dict.fromkeys(map(backend_name, names))
        for name in wanted:
            if name not in self.members:
                raise error(f"{argument}: {self._unknown(name)}")
        return [self.members[name] for name in wanted]

    def _unknown(self, name: str) -> str:
        return f"unknown backend {shown(name)}; valid names: {', '.join(self.members)}"


def _check_backend(backend: object, others: Sequence[Backend]) -> None:
    if not isinstance(backend, Backend):
        raise ConfigError(f"extra_backends takes instances of daedra.backends.Backend, not {shown(backend)}")
    name = getattr(backend, "name", "")
    if not re.fullmatch(r"[a-z0-9]+(?:-[a-z0-9]+)*", name):
        raise ConfigError(f"a backend's name has lower-case letters, digits and hyphens, not {shown(name)}")
    if any(other.name == name for other in others):
        raise ConfigError(f"there is already a backend named {name}")
