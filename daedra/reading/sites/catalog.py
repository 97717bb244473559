"""The site readers of one client, and which of them takes an address."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import urldefrag

from ...errors import ConfigError
from ...runtime.arguments import shown
from ...services.service import Service
from .base import Address, SiteReader
from .services import SERVICES

_NAME = r"[a-z0-9]+(?:-[a-z0-9]+)*"
# `Page.via` and DAEDRA_EXCLUDE_READERS have other meanings for these.
_RESERVED_NAMES = ("all", "local", "browser", "source", "archive", "firecrawl")


class SiteMatch(NamedTuple):
    reader: SiteReader
    target: Any


class ReaderCatalog:
    """Raises ConfigError for an extra reader that is not one, and for an excluded name that does not exist."""

    def __init__(self, extra: Iterable[SiteReader] = (), excluded: Collection[str] = ()) -> None:
        if not isinstance(extra, Iterable):
            raise ConfigError(f"extra_readers must be a list of site readers, not {shown(extra)}")
        self._extra = tuple(extra)
        self._excluded = excluded
        if self._extra or excluded:
            self._check_names()

    @property
    def extra_services(self) -> list[Service]:
        return [service for reader in self._extra for service in reader.services]

    def services(self, backends: Iterable[Service]) -> tuple[Service, ...]:
        """The backends, followed by the services that readers call."""
        by_name = {backend.name: backend for backend in backends}
        for service in SERVICES:
            # A backend of the user's own may have the name of a built-in service, and then stands for both.
            by_name.setdefault(service.name, service)
        for service in self.extra_services:
            if type(by_name.setdefault(service.name, service)) is not type(service):
                raise ConfigError(f"there is already a service named {service.name}")
        return tuple(by_name.values())

    def match(self, url: str) -> SiteMatch | None:
        address = Address.parse(url)
        for reader in self._enabled:
            try:
                target = reader.match(address)
            except Exception as error:
                raise ConfigError(f"the reader {reader.name} failed with {type(error).__name__}: {error}") from error
            if target is not None:
                return SiteMatch(reader, target)
        return None

    def replaces_page(self, url: str) -> bool:
        """Whether a reader is asked before any plain request for this address."""
        found = self.match(url)
        return found is not None and not (found.reader.needs_page or found.reader.last_resort)

    def fragment_to_keep(self, url: str) -> str:
        """The address's fragment if it changes what a reader reads, as a range of lines does. Otherwise empty."""
        address, fragment = urldefrag(url)
        found = self.match(address) if fragment else None
        pattern = found.reader.fragment_pattern if found else None
        return fragment if pattern and re.fullmatch(pattern, fragment) else ""

    @cached_property
    def _enabled(self) -> tuple[SiteReader, ...]:
        if "all" in self._excluded:
            return ()
        return tuple(reader for reader in self._all() if reader.name not in self._excluded)

    def _all(self) -> tuple[SiteReader, ...]:
        from .registry import REGISTRY

        return (*self._extra, *REGISTRY)

    def _check_names(self) -> None:
        names: list[str] = []
        for reader in self._all():
            if not isinstance(reader, SiteReader):
                raise ConfigError(
                    f"extra_readers takes instances of daedra.reading.sites.SiteReader, not {shown(reader)}"
                )
            name = getattr(reader, "name", "")
            if not isinstance(name, str) or not re.fullmatch(_NAME, name):
                raise ConfigError(f"a reader's name has lower-case letters, digits and hyphens, not {shown(name)}")
            if name in names or name in _RESERVED_NAMES:
                raise ConfigError(f"the name {name} is taken; give the reader another")
            names.append(name)
            for service in reader.services:
                if not isinstance(service, Service) or not re.fullmatch(_NAME, getattr(service, "name", "")):
                    raise ConfigError(f"the services of {name} must be named instances of Service")
        for name in self._excluded:
            if name != "all" and name not in names:
                raise ConfigError(
                    f"DAEDRA_EXCLUDE_READERS: unknown reader {shown(name)}; valid names: all, {', '.join(names)}"
                )
