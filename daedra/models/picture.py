"""A picture of a page, for what its text cannot say."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Picture:
    #: A whole image file.
    body: bytes = field(repr=False)
    #: That of PNG, JPEG, GIF or WebP.
    content_type: str
    #: In pixels.
    width: int
    height: int
    #: Which page of how many this is, and what may be missing from it.
    notes: tuple[str, ...] = ()
