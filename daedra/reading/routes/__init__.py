"""The ways to get a page. To add one, write a subclass of `Route` in a module here and list it below."""

from __future__ import annotations

from .archive import ArchiveRoute
from .base import Route
from .direct import DirectRoute
from .firecrawl import FirecrawlRoute
from .sites import LastResortSiteRoute, SiteRoute

#: In the order in which they are tried.
ROUTES: tuple[type[Route], ...] = (
    SiteRoute,
    DirectRoute,
    LastResortSiteRoute,
    ArchiveRoute,
    FirecrawlRoute,
)
