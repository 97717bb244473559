"""What a caller asks the Reader for, and what is known while that is being read."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from ..errors import DaedraError
from ..models.login import Login, origin_of
from ..models.page import LoadedPage
from ..models.source import Conversion, ReadOptions
from ..net.downloader import DownloadPolicy, RedirectCheck
from ..net.messages import Reply
from ..net.transport import MAX_REDIRECTS, too_many_redirects
from ..runtime.deadline import Deadline
from ..text.urls import hash_route, without_credentials

#: The name of the direct route, as `Page.via` shows it.
DIRECT = "local"
#: The same for the two routes that read pages which need JavaScript.
BROWSER = "browser"
SOURCE = "source"
#: The name of the route that asks a site reader first. `Page.via` shows the reader's own name.
SITE_READER = "site-reader"


@dataclass(frozen=True)
class ReadRequest:
    """Every choice of the caller that can change the page.

    It is also the page's key in the cache, so calls that differ in any field never get each other's page.
    """

    #: As `clean_url` gives it. The Reader ignores a fragment, unless it is a hash route.
    url: str
    options: ReadOptions = field(default_factory=ReadOptions)
    #: Let Firecrawl read a page that is blocked or has no text.
    fallback: bool = False
    #: The caller's own headers, with the password that the address held.
    login: Login | None = None
    #: Let the Wayback Machine give a page that is gone.
    archive: bool = False
    #: The Reader moves the address's fragment here if it changes what a site reader reads.
    fragment: str = ""
    #: One of RENDER_MODES.
    render: str = "auto"
    #: Such as `#/guide`. `without_fragment` moves it here from the address.
    hash_route: str = ""
    #: As `Request.chosen_by`, if the address is not the caller's own, such as a link that a crawl follows.
    chosen_by: frozenset[str] = frozenset()

    @property
    def wants_plain_page(self) -> bool:
        """Whether the options are about the page's own HTML, which a site reader does not give."""
        return bool(self.options.selector or self.options.full or self.options.anchors or self.render == "always")

    def without_fragment(self) -> ReadRequest:
        return replace(self, url=self.url.partition("#")[0], hash_route=hash_route(self.url) or self.hash_route)

    @property
    def has_credentials(self) -> bool:
        return self.login is not None or without_credentials(self.url) != self.url


@dataclass
class ReadJob:
    """One request on its way through the routes. It belongs to one thread."""

    request: ReadRequest
    deadline: Deadline
    policy: DownloadPolicy = field(default_factory=DownloadPolicy)
    #: The caller's own check of each redirect and meta refresh.
    check_redirect: RedirectCheck | None = None
    #: Whether downloads are taken from the cache and left there.
    cache_downloads: bool = True
    #: The site's reply to `request.url`, if the caller has downloaded it already.
    first_reply: Reply | None = None
    #: A limit for converting the page, if `deadline` covers more than this page.
    conversion_seconds: float | None = None

    #: The site's latest successful reply, kept even if it could not be converted.
    last_reply: Reply | None = field(default=None, init=False)
    #: What the converter made of `last_reply`, kept even if it has no content.
    last_conversion: Conversion | None = field(default=None, init=False)
    #: What the direct route read of a page that scripts would complete. It is the answer if nothing does better.
    provisional_page: LoadedPage | None = field(default=None, init=False)
    #: The error of each route that has failed, by the route's name, in the order tried.
    errors: dict[str, DaedraError] = field(default_factory=dict, init=False)
    # A set, because a retry passes through the same redirects again.
    _redirect_targets: set[str] = field(default_factory=set, init=False)

    @property
    def direct_error(self) -> DaedraError | None:
        """Why the site itself did not give the page. The later routes decide by it whether they can help."""
        return self.errors.get(DIRECT)

    @property
    def choosers(self) -> frozenset[str]:
        """`Request.chosen_by` for every request after the first: the page's origin, and all that it has led to."""
        led_to = self.last_reply.choosers if self.last_reply else frozenset()
        return self.request.chosen_by | {origin_of(self.request.url)} | led_to

    def before_redirect(self, target: str) -> None:
        """Raise if a redirect or a meta refresh must not be followed. The two kinds share one limit."""
        if self.check_redirect:
            self.check_redirect(target)
        self._redirect_targets.add(target)
        if len(self._redirect_targets) > MAX_REDIRECTS:
            raise too_many_redirects()
