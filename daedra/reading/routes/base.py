"""What a route is given, and what it gives back."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar

from ...models.source import Anchor
from ...net.downloader import Downloader
from ...runtime.cache import Cache
from ...services.caller import ServiceCaller
from ...settings import Settings
from ..job import ReadJob
from ..sites.catalog import ReaderCatalog


@dataclass(frozen=True)
class RouteResources:
    """The parts of a client that its routes may use."""

    settings: Settings
    cache: Cache
    #: For addresses that a caller or a page named. Its requests pass the address guard.
    downloader: Downloader
    #: For the services that the operator configured.
    services: ServiceCaller
    readers: ReaderCatalog = field(default_factory=ReaderCatalog)


@dataclass(frozen=True)
class RouteReply:
    """A page as a route got it, not yet converted."""

    #: The page's address after redirects. Its links are relative to this.
    url: str
    body: bytes = field(repr=False)
    content_type: str | None
    #: Set these if the route knows them better than the body does.
    title: str | None = None
    language: str | None = None
    #: Added to the page's notes.
    notes: tuple[str, ...] = ()
    #: The site forbids keeping the reply.
    no_store: bool = False
    #: The Refresh header, which acts as a meta refresh does.
    refresh: str | None = None
    #: The page of a single-page app that this is, such as `#/guide`.
    hash_route: str = ""
    #: For the crawler, in place of the links in the body.
    anchors: tuple[Anchor, ...] = ()
    author: str | None = None
    published: str | None = None
    #: What its links are relative to, if that is not `url`.
    base_url: str | None = None
    #: A part is missing, and another try may get it.
    partial: bool = False
    #: Its scripts did not fill in all of it.
    incomplete: bool = False
    #: All of the page is content, so no main text is to be chosen.
    is_all_content: bool = False
    #: Replaces the route's name as `Page.via`.
    via: str | None = None


class RouteDeclined(Exception):
    """Raised by a route that finds, after it has started, that the page is not one for it."""


class Route(ABC):
    """One way to get a page. A client makes one instance, which all its threads share."""

    #: Shown as `Page.via`.
    name: ClassVar[str]
    #: Names the route in an error: "{label} did not read it either".
    label: ClassVar[str]
    #: Whether it tells the address to anyone but the site. The Reader keeps private addresses from such a route.
    third_party: ClassVar[bool] = True

    def __init__(self, resources: RouteResources) -> None:
        self.resources = resources

    @abstractmethod
    def accepts(self, job: ReadJob) -> bool:
        """Whether to try this route, given the request and the failures so far. Declining leaves no trace."""

    @abstractmethod
    def get(self, url: str, job: ReadJob) -> RouteReply:
        """Get `url`: the request's address, or the target of a meta refresh. A DaedraError leads to the next route."""

    def reserves_time(self, job: ReadJob) -> bool:
        """Whether the routes before this one must leave it a share of the time, even if the site hangs."""
        return False

    @property
    def cache_seconds(self) -> float:
        """How long a page from this route is kept."""
        return self.resources.settings.cache_ttl

    def close(self) -> None:  # noqa: B027
        """Release what the route holds. Most hold nothing."""
