"""The raw replies of failing backends, saved for a bug report without keys or cookies."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from urllib.parse import quote, quote_plus

from ..errors import ConfigError
from ..net.messages import Reply
from ..settings import MASK
from ..version import VERSION
from .probes import Probe

# A list of what may stay, since any other header may carry a cookie, a key or the caller's address.
_KEPT_HEADERS = re.compile(
    r"content-type|date|retry-after|server|cf-mitigated|x-ratelimit-.*|api-(?:event|remaining)-.*"
)
_KEPT_REQUEST_HEADERS = ("accept", "accept-language", "content-type", "referer")
_SHORTEST_SECRET = 6


def save_replies(probes: Sequence[Probe], folder: str | os.PathLike[str]) -> tuple[str, ...]:
    """Write NAME-N.body and NAME-N.json for each reply of each failing backend, and return the paths."""
    keys = [probe.backend.key for probe in probes if probe.backend.key]
    written = []
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
        for probe in probes:
            for number, reply in enumerate(probe.replies if probe.health.status != "ok" else (), 1):
                secrets = [*keys, *_cookie_values(reply)]
                for suffix, content in (("json", _description(probe, reply)), ("body", reply.body)):
                    path = Path(folder, f"{probe.backend.name}-{number}.{suffix}")
                    path.write_bytes(_masked(content, secrets))
                    written.append(str(path))
    except OSError as error:
        raise ConfigError(f"cannot save replies in {folder}: {error.strerror}") from error
    return tuple(written)


def _description(probe: Probe, reply: Reply) -> bytes:
    request = reply.request
    document = {
        "daedra": VERSION,
        "backend": probe.backend.name,
        "query": probe.backend.definition.probe,
        "outcome": probe.health.status,
        "detail": probe.health.detail,
        "request": f"{request.method} {request.full_url}",
        "request_headers": {
            name: value if name.lower() in _KEPT_REQUEST_HEADERS else MASK for name, value in request.headers.items()
        },
        "request_body": request.form or request.json,
        "status": reply.status,
        "headers": {name: value for name, value in reply.headers.items() if _KEPT_HEADERS.fullmatch(name)},
    }
    return json.dumps(document, indent=2, default=str).encode()


def _cookie_values(reply: Reply) -> Iterator[str]:
    """Engines repeat their cookies' values in the page."""
    values = re.findall(r"(?:^|,)\s*[^\s=;,]+=([^;,\s]+)", reply.headers.get("set-cookie", ""))
    return (value for value in values if len(value) >= _SHORTEST_SECRET)


def _masked(content: bytes, secrets: Iterable[str]) -> bytes:
    for secret in secrets:
        for spelling in (secret, quote(secret), quote_plus(secret)):
            content = content.replace(spelling.encode(), MASK.encode())
    return content
