"""What `watch` last saw of each page: one private JSON file each, which nothing but the user deletes."""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

from ..errors import StoreError
from ..models.page import Page
from .disk import replace_file

_FORMAT_VERSION = 1


@dataclass(frozen=True)
class Baseline:
    #: The address after redirects.
    url: str
    title: str
    #: The watched part of the page, which is what a diff is of.
    text: str
    #: When the request for it began, in seconds since the epoch.
    read_at: float
    #: This and the next four describe the page as a whole, by which an outage is recognised.
    main_text: str
    links: list[str]
    page_format: str
    incomplete: bool
    has_password_field: bool
    etag: str | None = None
    last_modified: str | None = None
    is_gone: bool = False
    #: The three fields of a DoubtHistory.
    doubt: str | None = None
    times_doubted: int = 0
    doubted_since: float = 0.0

    def page(self) -> Page:
        return Page(
            self.url,
            self.title,
            self.main_text,
            word_count=0,
            links=tuple(self.links),
            timestamp="",
            format=self.page_format,
            incomplete=self.incomplete,
            has_password_field=self.has_password_field,
        )


class BaselineFile:
    """`watched` says what is watched: the address and how it is narrowed. To save, hold the folder's lock."""

    def __init__(self, folder: Path, watched: dict[str, str | None]) -> None:
        self._watched = watched
        digest = hashlib.sha256(json.dumps(watched, sort_keys=True).encode()).hexdigest()
        self.path = folder / f"{digest[:32]}.json"

    def load(self) -> Baseline | None:
        """A file that cannot be read is an error, because starting again would hide a change."""
        try:
            stored = json.loads(self.path.read_bytes())
            if stored["format"] > _FORMAT_VERSION:
                raise StoreError(f"a newer daedra wrote the baseline {self.path}; upgrade this one")
            return Baseline(**stored["baseline"])
        except FileNotFoundError:
            return None
        except OSError as error:
            raise StoreError(f"cannot read the baseline {self.path}: {error.strerror or error}") from error
        except (ValueError, TypeError, KeyError) as error:
            raise StoreError(f"the baseline {self.path} is damaged; delete it to record the page anew") from error

    def save(self, baseline: Baseline) -> None:
        stored = {"format": _FORMAT_VERSION, "watched": self._watched, "baseline": asdict(baseline)}
        replace_file(self.path, [json.dumps(stored)], self.path.with_suffix(".tmp"), private=True)
