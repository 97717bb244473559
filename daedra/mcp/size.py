"""Keeping a tool's reply within the size that hosts accept. Hosts cut a larger one, or move it to a file."""

from __future__ import annotations

from collections.abc import Callable

#: How long results that did not fit into one reply wait for the call that continues it.
KEEP_SECONDS = 900.0
_CUT_NOTICE = (
    "\n\n[The reply was cut at the server's limit of {limit} bytes. Ask for less, such as a smaller max_length.]"
)
# Each attempt aims a little low, since the text that remains may take more bytes a character.
_MARGIN = 0.97


def byte_length(text: str) -> int:
    return len(text.encode(errors="replace"))


def shrink_to_fit(render: Callable[[int], str], length: int, max_bytes: int) -> str:
    """`render(length)`, with `length` reduced until the text fits or `length` is 1."""
    while True:
        text = render(length)
        size = byte_length(text)
        if size <= max_bytes or length <= 1:
            return text
        length = max(1, int(length * max_bytes / size * _MARGIN))


def cut(text: str, max_bytes: int, notice: str = "") -> str:
    """The last resort, for a reply that its tool could not shorten."""
    if byte_length(text) <= max_bytes:
        return text
    notice = notice or _CUT_NOTICE.format(limit=max_bytes)
    return text.encode(errors="replace")[: max_bytes - byte_length(notice)].decode(errors="ignore") + notice
