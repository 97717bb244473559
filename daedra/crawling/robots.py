"""What robots.txt allows, by RFC 9309.

protego reads the file, because `urllib.robotparser` ignores wildcards and takes the first rule that matches, not the
longest.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from ..errors import BlockedError, HttpError, RateLimitedError, RefusedError, TooLargeError
from ..net.messages import Reply
from ..runtime.optional import dependencies_of

AGENT = "daedra"
# The RFC lets a crawler ignore whatever follows the first 500 KiB.
_MAX_BYTES = 512_000
#: The uses that a `Content-Signal` line can refuse. The line is Cloudflare's convention, and no part of the RFC.
_USES = {"search": "a search index", "ai-input": "input to an AI model", "ai-train": "training an AI model"}


class RobotsDisallowedError(RefusedError):
    """robots.txt forbids `url`."""

    def __init__(self, url: str) -> None:
        super().__init__(f"robots.txt forbids {url}; pass ignore_robots only if the site is yours")
        self.url = url


class Robots:
    """The rules of one origin."""

    def __init__(self, origin: str, body: bytes = b"") -> None:
        with dependencies_of("Crawling"):
            from protego import Protego

        whole_lines = body if len(body) <= _MAX_BYTES else body[:_MAX_BYTES].rpartition(b"\n")[0]
        self._origin = origin
        text = whole_lines.decode("utf-8-sig", errors="replace")
        self._rules = Protego.parse(text)
        self._refused_uses = _refused_uses(text)

    @classmethod
    def load(cls, origin: str, download: Callable[[str], Reply]) -> Robots:
        """A missing or forbidden file allows everything. Raises RefusedError if the server fails to send it."""
        try:
            return cls(origin, download(f"{origin}/robots.txt").body)
        except (BlockedError, HttpError, RateLimitedError, TooLargeError) as error:
            if isinstance(error, BlockedError | HttpError) and (error.status or 0) < 500:
                return cls(origin)
            raise RefusedError(
                f"robots.txt could not be read ({error}), and by RFC 9309 that means not to crawl; "
                "try again later, or pass ignore_robots if the site is yours"
            ) from error

    def allows(self, url: str) -> bool:
        return bool(self._rules.can_fetch(url, AGENT))

    @property
    def notes(self) -> list[str]:
        """What the site asks about the use of its content. Only the caller knows that use, so nothing is enforced."""
        uses = " or ".join(f"{_USES[name]} ({name}=no)" for name in self._refused_uses)
        return [f"The site's robots.txt asks that its content not be used for {uses}."] if uses else []

    @property
    def delay(self) -> float:
        return float(self._rules.crawl_delay(AGENT) or 0)

    @property
    def sitemaps(self) -> list[str]:
        """The sitemaps that the file names. Some sites give a path, although the protocol asks for a full address."""
        return [self._origin + url if re.match("/(?!/)", url) else url for url in self._rules.sitemaps]


def _refused_uses(text: str) -> list[str]:
    """The keys of _USES that the signals for daedra refuse or, if it has none of its own, those for every crawler."""
    signals: dict[str, list[str]] = {AGENT: [], "*": []}
    # A line before the first group is meant for everyone.
    agents, previous_field = {"*"}, ""
    for line in text.lower().splitlines():
        field, colon, value = (part.strip() for part in line.partition("#")[0].partition(":"))
        if not colon:
            continue
        if field == "user-agent":
            if previous_field != field:
                agents = set()
            agents.add(value.partition("/")[0])
        elif field == "content-signal":
            for agent in signals.keys() & agents:
                signals[agent].append(value)
        previous_field = field
    refused = re.findall(r"(?<![\w-])([\w-]+) *= *no\b", ",".join(signals[AGENT] or signals["*"]))
    return [name for name in _USES if name in refused]
