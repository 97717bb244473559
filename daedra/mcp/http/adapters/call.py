"""What an adapter is given: the request, and a reader of its fields that notices those left unread."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple, TypeVar

from ....client import Client
from ....errors import InvalidInputError, RefusedError
from ....runtime.arguments import shown
from ....runtime.deadline import CancelToken

Document = dict[str, Any]
Value = TypeVar("Value")

_TYPE_NAMES = {str: "text", int: "a whole number", bool: "true or false", list: "a list", dict: "an object"}


class AdapterCall(NamedTuple):
    client: Client
    #: The names of the MCP tools that the operator offers.
    tools: Collection[str]
    #: With lower-case names.
    headers: Mapping[str, str]
    query_string: str
    body: bytes
    #: Cancelled when the caller hangs up.
    cancel: CancelToken

    def require_tool(self, *equivalent_names: str) -> None:
        """What the operator has turned off for MCP must not be open on another route."""
        if not any(name in self.tools for name in equivalent_names):
            raise RefusedError(f"this needs the tool {equivalent_names[0]}, which DAEDRA_MCP_TOOLS leaves out")


class RequestFields:
    """A field that is null or empty counts as not given. Its methods raise InvalidInputError."""

    def __init__(self, sent: Mapping[str, Any]) -> None:
        self._unread = {name: value for name, value in sent.items() if value not in (None, "", [])}

    def take(self, name: str, default: Value) -> Value:
        """The field's value, which must have the type of `default`."""
        value: Value = self._unread.pop(name, default)
        if type(value) is not type(default):
            raise InvalidInputError(f"{name} must be {_TYPE_NAMES[type(default)]}, not {shown(value)}")
        return value

    def required_text(self, name: str) -> str:
        if name not in self._unread:
            raise InvalidInputError(f"the field {name} is missing or empty")
        return self.take(name, "")

    def __contains__(self, name: str) -> bool:
        return name in self._unread

    def check_unread(self, *, harmless: Collection[str], refused: Collection[str] = ()) -> list[str]:
        """A warning about the fields that ask for something and were not taken. Any of `refused` is an error."""
        names = [name for name, value in self._unread.items() if value and name not in harmless]
        for name in names:
            if name in refused:
                raise InvalidInputError(f"daedra cannot apply {name}; leave it out")
        return [f"Ignored, because daedra does not offer it: {', '.join(map(shown, names))}."] if names else []
