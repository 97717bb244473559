"""The tools that a server offers, and the client that they share."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING, NamedTuple

from ..errors import ConfigError, DaedraError
from ..runtime.arguments import OnProgress
from ..runtime.cache import Cache
from ..runtime.deadline import CancelToken
from ..settings import Settings
from ..text.fitting import cut
from .coercion import coerce
from .tool import ToolCall, error_text
from .tools import TOOLS

if TYPE_CHECKING:
    from ..client import Client
    from ..models.picture import Picture

_CUT_NOTICE = "\n\n[The reply was cut at the server's limit of {} bytes. Ask for less, such as a smaller max_length.]"


class ToolResult(NamedTuple):
    text: str
    failed: bool
    #: It does not count towards the limit on the text's size.
    picture: Picture | None = None


class Toolbox:
    """Thread-safe. The client is made at the first call, so that listing the tools needs few imports."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._client: Client | None = None
        self._lock = threading.Lock()
        self._cache = Cache(settings.cache_bytes // 2)
        names = [tool.name for tool in TOOLS]
        chosen = names if settings.mcp_tools in ((), ("all",)) else settings.mcp_tools
        for name in chosen:
            if name not in names:
                raise ConfigError(f"DAEDRA_MCP_TOOLS names no tool {name!r}; valid names: {', '.join(names)}")
        self.tools = {
            tool.name: tool.for_settings(settings)
            for tool in TOOLS
            if tool.name in chosen and tool.is_available(settings)
        }

    def client(self) -> Client:
        with self._lock:
            if self._client is None:
                from ..client import Client

                self._client = Client(self._settings)
            return self._client

    def call(self, name: str, sent: object, cancel: CancelToken | None, progress: OnProgress | None) -> ToolResult:
        """A failure is a result too, since models are not shown JSON-RPC errors."""
        tool = self.tools[name]
        try:
            arguments = coerce(tool, sent)
            call = ToolCall(
                client=self.client(), arguments=arguments, cancel=cancel, progress=progress, cache=self._cache
            )
            reply, failed = tool.run(call), False
        except DaedraError as error:
            reply, failed = error_text(error), True
        text, picture = (reply, None) if isinstance(reply, str) else reply
        # Hosts cut a larger reply without a word, or move it to a file.
        max_bytes = self._settings.mcp_max_bytes
        return ToolResult(cut(text, max_bytes, _CUT_NOTICE.format(max_bytes)), failed, picture)

    def close(self) -> None:
        if self._client:
            self._client.close()
