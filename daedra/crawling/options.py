"""What a crawl is asked to do."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import KW_ONLY, dataclass, field

from ..errors import InvalidInputError
from ..models.login import Login
from ..models.query import MAX_QUERY_LENGTH
from ..runtime.arguments import RENDER_MODES, choice, optional_text, shown, whole_number
from ..text.urls import clean_url, without_credentials

DEFAULT_MAX_PAGES = 25
MAX_PAGES = 100_000
#: The limit for a crawl whose result holds the text of all its pages.
MAX_PAGES_IN_MEMORY = 500
MAX_CONCURRENCY = 16
MAX_DEPTH = 5
MAX_DELAY_MS = 60_000
MAX_GLOBS = 100
MAX_GLOB_LENGTH = 500


@dataclass(frozen=True)
class CrawlOptions:
    """Raises InvalidInputError, naming the argument and its valid values."""

    root_url: str
    _: KW_ONLY
    max_pages: int = DEFAULT_MAX_PAGES
    concurrency: int = 4
    depth: int | None = None
    delay_ms: int = 0
    ignore_robots: bool = False
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    query: str | None = None
    urls_only: bool = False
    links: bool = True
    render: str = "auto"
    headers: Mapping[str, str] | None = field(default=None, repr=False)
    #: Made of `headers` and of a password in `root_url`, which is taken out of the address.
    login: Login | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        whole_number("max_pages", self.max_pages, 1, MAX_PAGES)
        whole_number("concurrency", self.concurrency, 1, MAX_CONCURRENCY)
        whole_number("delay_ms", self.delay_ms, 0, MAX_DELAY_MS)
        if self.depth is not None:
            whole_number("depth", self.depth, 1, MAX_DEPTH)
        if len(optional_text("query", self.query) or "") > MAX_QUERY_LENGTH:
            raise InvalidInputError(f"the query is longer than {MAX_QUERY_LENGTH} characters")
        object.__setattr__(self, "render", choice("render", self.render, RENDER_MODES))
        root_url = clean_url(self.root_url).partition("#")[0]
        object.__setattr__(self, "login", Login.of(root_url, self.headers))
        object.__setattr__(self, "root_url", without_credentials(root_url))
        for name in ("include", "exclude"):
            object.__setattr__(self, name, _globs(name, getattr(self, name)))

    def with_root(self, root_url: str) -> CrawlOptions:
        """For another root at the same origin."""
        return self._with("root_url", root_url)

    def with_max_pages(self, max_pages: int) -> CrawlOptions:
        return self._with("max_pages", min(max_pages, MAX_PAGES))

    def _with(self, name: str, value: object) -> CrawlOptions:
        # `dataclasses.replace` would lose the password that was in the root's address.
        options = copy(self)
        object.__setattr__(options, name, value)
        return options


def check_result_fits(max_pages: object, *, urls_only: bool) -> None:
    """For a crawl that keeps every page until its end."""
    if urls_only:
        return
    try:
        whole_number("max_pages", max_pages, 1, MAX_PAGES_IN_MEMORY)
    except InvalidInputError as error:
        raise InvalidInputError(f"{error}; --output, iter_crawl and urls_only take up to {MAX_PAGES:,}") from None


def _globs(name: str, value: object) -> tuple[str, ...]:
    """Accepts one glob, several, or None."""
    globs = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value or ""]
    all_valid = all(isinstance(glob, str) and len(glob) <= MAX_GLOB_LENGTH for glob in globs)
    if len(globs) > MAX_GLOBS or not all_valid:
        raise InvalidInputError(
            f"{name} must be at most {MAX_GLOBS} globs such as */api/*, each of at most {MAX_GLOB_LENGTH} characters, "
            f"not {shown(value)}"
        )
    return tuple(filter(None, (str(glob).strip() for glob in globs)))
