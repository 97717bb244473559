"""Running the tools."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from ..errors import DaedraError
from ..models.deadline import CancelToken
from ..settings import Settings
from .coercion import coerce
from .jsonrpc import compact
from .page_text import page_text
from .tools import CRAWL_SITE, TOOLS, VISIT_PAGE, WEB_EXTRACT, WEB_SEARCH_PREMIUM

if TYPE_CHECKING:
    from ..client import Client

Progress = Callable[[int, int, str], object]

PART_CHARS = 20_000
PREMIUM_RESULTS = 5
# Hosts give up on a call after 60 s, and swap a result of about 50,000 characters for a file.
CRAWL_SECONDS = 48.0
CRAWL_CHARS = 40_000


class ToolResult(NamedTuple):
    text: str
    failed: bool


class Toolbox:
    """Thread-safe. The client is made at the first call, so that listing the tools imports next to nothing."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._client: Client | None = None
        self._lock = threading.Lock()
        has_exa = "EXA_API_KEY" in settings.variables and "exa" not in settings.exclude
        self.tools = {tool.name: tool for tool in TOOLS if has_exa or tool is not WEB_SEARCH_PREMIUM}

    def client(self) -> Client:
        with self._lock:
            if self._client is None:
                from ..client import Client

                self._client = Client(self._settings)
            return self._client

    def call(self, name: str, sent: object, cancel: CancelToken | None, progress: Progress | None) -> ToolResult:
        """A failure is a result too, since models are not shown JSON-RPC errors."""
        try:
            return ToolResult(self._run(name, coerce(self.tools[name], sent) | {"cancel": cancel}, progress), False)
        except DaedraError as error:
            return ToolResult(f"Error ({error.kind}): {error}", True)

    def close(self) -> None:
        if self._client:
            self._client.close()

    def _run(self, name: str, arguments: dict[str, Any], progress: Progress | None) -> str:
        client = self.client()
        if name in (VISIT_PAGE.name, WEB_EXTRACT.name):
            if "query" not in arguments:  # Passages have a budget of their own.
                arguments.setdefault("max_length", PART_CHARS)
            fallback = name == WEB_EXTRACT.name
            return page_text(client.fetch(**arguments, fallback=fallback), name_reader=fallback)
        if name == CRAWL_SITE.name:
            timeout = min(self._settings.timeout or CRAWL_SECONDS, CRAWL_SECONDS)
            return compact(client.crawl(**arguments, timeout=timeout, on_progress=progress).to_dict(CRAWL_CHARS))
        if name == WEB_SEARCH_PREMIUM.name:
            arguments = {"limit": PREMIUM_RESULTS, "backends": ("exa",)} | arguments
        return compact(client.search(**arguments).to_dict())
