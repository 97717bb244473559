"""Leaving out the views that a wiki or a forum has of each page: its editor, its history, its earlier versions.

A page must both be marked `noindex` and have the address of such a view. Neither is enough, since whole manuals are
marked so, and an article may be called History.
"""

from __future__ import annotations

import re
from urllib.parse import unquote, urlsplit

from ..models.page import Page
from .scope import page_key
from .state import CrawlState

_TOOL = re.compile(
    r"""[?&](?:action|do)=(?:edit\w*|history|revisions|diff|info|raw|source|print\w*|backlink|login)\b
    |[?&](?:oldid|diff|rev|revision|printable|print|veaction|replytocom)=
    |[/=]Special:\w+
    |(?<=\w)/[_+]?(?:edit|history|revisions?|diff|blame)/?$""",
    re.VERBOSE,
)
# A wiki in another language has another name for `Special:`.
_NAMESPACE = re.compile(r"[/=][^\W\d]+:\w")
_PAGING_PARAMETERS = ("page", "p", "pg", "start", "offset", "from")
# When so many pages of one tool were left out, and none was kept, its other pages are not requested.
_SAMPLES = 3


def tool_of(url: str) -> str | None:
    """The part of the address that names a tool, such as `action=edit`."""
    match = _TOOL.search(unquote(url), len("https://"))
    return match[0][1:] if match else None


class ToolPages:
    def __init__(self, state: CrawlState) -> None:
        self._state = state
        self._observations = state.observations

    def leaves_out(self, page: Page, *, is_root: bool) -> bool:
        """Call it once for each page that is read."""
        if is_root:
            if page.noindex:
                self._observations.add("the root is noindex")
            return False
        tool = tool_of(page.url)
        if "the root is noindex" in self._observations:
            # The mark then says little, so only a parameter such as `action=edit` counts.
            is_left_out = page.noindex and tool is not None and "=" in tool
        else:
            is_left_out = page.noindex and (tool is not None or self._is_other_view(page.url))
        if tool and is_left_out:
            samples = [f"tool left out: {count} {tool}" for count in range(1, _SAMPLES + 1)]
            self._observations.add(next((each for each in samples if each not in self._observations), samples[-1]))
        elif tool:
            self._observations.add(f"tool kept: {tool}")
        self._state.progress.tool_pages += is_left_out
        return is_left_out

    def need_not_be_read(self, url: str) -> bool:
        tool = tool_of(url)
        if tool is None or f"tool kept: {tool}" in self._observations:
            return False
        return f"tool left out: {_SAMPLES} {tool}" in self._observations

    def _is_other_view(self, url: str) -> bool:
        """For tools whose names are not known: it is in a namespace, or adds a parameter to a page that was read."""
        parts = urlsplit(url)
        if _NAMESPACE.search(unquote(f"{parts.path}?{parts.query}")):
            return True
        pairs = parts.query.split("&")
        # A lone parameter is as likely to choose the page itself.
        for pair in pairs if len(pairs) > 1 else ():
            shorter = parts._replace(query="&".join(other for other in pairs if other != pair)).geturl()
            if pair.partition("=")[0] not in _PAGING_PARAMETERS and page_key(shorter) in self._state.read_keys:
                return True
        return False
