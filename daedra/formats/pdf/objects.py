"""Typed access to pypdf's objects. Any entry may be missing, indirect or of the wrong type."""

from __future__ import annotations

from typing import Any

from pypdf.filters import decode_stream_data
from pypdf.generic import ByteStringObject, IndirectObject, StreamObject

Dictionary = dict[str, Any]


def resolve(value: Any) -> Any:
    return value.get_object() if isinstance(value, IndirectObject) else value


def entry(owner: Any, key: str) -> Any:
    owner = resolve(owner)
    return resolve(owner.get(key)) if isinstance(owner, dict) else None


def dictionary(owner: Any, key: str) -> Dictionary:
    value = entry(owner, key)
    return value if isinstance(value, dict) else {}


def array(owner: Any, key: str) -> list[Any]:
    """Its members are not resolved."""
    value = entry(owner, key)
    return value if isinstance(value, list) else []


def number(owner: Any, key: str, default: float = 0) -> float:
    value = entry(owner, key)
    return float(value) if isinstance(value, int | float) else default


def numbers(values: list[Any]) -> list[float]:
    return [float(value) if isinstance(value, int | float) else 0 for value in map(resolve, values)]


def text(owner: Any, key: str) -> str:
    """A string or a name, on one line."""
    value = entry(owner, key)
    if isinstance(value, ByteStringObject):
        value = value.decode("utf-8", "replace")
    if not isinstance(value, str):
        return ""
    return "".join(filter(lambda mark: mark >= " ", " ".join(value.split())))


def stream_data(stream: Any) -> bytes:
    """Unlike `get_data`, this leaves no unpacked copy on the stream, so memory does not grow with the pages read."""
    if not isinstance(stream, StreamObject):
        return b""
    return decode_stream_data(stream) if stream.get("/Filter") else stream.get_data()
