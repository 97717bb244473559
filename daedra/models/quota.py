"""How many requests a service allows in an hour, a day or a month."""

from __future__ import annotations

import re
from datetime import datetime, timedelta, timezone
from typing import Literal, NamedTuple

from ..errors import InvalidInputError
from ..runtime.arguments import shown

Period = Literal["hour", "day", "month"]

_SPELLINGS: dict[Period, tuple[str, ...]] = {
    "hour": ("h", "hr", "hour", "1h"),
    "day": ("d", "day", "1d", "24h"),
    # A bare `m` is left out, since in a pace it means a minute.
    "month": ("mo", "mon", "month", "1mo", "30d"),
}


class Quota(NamedTuple):
    """`requests` in each calendar hour, day or month, in UTC."""

    requests: int
    period: Period

    @classmethod
    def parse(cls, text: str) -> Quota:
        """Read `300/d`, `1000/month` or `60/h`."""
        match = re.fullmatch(r"(\d{1,9}|\d{1,3}(?:,\d{3})+)/(\w+)", "".join(text.lower().split()))
        requests = int(match[1].replace(",", "")) if match else 0
        for period, spellings in _SPELLINGS.items():
            if match and requests and match[2] in spellings:
                return cls(requests, period)
        raise InvalidInputError(
            f"{shown(text)} is not a quota; write one or more requests per hour, day or month, "
            "such as 60/h, 300/d or 1000/month, or off"
        )

    def period_at(self, now: float) -> tuple[float, float]:
        """The start and the end of the period that contains `now`. All three are Unix times."""
        start = datetime.fromtimestamp(now, timezone.utc).replace(minute=0, second=0, microsecond=0)
        if self.period == "hour":
            end = start + timedelta(hours=1)
        elif self.period == "day":
            start = start.replace(hour=0)
            end = start + timedelta(days=1)
        else:
            start = start.replace(day=1, hour=0)
            end = (start + timedelta(days=31)).replace(day=1)
        return start.timestamp(), end.timestamp()

    def __str__(self) -> str:
        return f"{self.requests}/{self.period}"
