"""The ways to get a page. To add one, write a subclass of `Route` in a module here and list it below."""

from __future__ import annotations

from .archive import ArchiveRoute
from .base import Route
from .browser import BrowserRoute
from .direct import DirectRoute
from .firecrawl import FirecrawlRoute
from .sites import LastResortSiteRoute, SiteRoute
from .source import SourceRoute

#: In the order in which they are tried.
ROUTES: tuple[type[Route], ...] = (
    SiteRoute,
    DirectRoute,
    BrowserRoute,
    SourceRoute,
    LastResortSiteRoute,
    ArchiveRoute,
    FirecrawlRoute,
)
