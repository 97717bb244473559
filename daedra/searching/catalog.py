"""The backends as the settings configure them, and the choice among them for one search."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ..backends.base import Backend
from ..errors import ConfigError, DaedraError, InvalidInputError
from ..runtime.arguments import listed, shown
from ..services.service import ConfiguredService
from ..settings import Settings
from ..settings.checks import backend_name
from .categories import CATEGORIES


@dataclass(frozen=True, eq=False)
class ConfiguredBackend(ConfiguredService):
    """A configured service that can search."""

    definition: Backend

    @property
    def answers_alone(self) -> bool:
        """A provider's answer ends the search. Papers are the exception, since no service has them all."""
        return self.definition.provider and "papers" not in self.definition.categories

    @property
    def index(self) -> str:
        return self.definition.index or self.name

    @property
    def metered(self) -> bool:
        return self.definition.metered or (self.definition.metered_with_key and self.key is not None)

    @property
    def asked_singly(self) -> bool:
        """Its requests are too costly or too scarce to send on speculation."""
        return self.metered or self.definition.small_allowance


@dataclass(frozen=True)
class Selection:
    """The backends of one search, in order."""

    backends: tuple[ConfiguredBackend, ...]
    #: The call named them, so each is asked whatever its category.
    named: bool = False
    #: The call or the settings listed them, so the order is the user's.
    listed: bool = False


class BackendCatalog:
    """All the backends of one client. Raises ConfigError if the settings name one that does not exist."""

    def __init__(self, settings: Settings, registry: Sequence[Backend], extra: Iterable[Backend] = ()) -> None:
        self._settings = settings
        definitions = list(registry)
        for definition in extra:
            _check_backend(definition, definitions)
            definitions.append(definition)
        self.definitions = tuple(definitions)
        self.by_name = {
            definition.name: ConfiguredBackend.from_settings(definition, settings) for definition in definitions
        }
        for name, backend in self.by_name.items():
            owner = self.by_name.get(backend.definition.pace_from or "")
            if owner and name not in settings.rates:
                self.by_name[name] = replace(backend, pace_owner=owner)
        self._look_up("DAEDRA_BACKENDS", settings.backends, ConfigError)
        self._look_up("DAEDRA_EXCLUDE", settings.exclude, ConfigError)
        ordered = [self.by_name[name] for name in settings.backends or self.by_name]
        self.enabled = tuple(backend for backend in ordered if not self.why_off(backend))

    def choose(self, category: str, backends: object = (), exclude: object = ()) -> Selection:
        """The call's `backends` replace both lists of the settings; its `exclude` adds to theirs."""
        named = self.named("backends", backends)
        excluded = self._look_up("exclude", listed("exclude", exclude), InvalidInputError)
        chosen = tuple(backend for backend in named or self.enabled if backend not in excluded)
        if not chosen and excluded:
            raise InvalidInputError("every backend is excluded; leave at least one")
        if not chosen:
            reasons = (f"{name}: {self.why_off(self.by_name[name])}" for name in self._settings.backends)
            raise ConfigError(f"no backend is enabled ({'; '.join(reasons) or 'DAEDRA_EXCLUDE lists them all'})")
        if not named:
            chosen = self._for_category(chosen, category)
        return Selection(chosen, named=bool(named), listed=bool(named or self._settings.backends))

    def _for_category(self, backends: tuple[ConfiguredBackend, ...], category: str) -> tuple[ConfiguredBackend, ...]:
        """Keep the backends of papers, images and books apart from the others."""
        if CATEGORIES[category].exclusive:
            own = tuple(backend for backend in backends if category in backend.definition.categories)
            if not own:
                names = [name for name, backend in self.by_name.items() if category in backend.definition.categories]
                raise ConfigError(f"no backend for {category} is enabled; it needs one of: {', '.join(names)}")
            return own
        exclusive = {name for name, entry in CATEGORIES.items() if entry.exclusive}
        usual = tuple(backend for backend in backends if not exclusive.issuperset(backend.definition.categories))
        if usual:
            return usual
        if self._settings.backends:
            return backends  # DAEDRA_BACKENDS names no others, so these are meant.
        raise ConfigError(f"no backend for {category} is enabled; only those for {', '.join(sorted(exclusive))} are")

    def named(self, argument: str, names: object) -> list[ConfiguredBackend]:
        """The backends that a call names. Each must exist, and have what it needs."""
        backends = self._look_up(argument, listed(argument, names), InvalidInputError)
        for backend in backends:
            if reason := backend.missing_setting(named=True):
                raise ConfigError(f"the backend {backend.name} is off: {reason}")
        return backends

    def why_off(self, backend: ConfiguredBackend) -> str | None:
        if backend.name in self._settings.exclude:
            return "excluded by DAEDRA_EXCLUDE"
        if self._settings.backends and backend.name not in self._settings.backends:
            return "not listed in DAEDRA_BACKENDS"
        if backend.definition.only_when_named and not self._settings.backends:
            return f"asked only when named, because {backend.definition.only_when_named}"
        return backend.missing_setting(named=bool(self._settings.backends))

    def _look_up(self, argument: str, names: Iterable[str], error: type[DaedraError]) -> list[ConfiguredBackend]:
        wanted = dict.fromkeys(map(backend_name, names))
        for name in wanted:
            if name not in self.by_name:
                raise error(f"{argument}: {self._unknown(name)}")
        return [self.by_name[name] for name in wanted]

    def _unknown(self, name: str) -> str:
        return f"unknown backend {shown(name)}; valid names: {', '.join(self.by_name)}"


def _check_backend(backend: object, others: Sequence[Backend]) -> None:
    if not isinstance(backend, Backend):
        raise ConfigError(f"extra_backends takes instances of daedra.backends.Backend, not {shown(backend)}")
    name = getattr(backend, "name", "")
    if not re.fullmatch(r"[a-z0-9]+(?:-[a-z0-9]+)*", name):
        raise ConfigError(f"a backend's name has lower-case letters, digits and hyphens, not {shown(name)}")
    if any(other.name == name for other in others):
        raise ConfigError(f"there is already a backend named {name}")
