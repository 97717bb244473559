"""A Google News link hides the article's address, so it fails at once with the reason."""

from __future__ import annotations

from ...errors import BlockedError
from .base import Address, FinalError, SiteContext, SiteReader, Steps

_REASON = (
    "a Google News link does not reveal the article's address to programs; "
    "search for the headline on the publisher's site, and read that result"
)


class GoogleNewsReader(SiteReader):
    name = "google-news"
    examples = ("https://news.google.com/rss/articles/CBMiabc?oc=5", "https://news.google.com/read/CBMiabc")

    def match(self, address: Address) -> Address | None:
        is_article = address.path.startswith(("/rss/articles/", "/articles/", "/read/"))
        return address if address.host == "news.google.com" and is_article else None

    def read(self, target: Address, context: SiteContext) -> Steps[None]:
        raise FinalError(BlockedError(_REASON))
