"""What became of a page since it was last read."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

ChangeStatus = Literal["added", "changed", "unchanged", "gone", "failed"]


@dataclass(frozen=True, slots=True)
class Change:
    url: str
    status: ChangeStatus
    #: Of a page that has changed: a unified diff of its Markdown.
    diff: str = ""
    #: Of a page that has failed: why.
    reason: str = ""

    def to_dict(self) -> dict[str, str]:
        reason = {"reason": self.reason} if self.reason else {}
        return {"url": self.url, "status": self.status, "diff": self.diff, **reason}
