"""MCP's revisions. The older ones begin with a handshake; the newest is stateless. Each request shows its kind."""

from __future__ import annotations

import binascii
import re
from collections.abc import Mapping

from ..runtime.arguments import shown
from .jsonrpc import HEADER_MISMATCH, INVALID_PARAMS, UNSUPPORTED_VERSION, RpcError, RpcRequest

HANDSHAKE_REVISIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
STATELESS_REVISION = "2026-07-28"
REVISIONS = (*HANDSHAKE_REVISIONS, STATELESS_REVISION)
#: The only one with batches. Over HTTP it is also what a request without a version header means.
BATCHING_REVISION = "2025-03-26"
VERSION_HEADER = "mcp-protocol-version"
SERVER_INFO_KEY = "io.modelcontextprotocol/serverInfo"
_VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
_CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities"

#: HTTP headers by their lower-case names, trimmed. None on a transport that has none.
Headers = Mapping[str, str] | None


def negotiated(asked: object) -> str:
    """The revision for the answer to `initialize`. It is never the stateless one, which would make clients abort."""
    return str(asked) if asked in HANDSHAKE_REVISIONS else HANDSHAKE_REVISIONS[-1]


def is_stateless(request: RpcRequest, headers: Headers) -> bool:
    stated = (headers or {}).get(VERSION_HEADER, BATCHING_REVISION)
    return _VERSION_KEY in request.meta or request.method == "server/discover" or stated not in HANDSHAKE_REVISIONS


def check_stateless(request: RpcRequest, headers: Headers) -> None:
    """Raises RpcError. The order of these checks is the official SDK's."""
    version = request.meta.get(_VERSION_KEY)
    if not isinstance(version, str) or not isinstance(request.meta.get(_CAPABILITIES_KEY), dict):
        raise RpcError(
            INVALID_PARAMS,
            f"a stateless request needs {_VERSION_KEY} (a string) and {_CAPABILITIES_KEY} (an object) in params._meta; "
            f"the revisions with a handshake are {', '.join(HANDSHAKE_REVISIONS)}",
        )
    if headers is not None:
        _check_header("MCP-Protocol-Version", headers.get(VERSION_HEADER), version)
        _check_header("Mcp-Method", headers.get("mcp-method"), request.method)
        name = request.param("name")
        if request.method == "tools/call" and isinstance(name, str):
            _check_header("Mcp-Name", _decode_header(headers.get("mcp-name")), name)
    if version not in REVISIONS:
        data = {"supported": list(REVISIONS), "requested": version}
        raise RpcError(UNSUPPORTED_VERSION, f"the protocol version {shown(version)} is not served", data=data)


def _check_header(name: str, value: str | None, expected: str) -> None:
    if value != expected:
        raise RpcError(HEADER_MISMATCH, f"the header {name} must be {shown(expected)}, as in the body")


def _decode_header(value: str | None) -> str | None:
    """A header's value, decoded if it has the form =?base64?...?=. None if that is not valid base64."""
    wrapped = re.fullmatch(r"=\?base64\?(.*)\?=", value or "")
    if not wrapped:
        return value
    try:
        raw = binascii.a2b_base64(wrapped[1])
        # a2b_base64 skips invalid characters, so encode the result again to see whether there were any.
        return raw.decode() if binascii.b2a_base64(raw, newline=False).decode() == wrapped[1] else None
    except ValueError:
        return None
