"""Calling a search tool on a company's MCP server, with one POST and no session.

Nothing that these servers write in place of results is quoted: it is addressed to AI agents, as instructions.

The `mcp` SDK would bring asyncio for this one request.
"""

from __future__ import annotations

import json
import re
from contextlib import suppress

from ...errors import BadReplyError, DaedraError, HttpError
from ...net.messages import Reply, Request
from .failures import error_body, failure, rate_limited
from .fields import Record, entries, integer, text, value_at

# For a refusal that names no time. The allowances are daily, so asking again soon would be in vain.
_DEFAULT_COOLDOWN = 3600


def tool_request(url: str, tool: str, arguments: Record) -> Request:
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
    return Request(url, headers={"Accept": "application/json, text/event-stream"}, json=message)


def tool_result(reply: Reply) -> Record:
    """Raises for an HTTP error, a JSON-RPC error and `isError`. A result without these may still be a notice."""
    if not reply.ok:
        raise failure(reply)
    message = _response(reply)
    if value_at(message, "error") is not None:
        problem = HttpError(f"the service reports JSON-RPC error {integer(message, 'error', 'code')}")
        raise _rate_limit_or(problem, reply, text(message, "error", "message"))
    result = value_at(message, "result")
    if not isinstance(result, dict):
        raise BadReplyError("the reply has no tool result")
    if result.get("isError"):
        raise _rate_limit_or(HttpError("the service reports that the search failed"), reply, *result_texts(result))
    return result


def result_texts(result: Record) -> list[str]:
    """A notice may come as a text of its own, before or after that of the results."""
    return [text(part, "text").strip() for part in entries(result, "content")]


def not_results(reply: Reply, result: Record) -> DaedraError:
    """The error for a successful result whose text is neither results nor the known empty answer."""
    return _rate_limit_or(BadReplyError("the reply is a notice, not a list of results"), reply, *result_texts(result))


def _rate_limit_or(otherwise: DaedraError, reply: Reply, *notices: str) -> DaedraError:
    if any(re.search(r"rate.?limit|too many requests|quota", notice[:1000], re.IGNORECASE) for notice in notices):
        return rate_limited(reply, "the free allowance is used up", _DEFAULT_COOLDOWN)
    return otherwise


def _response(reply: Reply) -> object:
    """The JSON body or, in an event stream, the message that answers the call."""
    document = error_body(reply)
    if document is not None:
        return document
    for event in reply.body.replace(b"\r\n", b"\n").split(b"\n\n"):
        data = b"\n".join(line.removeprefix(b"data:") for line in event.split(b"\n") if line.startswith(b"data:"))
        with suppress(ValueError, RecursionError):
            message = json.loads(data)
            if isinstance(message, dict) and ("result" in message or "error" in message):
                return message
    raise BadReplyError("the reply is neither JSON nor an event stream with an answer")
