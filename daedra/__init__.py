"""Web search, page reading and crawling for AI agents and Python scripts.

Names are imported on first use, so that the MCP server starts without the code that it does not need yet.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from .version import VERSION as __version__

if TYPE_CHECKING:
    from . import backends as backends
    from . import errors as errors
    from .api import check, chunks, crawl, extract, fetch, fetch_many, picture, search, search_site, watch
    from .checking.report import HealthReport
    from .client import Client
    from .crawling.results import CrawlResult
    from .errors import DaedraError
    from .mirror.update import MirrorResult
    from .models.change import Change
    from .models.chunk import Chunk
    from .models.page import Page
    from .models.picture import Picture
    from .models.results import SearchResponse, SearchResult
    from .models.site import SiteResponse, SiteResult
    from .runtime.deadline import CancelToken
    from .settings import Settings

__all__ = [
    "CancelToken",
    "Change",
    "Chunk",
    "Client",
    "CrawlResult",
    "DaedraError",
    "HealthReport",
    "MirrorResult",
    "Page",
    "Picture",
    "SearchResponse",
    "SearchResult",
    "Settings",
    "SiteResponse",
    "SiteResult",
    "__version__",
    "check",
    "chunks",
    "crawl",
    "extract",
    "fetch",
    "fetch_many",
    "picture",
    "search",
    "search_site",
    "watch",
]

_MODULE_OF_NAME = {
    "CancelToken": ".runtime.deadline",
    "Change": ".models.change",
    "Chunk": ".models.chunk",
    "Client": ".client",
    "CrawlResult": ".crawling.results",
    "MirrorResult": ".mirror.update",
    "DaedraError": ".errors",
    "HealthReport": ".checking.report",
    "Page": ".models.page",
    "Picture": ".models.picture",
    "SearchResponse": ".models.results",
    "SearchResult": ".models.results",
    "Settings": ".settings",
    "SiteResponse": ".models.site",
    "SiteResult": ".models.site",
    "check": ".api",
    "chunks": ".api",
    "crawl": ".api",
    "extract": ".api",
    "fetch": ".api",
    "fetch_many": ".api",
    "picture": ".api",
    "search": ".api",
    "search_site": ".api",
    "watch": ".api",
}
#: These can be used as attributes after a plain `import daedra`.
_PUBLIC_MODULES = ("backends", "errors")


def __getattr__(name: str) -> object:
    if name in _PUBLIC_MODULES:
        return import_module(f".{name}", __name__)
    if name not in _MODULE_OF_NAME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = getattr(import_module(_MODULE_OF_NAME[name], __name__), name)
    # Python asks this function only for names that the module does not have yet.
    globals()[name] = value
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__, *_PUBLIC_MODULES})
