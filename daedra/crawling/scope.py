"""Which addresses belong to a crawl, and when two are the same page."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from urllib.parse import SplitResult, quote, unquote, urlsplit

from ..errors import InvalidInputError, RefusedError
from ..text.urls import canonical, clean_url, hash_route, host_of, without_credentials, without_tracking

_ASSET = re.compile(
    r"""\.(?:a?png|jpe?g|gif|webp|avif|svgz?|ico|bmp|tiff?|jp2|heic|psd|eps|css|wasm|woff2?|[ot]tf|eot|mp[34g]|m4[av]
    |mov|avi|mkv|webm|wav|flac|og[gv]|zip|t?gz|bz2|[xl]z|zst|7z|rar|tar|whl|jar|deb|rpm|apk|dmg|exe|msi|iso
    |ics|rss|atom|xml|webmanifest)$
    # Scripts and data, unless the name is a product's, as in /wiki/Node.js.
    |(?-i:/[a-z0-9_.-]+\.(?:m?js|json))$
    # Sphinx publishes each page's source beside it.
    |/_sources/""",
    re.IGNORECASE | re.VERBOSE,
)
_FILE_NAME = re.compile(r"\.(?:s?html?|xhtml|php|aspx?|jsp|md|txt|xml|gz|pdf|docx?|xlsx?|pptx?)$", re.IGNORECASE)
# `guide/index.html` is `guide/`, and `guide.md` is the Markdown copy of `guide` that llms.txt lists.
_OPTIONAL_SUFFIX = re.compile(r"(?:/(?:index|default)\.(?:html?|php|aspx?)(?:\.md)?|/index\.md|\.md)$", re.IGNORECASE)
# These names never mean anything else. Other session ids are found by sessions.py.
_SESSION_PARAMETER = re.compile(r"[?&](?:jsessionid|phpsessid|aspsessionid\w*)=[^&?]*", re.IGNORECASE)
#: ASP.NET makes a folder of it, as in `/(S(id))/`. In Markdown the brackets are escaped.
SESSION_FOLDER = r"/(?:\(|%28)(?:[A-Z](?:\(|%28)[\w-]+(?:\)|%29))+(?:\)|%29)"
_SESSION_IN_PATH = re.compile(
    rf"(?i:;(?:jsessionid|phpsessid|aspsessionid\w*|session_?id))=[^\s/?&#()<>]*|{SESSION_FOLDER}"
)
_NON_ASCII_ESCAPES = re.compile(r"(?:%[89a-f][0-9a-f])+", re.IGNORECASE)
_DATED_URL = re.compile(
    r"""(?:19|20)\d\d[-/_]\d\d?(?:[-/_]\d\d?)?(?:/?$|/?\?|&)   # ends in a date, such as /2024/05
    |[?&](?:year|month|week|day|date|ym)=                      # has a date parameter
    |/calendars?(?:/\d+/?$|\?.*\d)                             # is a numbered page of a calendar""",
    re.IGNORECASE | re.VERBOSE,
)
# A relative link on a page that is served at any depth gives /a/b/a/b/a/b without end.
_REPEATING_PATH = re.compile(r"((?:/(?!\d+/)[^/]+){1,4}?)\1\1/")
_MAX_URL_LENGTH = 2000


class OutOfScopeError(RefusedError):
    """A redirect was not followed."""


def stay_on_host(url: str, target: str) -> None:
    """A check for the redirects of `url`."""
    if host_of(target) != host_of(url):
        raise OutOfScopeError("it redirects to another host")


# Each step of recording a page asks for its key.
@lru_cache(maxsize=64)
def page_key(url: str) -> str:
    """A key that is the same for every spelling of a page's address."""
    # Escapes that are not UTF-8, such as those of Latin-1, would otherwise all become one replacement character.
    url = _NON_ASCII_ESCAPES.sub(lambda run: quote(unquote(run[0], errors="backslashreplace")), url)
    url = without_session_in_path(url)
    without_session = _SESSION_PARAMETER.sub(lambda match: "?" if match[0].startswith("?") else "", url)
    address, question_mark, query = canonical(without_session.replace("?&", "?")).partition("?")
    route = unquote(hash_route(url)).rstrip("/")
    return _OPTIONAL_SUFFIX.sub("", address) + question_mark + query + (f"/{route}" if route else "")


def without_session_in_path(text: str) -> str:
    return _SESSION_IN_PATH.sub("", text)


class Scope:
    """The site and folder that a crawl stays in. `root` is the address that `requested` led to, after redirects."""

    def __init__(self, requested: str, root: str, include: Sequence[str], exclude: Sequence[str]) -> None:
        requested = without_session_in_path(requested)
        self._root = urlsplit(without_session_in_path(root))
        self._include = include
        self._exclude = exclude
        self.origin = f"{self._root.scheme}://{self._root.netloc}"
        #: The folder of the root page, without the final slash.
        self.start = folder_of(self._root.path)
        #: The folder that is crawled, without the final slash. It is `start` or a folder above it.
        self.path = _crawled_folder(urlsplit(requested).path, self._root.path)
        self._folders = [self.path]
        asked = urlsplit(requested)
        if _site(asked) == _site(self._root) and asked.path.strip("/") and not _FILE_NAME.search(asked.path):
            # A folder's front page may be elsewhere, as when /help redirects to /help~7731.
            self._folders.append(folder_of(asked.path))

    def covers(self, url: str) -> bool:
        """Whether the address is on the site, and inside the crawled folder or the one that was asked for."""
        return self._path_in_folder(url) is not None

    def _path_in_folder(self, url: str) -> str | None:
        try:
            parts = urlsplit(url)
            if _site(parts) != _site(self._root):
                return None
        except ValueError:
            return None
        path = f"{unquote(without_session_in_path(parts.path))}/"
        return next((path[len(each) :] for each in map(unquote, self._folders) if path.startswith(f"{each}/")), None)

    def is_dated(self, url: str) -> bool:
        # A date in the crawled folder's own name says nothing about the pages in it.
        return bool(_DATED_URL.search(url.removeprefix(self.origin).removeprefix(self.path)))

    def address(self, link: str) -> str | None:
        """The address to request for a link; None unless the link leads to a page in scope."""
        if len(link) > _MAX_URL_LENGTH or not self.covers(link):
            return None
        try:
            parts = urlsplit(without_tracking(clean_url(link)))
        except InvalidInputError:
            return None
        # Using the root's scheme and host saves a redirect.
        url = self.origin + parts.path + (f"?{parts.query}" if parts.query else "") + hash_route(link)
        relative_path = self._path_in_folder(url) or "/"
        if "/../" in relative_path or _REPEATING_PATH.search(relative_path) or self._matches(url, self._exclude):
            return None
        if _ASSET.search(relative_path.removesuffix("/")):
            # Only a glob with a file extension, such as *.json, asks for assets. `api/*` means the folder's pages.
            file_globs = [glob for glob in self._include if "." in glob.rpartition("/")[2] and not glob.endswith("*")]
            return url if self._matches(url, file_globs) else None
        return url

    def check_redirect(self, target: str) -> None:
        if self.address(target) is None:
            raise OutOfScopeError(f"it redirects out of the crawl's scope, to {without_credentials(target)}")

    def is_wanted(self, url: str) -> bool:
        """Whether the page passes `include` and `exclude`, and so belongs in the result."""
        return not self._matches(url, self._exclude) and (not self._include or self._matches(url, self._include))

    def _matches(self, url: str, globs: Sequence[str]) -> bool:
        """A glob may match the whole address, its path, its path below the root, or a folder that contains it."""
        if not globs:
            return False
        url = without_session_in_path(url)
        parts = urlsplit(url)
        below_root = [parts.path.removeprefix(folder)[1:] for folder in self._folders]
        paths = (parts.path, parts.path[1:], *below_root, url.partition("?")[0])
        spellings = {*paths, *(f"{path}?{parts.query}" for path in paths if parts.query)}
        route = hash_route(url).lstrip("#!")
        if route:
            spellings |= {url, route, route[1:]}
        spellings |= set(map(unquote, spellings))
        patterns = [pattern for glob in globs for pattern in (glob, glob.rstrip("/") + "/*")]
        return any(fnmatchcase(spelling, pattern) for spelling in spellings for pattern in patterns)


def _crawled_folder(requested_path: str, root_path: str) -> str:
    """The root's folder, unless a redirect led deeper than the folder that the caller asked for."""
    requested_folder = folder_of(requested_path)
    root_folder = folder_of(root_path)
    if not root_folder.startswith(f"{requested_folder}/"):
        return root_folder
    if requested_folder:
        # /docs/ redirected to its first page, such as /docs/intro.
        return requested_folder
    if root_path.endswith("/"):
        # The front page redirected to a folder, such as /en/.
        return root_folder
    # The front page redirected to a page: /docs/start/intro gives /docs, and /intro gives the whole site.
    folders = root_path.split("/")[1:-1]
    return f"/{folders[0]}" if folders else ""


def folder_of(path: str) -> str:
    return (path.rpartition("/")[0] if _FILE_NAME.search(path) else path).rstrip("/")


def _site(parts: SplitResult) -> tuple[str, int | None]:
    """The host and port, ignoring `www.` and the default ports."""
    host = (parts.hostname or "").removeprefix("www.")
    port = None if parts.port in (80, 443) else parts.port
    return host, port
