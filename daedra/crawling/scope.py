"""Which addresses belong to a crawl, and when two are the same page."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from urllib.parse import SplitResult, unquote, urlsplit

from ..errors import InvalidInputError
from ..models.urls import canonical, clean_url, without_tracking

_ASSET = re.compile(
    r"""\.(?:a?png|jpe?g|gif|webp|avif|svgz?|ico|bmp|tiff?|heic|psd|eps|css|wasm|woff2?|[ot]tf|eot|mp[34g]|m4[av]
    |mov|avi|mkv|webm|wav|flac|og[gv]|zip|t?gz|bz2|[xl]z|zst|7z|rar|tar|whl|jar|deb|rpm|apk|dmg|exe|msi|iso
    |ics|rss|atom|xml|webmanifest)$
    # Scripts and data, unless the name is a product's, as in /wiki/Node.js.
    |(?-i:/[a-z0-9_.-]+\.(?:m?js|json))$
    # Sphinx publishes each page's source beside it.
    |/_sources/""",
    re.IGNORECASE | re.VERBOSE,
)
_FILE_NAME = re.compile(r"\.(?:s?html?|xhtml|php|aspx?|jsp|md|txt|xml|gz|pdf|docx?|xlsx?|pptx?)$", re.IGNORECASE)
# `guide/index.html` is `guide/`, and `guide.md` is the twin that llms.txt lists for `guide`.
_SPELLING = re.compile(r"(?:/(?:index|default)\.(?:html?|php|aspx?)(?:\.md)?|/index\.md|\.md)$", re.IGNORECASE)
_SESSION = re.compile(r"[;?&](?:jsessionid|phpsessid|aspsessionid\w*|session_?id)=[^&?]*", re.IGNORECASE)
# A relative link on a page that is served at any depth gives /a/b/a/b/a/b without end.
_ENDLESS = re.compile(r"((?:/(?!\d+/)[^/]+){1,4}?)\1\1/")
_LONGEST_URL = 2000


def page_key(url: str) -> str:
    """Equal for the spellings of one page."""
    without_session = _SESSION.sub(lambda match: "?" if match[0][0] == "?" else "", url)
    address, mark, query = canonical(without_session.replace("?&", "?")).partition("?")
    return _SPELLING.sub("", address) + mark + query


class Scope:
    """The site and sub-path of `root`, which is where `asked` led."""

    def __init__(self, asked: str, root: str, include: Sequence[str], exclude: Sequence[str]) -> None:
        self._root = urlsplit(root)
        self._include, self._exclude = include, exclude
        self.origin = f"{self._root.scheme}://{self._root.netloc}"
        #: The folder that the root led to, and the one that is crawled; both without the final slash.
        self.start = self.path = _folder(self._root.path)
        given = _folder(urlsplit(asked).path)
        # A folder that forwards to its first page, as /docs/ to /docs/intro, is still the folder.
        if self.start.startswith(f"{given}/"):
            if given:
                self.path = given
            elif not self._root.path.endswith("/"):
                self.path = "/".join(self._root.path.split("/")[:-1][:2])

    def covers(self, url: str) -> bool:
        try:
            parts = urlsplit(url)
            return _site(parts) == _site(self._root) and f"{unquote(parts.path)}/".startswith(f"{unquote(self.path)}/")
        except ValueError:
            return False

    def address(self, link: str) -> str | None:
        """The link with the root's scheme and host, which spares a redirect; None unless it is a page in scope."""
        if len(link) > _LONGEST_URL or not self.covers(link):
            return None
        try:
            parts = urlsplit(without_tracking(clean_url(link)))
        except InvalidInputError:
            return None
        url = self.origin + parts.path + (f"?{parts.query}" if parts.query else "")
        below = unquote(parts.path)[len(unquote(self.path)) :] + "/"
        if "/../" in below or _ENDLESS.search(below) or self._matches(url, self._exclude):
            return None
        # A glob that ends in a wildcard means a folder's pages, not its images.
        named = [glob for glob in self._include if "." in glob.rpartition("/")[2] and not glob.endswith("*")]
        return None if _ASSET.search(below[:-1]) and not self._matches(url, named) else url

    def is_wanted(self, url: str) -> bool:
        return not self._matches(url, self._exclude) and (not self._include or self._matches(url, self._include))

    def _matches(self, url: str, globs: Sequence[str]) -> bool:
        """A glob may describe the whole address, its path, or its path below the root. A folder's covers its pages."""
        if not globs:
            return False
        parts = urlsplit(url)
        paths = (parts.path, parts.path[1:], parts.path.removeprefix(self.path)[1:], url.partition("?")[0])
        spellings = {*paths, *(f"{path}?{parts.query}" for path in paths if parts.query)}
        spellings |= set(map(unquote, spellings))
        patterns = [pattern for glob in globs for pattern in (glob, glob.rstrip("/") + "/*")]
        return any(fnmatchcase(spelling, pattern) for spelling in spellings for pattern in patterns)


def _folder(path: str) -> str:
    return (path.rpartition("/")[0] if _FILE_NAME.search(path) else path).rstrip("/")


def _site(parts: SplitResult) -> tuple[str, int | None]:
    return (parts.hostname or "").removeprefix("www."), None if parts.port in (80, 443) else parts.port
