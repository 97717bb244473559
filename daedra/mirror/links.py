"""Making the links between mirrored pages lead to their files."""

from __future__ import annotations

from collections.abc import Callable
from urllib.parse import quote

from ..markdown.inline_reader import rewrite_addresses
from ..markdown.outline import changed_outside_code
from ..text.urls import hash_route


def with_relative_links(text: str, file_name: Callable[[str], str | None]) -> str:
    """`file_name` gives the file for an address, or None. Other links, images and code stay as they are."""

    def relative(address: str, is_image: bool) -> str:
        name = file_name(address) if address.startswith(("http://", "https://")) and not is_image else None
        if name is None:
            return address
        # In a single-page app the fragment names the page itself.
        fragment = "" if hash_route(address) else address.partition("#")[2]
        return quote(name) + (f"#{fragment}" if fragment else "")

    return changed_outside_code(text, lambda prose: rewrite_addresses(prose, relative))
