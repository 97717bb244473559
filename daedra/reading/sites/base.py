"""The contract of a site reader: match an address, build requests, parse their replies."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar
from urllib.parse import parse_qsl, urlsplit

from ...backends.common.failures import failure
from ...errors import DaedraError
from ...models.source import MAX_HTML_BYTES, ReadOptions
from ...net.messages import Reply, Request
from ...runtime.deadline import Deadline
from ...services.service import Service

MARKDOWN = "text/markdown; charset=utf-8"


class Address(NamedTuple):
    """An address in parts. `host` has no leading `www.`, and `path` keeps its percent-encoding."""

    url: str
    host: str
    path: str
    query: Mapping[str, str]

    @classmethod
    def parse(cls, url: str) -> Address:
        parts = urlsplit(url)
        # The port stays in `host`, because a server on another port is not the site that a reader knows.
        return cls(url, parts.netloc.removeprefix("www."), parts.path, dict(parse_qsl(parts.query)))


@dataclass(frozen=True)
class SiteContext:
    """What a reader may know besides the address. Keys are not here: see `ApiCall.add_key`."""

    options: ReadOptions
    deadline: Deadline
    #: The address's fragment, if it matches the reader's `fragment_pattern`.
    fragment: str = ""
    #: The reply to a plain request for the address, if the reader has `needs_page`.
    page: Reply | None = None
    #: Set when the reader's last document was only a meta refresh to this address.
    refresh_url: str | None = None
    #: The names of the services that have a key.
    services_with_key: frozenset[str] = frozenset()


def check_status(reply: Reply) -> None:
    if not reply.ok:
        raise failure(reply)


def with_bearer_token(request: Request, key: str) -> Request:
    """The usual `ApiCall.add_key`."""
    return replace(request, headers={**request.headers, "Authorization": f"Bearer {key}"})


@dataclass(frozen=True)
class ApiCall:
    """One request that a reader wants sent."""

    #: The service whose address, key, pace and quota apply. None downloads it like any page, through the guard.
    service: str | None
    request: Request
    #: With this, a 404 or 410 ends the reading with this message, and the plain page is not tried.
    not_found: str | None = None
    #: Raises the error that a service's reply stands for. It may return the seconds of a cooldown that it asks for.
    check: Callable[[Reply], float | None] = check_status
    #: Gives the request with the service's key in it. It is called only if there is a key.
    add_key: Callable[[Request, str], Request] | None = None
    max_bytes: int = MAX_HTML_BYTES


@dataclass(frozen=True)
class SiteDocument:
    """What a reader found: Markdown, or bytes in any format that daedra reads."""

    body: str | bytes = field(repr=False)
    content_type: str | None = MARKDOWN
    title: str | None = None
    author: str | None = None
    #: ISO 8601.
    published: str | None = None
    #: Shown as `Page.url`. By default, the address that was asked for.
    url: str | None = None
    #: What the body's links are relative to. By default, `url`. It must pass the allow and deny lists.
    base_url: str | None = None
    notes: tuple[str, ...] = ()
    #: A request failed, and another try may read more.
    partial: bool = False


class FinalError(Exception):
    """Raised by a reader to say that the plain page would not help. The caller gets `error`."""

    def __init__(self, error: DaedraError) -> None:
        super().__init__(str(error))
        self.error = error


Result = TypeVar("Result")
#: A generator that yields calls, is sent their replies, and returns a result.
Steps = Generator[ApiCall, Reply, Result]


class SiteReader(ABC):
    """Reads one site through what it offers to programs. It never sleeps, caches or opens a socket, and keeps no state.

    Requests name a service's real address; the client applies `DAEDRA_<NAME>_URL`.
    """

    #: Lower-case letters, digits and hyphens. It is shown as `Page.via`, and named in DAEDRA_EXCLUDE_READERS.
    name: str
    #: One address of each kind that it reads. No other reader may match them.
    examples: tuple[str, ...] = ()
    #: For a reader in `extra_readers`: the services that it calls, apart from those that daedra knows.
    services: tuple[Service, ...] = ()
    #: A regular expression for the fragments that change what is read. Other fragments only choose a section.
    fragment_pattern: str | None = None
    #: The address alone does not identify the site, so the reader is shown the plain page first.
    needs_page: bool = False
    #: It asks only the page's own origin, so it may read a page that has a login. Other readers leave such a page.
    works_with_login: bool = False
    #: Asked only when the plain page has failed.
    last_resort: bool = False

    @abstractmethod
    def match(self, address: Address) -> Any:
        """None if the address is not this reader's. Any other value is passed to `read`. It must be quick."""

    @abstractmethod
    def read(self, target: Any, context: SiteContext) -> Steps[SiteDocument | None]:
        """A generator: `reply = yield ApiCall(...)`. A call that fails raises its DaedraError at the `yield`.

        Returning None, or raising a DaedraError, leaves the address to the plain page. FinalError does not.
        """
