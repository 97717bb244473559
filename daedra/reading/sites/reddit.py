"""Reddit has no open route, so its addresses fail at once with the reason."""

from __future__ import annotations

from ...errors import BlockedError
from ...text.urls import host_matches
from .base import Address, FinalError, SiteContext, SiteReader, Steps

# Pictures and videos are on other hosts, such as i.redd.it, which are left alone.
_HOSTS = ("reddit.com", "old.reddit.com", "new.reddit.com", "np.reddit.com", "m.reddit.com", "sh.reddit.com", "redd.it")
# Any subdomain, such as a language's, shows the posts. Some also have pages of their own that are open.
_POST_PATHS = ("/r/", "/u/", "/user/", "/comments/")
_REASON = (
    "Reddit admits only clients that it has approved, so daedra does not ask it; "
    "use the search result's description, or look for another source"
)


class RedditReader(SiteReader):
    name = "reddit"
    examples = (
        "https://www.reddit.com/r/tides/comments/abc123/spring_tides/",
        "https://de.reddit.com/r/tides/",
        "https://redd.it/abc123",
    )

    def match(self, address: Address) -> Address | None:
        is_main_site = address.host in _HOSTS and address.path != "/robots.txt"
        is_post = host_matches(address.host, "reddit.com") and address.path.startswith(_POST_PATHS)
        return address if is_main_site or is_post else None

    def read(self, target: Address, context: SiteContext) -> Steps[None]:
        raise FinalError(BlockedError(_REASON))
