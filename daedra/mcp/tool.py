"""What a tool is made of, and the helpers that write its schema.

If a model's vendor refuses one keyword of one schema, the request fails for all tools. So a schema has only flat
properties, each with one type and at most a description, a string enum, bounds and items. Keep descriptions short:
every word costs tokens in each conversation.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from ..errors import DaedraError
from ..runtime.arguments import OnProgress
from ..runtime.cache import Cache
from ..runtime.deadline import CancelToken
from ..settings import Settings
from .jsonrpc import compact

if TYPE_CHECKING:
    from ..client import Client
    from ..models.picture import Picture

Schema = dict[str, Any]

#: The time limit of a tool that reads many pages. Hosts give up on a call after 60 s.
MAX_SECONDS = 48.0
# How long results that did not fit into one reply wait for the call that continues it.
_KEEP_SECONDS = 900.0
_ANNOTATIONS = {"readOnlyHint": True, "destructiveHint": False, "idempotentHint": True, "openWorldHint": True}


class ToolCall(NamedTuple):
    """What a tool is given to run."""

    client: Client
    #: Only those that were sent, under their proper names and converted to their declared types.
    arguments: Mapping[str, Any]
    cancel: CancelToken | None
    #: None if the caller did not ask for progress notifications.
    progress: OnProgress | None
    #: For results that a later call continues.
    cache: Cache

    @property
    def max_bytes(self) -> int:
        return self.client.settings.mcp_max_bytes

    def keep(self, result: object) -> None:
        """Keep a result that did not fit into the reply, for a call that differs only in `start_index`."""
        self.cache.put(ToolCall, self._key(), result, _KEEP_SECONDS)

    def kept(self) -> Any:
        """What an earlier call kept for this one, or None."""
        return self.cache.get(ToolCall, self._key())

    def _key(self) -> str:
        return compact({name: value for name, value in sorted(self.arguments.items()) if name != "start_index"})


class PictureReply(NamedTuple):
    text: str
    picture: Picture


class Tool(NamedTuple):
    name: str
    description: str
    properties: Mapping[str, Schema]
    required: tuple[str, ...]
    #: Returns the text of the reply, alone or with a picture. Raises DaedraError.
    run: Callable[[ToolCall], str | PictureReply]
    #: Other names that are accepted for an argument, though not advertised.
    aliases: Mapping[str, str] = {}
    #: Whether a server with these settings offers the tool.
    is_available: Callable[[Settings], bool] = lambda settings: True
    #: For a tool that takes the arguments of another: the main ones, which alone are listed. All are accepted.
    listed: tuple[str, ...] | None = None
    #: Whether its description names the folders of DAEDRA_FOLDERS, which an agent could not guess.
    names_folders: bool = False

    def for_settings(self, settings: Settings) -> Tool:
        if not (self.names_folders and settings.folders):
            return self
        from pathlib import Path

        addresses = ", ".join(Path(folder).as_uri() for folder in settings.folders)
        return self._replace(description=f"{self.description} Also local files in {addresses}")

    def definition(self) -> Schema:
        """The tool's entry in the answer to tools/list."""
        properties = self.properties
        if self.listed is not None:
            # The other tool describes them, so repeating that here would only cost tokens.
            properties = {name: {"type": self.properties[name]["type"]} for name in self.listed}
        schema = {"type": "object", "properties": properties, "required": list(self.required)}
        return {"name": self.name, "description": self.description, "inputSchema": schema, "annotations": _ANNOTATIONS}


def error_text(error: DaedraError) -> str:
    """A message may quote a page, so its further lines are indented, and cannot pass for a header."""
    return "\n  ".join(f"Error ({error.kind}): {error}".splitlines())


def string(description: str = "", **keywords: object) -> Schema:
    return _property("string", description, keywords)


def integer(description: str = "", **keywords: object) -> Schema:
    return _property("integer", description, keywords)


def boolean(description: str = "") -> Schema:
    return _property("boolean", description, {})


def string_list(description: str = "") -> Schema:
    return _property("array", description, {"items": {"type": "string"}})


def phrasings_list() -> Schema:
    return string_list(
        "Always send 2 or 3 with query: how the text itself would word the answer, with likely names and terms"
    )


def _property(type_name: str, description: str, keywords: Mapping[str, object]) -> Schema:
    schema: Schema = {"type": type_name}
    if description:
        schema["description"] = description
    return {**schema, **keywords}
