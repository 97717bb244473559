"""Typed access to pypdf's objects. Any entry may be missing, indirect or of the wrong type."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from pypdf.filters import decode_stream_data
from pypdf.generic import ByteStringObject, IndirectObject, StreamObject

from ....runtime.deadline import Deadline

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
    """The array's members may still be indirect references."""
    value = entry(owner, key)
    return value if isinstance(value, list) else []


def number(owner: Any, key: str, default: float = 0) -> float:
    value = entry(owner, key)
    return float(value) if isinstance(value, int | float) else default


def numbers(values: list[Any]) -> list[float]:
    return [float(value) if isinstance(value, int | float) else 0 for value in map(resolve, values)]


def text(owner: Any, key: str) -> str:
    """A string or a name, on one line and without control characters."""
    value = entry(owner, key)
    if isinstance(value, ByteStringObject):
        value = value.decode("utf-8", "replace")
    if not isinstance(value, str):
        return ""
    return "".join(character for character in " ".join(value.split()) if character >= " ")


def name_tree(catalog: Dictionary, key: str, deadline: Deadline) -> Iterator[tuple[Any, Any]]:
    """The names in one of the file's name trees, in order, each with its value, which may be an indirect reference."""
    return tree_entries(dictionary(dictionary(catalog, "/Names"), key), "/Names", deadline)


def tree_entries(root: Dictionary, leaves_key: str, deadline: Deadline) -> Iterator[tuple[Any, Any]]:
    """The keys and values of a name tree, whose `leaves_key` is /Names, or of a number tree, where it is /Nums."""
    stack = [root]
    seen: set[int] = set()
    while stack:
        deadline.check()
        node = resolve(stack.pop())
        if id(node) not in seen:
            seen.add(id(node))
            stack += reversed(array(node, "/Kids"))
            pairs = array(node, leaves_key)
            yield from zip(map(resolve, pairs[::2]), pairs[1::2], strict=False)


def stream_data(stream: Any) -> bytes:
    """The decompressed data. pypdf's `get_data` would keep a copy, so that memory grew with each page read."""
    if not isinstance(stream, StreamObject):
        return b""
    return decode_stream_data(stream) if stream.get("/Filter") else stream.get_data()
