"""Reddit has no open route, so its addresses fail at once with the reason."""

from __future__ import annotations

from ...errors import BlockedError
from .base import Address, FinalError, SiteContext, SiteReader, Steps

# Pictures and videos are on other hosts, such as i.redd.it, which are left alone.
_HOSTS = ("reddit.com", "old.reddit.com", "new.reddit.com", "np.reddit.com", "m.reddit.com", "sh.reddit.com", "redd.it")
_REASON = (
    "Reddit admits only clients that it has approved, so daedra does not ask it; "
    "use the search result's description, or look for another source"
)


class RedditReader(SiteReader):
    name = "reddit"
    examples = ("https://www.reddit.com/r/tides/comments/abc123/spring_tides/", "https://redd.it/abc123")

    def match(self, address: Address) -> Address | None:
        return address if address.host in _HOSTS and address.path != "/robots.txt" else None

    def read(self, target: Address, context: SiteContext) -> Steps[None]:
        raise FinalError(BlockedError(_REASON))
