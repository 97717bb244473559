"""JSON-RPC messages as MCP uses them."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple, NoReturn

Message = dict[str, Any]
RequestId = str | int

MAX_MESSAGE_BYTES = 1 << 20
MAX_BATCH = 100
PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603
HEADER_MISMATCH = -32020
UNSUPPORTED_VERSION = -32022


class RpcError(Exception):
    def __init__(self, code: int, message: str, *, id: RequestId | None = None, data: object = None) -> None:
        super().__init__(message)
        self.code = code
        self.id = id
        self.data = data

    def response(self, id: RequestId | None = None, *, stateless: bool = False) -> Message:
        """If the id could not be read, JSON-RPC sends null, but MCP's stateless revision leaves it out."""
        error: Message = {"code": self.code, "message": str(self)}
        if self.data is not None:
            error["data"] = self.data
        id = self.id if id is None else id
        if id is None and stateless:
            return {"jsonrpc": "2.0", "error": error}
        return {"jsonrpc": "2.0", "id": id, "error": error}


class RpcRequest(NamedTuple):
    """A notification if `id` is None. `params` is checked later, because an unknown method is reported first."""

    id: RequestId | None
    method: str
    params: Any

    def param(self, name: str) -> Any:
        return self.params.get(name) if isinstance(self.params, dict) else None

    @property
    def meta(self) -> Mapping[str, Any]:
        meta = self.param("_meta")
        return meta if isinstance(meta, dict) else {}


def is_id(value: object) -> bool:
    return type(value) in (str, int)


def decode(raw: bytes) -> Any:
    try:
        return json.loads(raw, parse_constant=_refuse_constant)
    except (ValueError, RecursionError) as error:
        raise RpcError(PARSE_ERROR, f"the message is not JSON: {error}") from error


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")


def read_request(message: object) -> RpcRequest | None:
    """None if the message is a response, since this server sends no requests. Raises RpcError."""
    if not isinstance(message, dict):
        raise RpcError(INVALID_REQUEST, "a message must be a JSON object")
    if "method" not in message and ("result" in message or "error" in message):
        return None
    if "id" in message and not is_id(message["id"]):
        raise RpcError(INVALID_REQUEST, "id must be a string or an integer")
    if message.get("jsonrpc") != "2.0" or not isinstance(message.get("method"), str):
        raise RpcError(INVALID_REQUEST, 'a request needs "jsonrpc": "2.0" and a method', id=message.get("id"))
    return RpcRequest(message.get("id"), message["method"], message.get("params"))


def check_batch(messages: list[Any], *, allowed: bool) -> None:
    if not allowed:
        raise RpcError(INVALID_REQUEST, "only the revision 2025-03-26 has batches; send one message at a time")
    if not 0 < len(messages) <= MAX_BATCH:
        raise RpcError(INVALID_REQUEST, f"a batch must hold 1 to {MAX_BATCH} messages")


def compact(document: object) -> str:
    return json.dumps(document, ensure_ascii=False, separators=(",", ":"))


def encode(message: object) -> bytes:
    text = compact(message)
    try:
        return text.encode()
    except UnicodeEncodeError:
        # Even as an escape, a lone surrogate fails or hangs the official clients.
        return re.sub("[\ud800-\udfff]", "\ufffd", text).encode()
