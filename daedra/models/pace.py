"""How often a backend may be asked."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..errors import InvalidInputError
from ..runtime.arguments import shown

_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
_WRITTEN = r"(\d{1,9})\s*/\s*(\d{1,9}(?:\.\d+)?)?\s*(s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?)"


class Pace(NamedTuple):
    """`requests` in `seconds` on average, and that many at once."""

    requests: int
    seconds: float

    @classmethod
    def parse(cls, text: str) -> Pace:
        """Read `10/6s`, `5/m` or `300/day`."""
        match = re.fullmatch(_WRITTEN, text.strip().lower())
        pace = match and cls(int(match[1]), float(match[2] or 1) * _UNIT_SECONDS[match[3][0]])
        if not pace or not all(pace):
            raise InvalidInputError(f"{shown(text)} is not a pace; write requests/time, such as 10/6s, 5/m or 300/d")
        return pace

    def __str__(self) -> str:
        return f"{self.requests}/{self.seconds:g}s"
