"""Addresses: reading them as people paste them, comparing them, and matching them against sites."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit, urlunsplit

from ..errors import InvalidInputError
from ..runtime.arguments import shown

MAX_URL_LENGTH = 8192
DEFAULT_PORTS = {"http": 80, "https": 443}
_TRACKING = re.compile(
    r"(?:utm_\w+|[gdf]b?clid|[gw]braid|gad_source|msclkid|yclid|twclid|igshid|srsltid|mc_[ce]id|_ga|_gl|_hsenc|_hsmi"
    r"|mkt_tok|ref_src|ref_url)(?:=|$)",
    re.IGNORECASE,
)
# "localhost:8080/x" has a port where "mailto:x" has a scheme.
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
# `user:pass/word@`. Digits before the slash would be a port, as in example.org:8080/@name.
_UNESCAPED_PASSWORD = re.compile(r"([a-z][a-z0-9+.-]*://)[^/?#@:\[]*:(?!\d*[/?#])[^/?#@]*[/?#].*@", re.IGNORECASE)
_HOST = re.compile(r"[a-z0-9_-]+(?:\.[a-z0-9_-]+)*|[0-9a-f.:]*:[0-9a-f.:]*")
_KEPT_UNQUOTED = "%/?:@!$&'()*+,;=~[]"


def ascii_host(host: str) -> str:
    """A host name as DNS has it: lower case, in Punycode, without the final dot. Raises ValueError."""
    if not host.isascii():
        import idna  # Comes with requests. The standard codec follows the 2003 rules and turns ß into ss.

        host = idna.encode(host, uts46=True).decode()
    host = host.lower().removesuffix(".")
    if not _HOST.fullmatch(host) or len(host) > 253 or any(len(label) > 63 for label in host.split(".")):
        raise ValueError(f"{shown(host)} is not a host name")
    return host


def clean_url(pasted: object) -> str:
    """An http(s) address in its ASCII form. Spaces and quotes around it go, and a missing scheme is added."""
    if not isinstance(pasted, str) or not pasted.strip():
        raise InvalidInputError(f"the URL must be text such as https://example.org/page, not {shown(pasted)}")
    if len(pasted) > MAX_URL_LENGTH:
        raise InvalidInputError(f"the URL has {len(pasted)} characters; the limit is {MAX_URL_LENGTH}")
    text = pasted.strip().strip("\ufeff\u200b")
    if text[:1] + text[-1:] in ("<>", '""', "''", "``"):
        text = text[1:-1].strip()
    if markdown_link := re.fullmatch(r"\[[^\]]*\]\((\S+)\)", text):
        text = markdown_link[1]
    # As a host, the prefix of a DOI would be read as a short form of a private IP address.
    if doi := re.fullmatch(r"(?i)(?:doi: ?)?(10\.\d{4,9}/\S+)", text):
        text = "https://doi.org/" + doi[1].replace("#", "%23").replace("?", "%3F")
    if _UNESCAPED_PASSWORD.match(text):
        raise InvalidInputError(
            f"the password for {shown(without_credentials(text))} has a /, ? or #; write these as %2F, %3F and %23"
        )
    has_scheme = bool(_SCHEME.match(text))
    try:
        parts = urlsplit(text if has_scheme else "//" + text.removeprefix("//"))
        if has_scheme and parts.scheme not in DEFAULT_PORTS:
            if parts.scheme != "mailto" and "@" in parts.path.partition("/")[0]:
                raise ValueError("an address with user:password@ must start with http:// or https://")
            raise ValueError(f"only http and https are read, not {parts.scheme}:")
        if not parts.hostname:
            raise ValueError("it has no host")
        host, port = ascii_host(parts.hostname), parts.port
        # A server on a port of its own, such as localhost:8000, rarely has a certificate.
        scheme = parts.scheme or ("https" if port in (None, 443, 8443) else "http")
        user, at, _ = parts.netloc.rpartition("@")
        netloc = user + at + (f"[{host}]" if ":" in host else host)
        netloc += "" if port in (None, DEFAULT_PORTS[scheme]) else f":{port}"
        path, query = (quote(part, _KEPT_UNQUOTED) for part in (parts.path or "/", parts.query))
    except ValueError as error:
        raise InvalidInputError(f"{shown(without_credentials(text))} is not a web address: {error}") from error
    return urlunsplit((scheme, netloc, path, query, parts.fragment))


def without_credentials(url: str) -> str:
    """The address without `user:password@`, for showing."""
    if unescaped := _UNESCAPED_PASSWORD.match(url):
        return unescaped[1] + url[unescaped.end() :]
    return re.sub(r"^((?:[^/?#@]*//)?)[^/?#]*@", r"\1", url)


def host_of(url: str) -> str:
    """The host of an http(s) address, or "" for anything else."""
    try:
        parts = urlsplit(url)
        return ascii_host(parts.hostname or "") if parts.scheme in DEFAULT_PORTS else ""
    except ValueError:
        return ""


def host_matches(host: str, domain: str) -> bool:
    """Whether `host` is `domain` or below it, by whole labels: netflix.com is not below x.com."""
    return host == domain or host.endswith("." + domain)


def without_tracking(url: str) -> str:
    address, hash_mark, fragment = url.partition("#")
    path, _, query = address.partition("?")
    kept = "&".join(pair for pair in query.split("&") if not _TRACKING.match(pair))
    return path + (f"?{kept}" if kept else "") + hash_mark + fragment


def hash_route(url: str) -> str:
    """The fragment, with its `#`, if it names a page of a single-page app, as `#/guide` and `#!/guide` do. Else ""."""
    # A second `#` names a place within that page.
    fragment = url.partition("#")[2].partition("#")[0]
    return f"#{fragment}" if fragment.startswith(("/", "!/")) and fragment.strip("!/") else ""


def pages_in_fragment(url: str) -> str | None:
    """PDF viewers open `file.pdf#page=3` at that page, so it is read from there on."""
    match = re.search(r"\.pdf(?:\?[^#]*)?#page=([1-9]\d{0,5})\b", url, re.IGNORECASE)
    return f"{match[1]}-" if match else None


def page_for_picture(url: str, page: int) -> int:
    """The page in the address's fragment, unless the caller has asked for a later page than the first."""
    pages = pages_in_fragment(url)
    return int(pages.removesuffix("-")) if pages and page == 1 else page


def canonical(url: str) -> str:
    """A key that is equal for spellings of one page: scheme, www., tracking, final slash and fragment do not count."""
    try:
        parts = urlsplit(without_tracking(url))
        port = "" if parts.port in (None, *DEFAULT_PORTS.values()) else f":{parts.port}"
    except ValueError:
        return url
    query = "&".join(sorted(unquote(pair) for pair in parts.query.split("&")))
    return host_of(url).removeprefix("www.") + port + unquote(parts.path).rstrip("/") + (f"?{query}" if query else "")


class Site(NamedTuple):
    """A host with its subdomains, and optionally a path with everything below it."""

    host: str
    path: str = ""

    @classmethod
    def parse(cls, text: str) -> Site:
        """Read `example.org`, `*.example.org`, `.gov` or `https://example.org/docs/`."""
        address = re.sub(r"^(https?://)?\*?\.?", r"\1", text.strip(), count=1, flags=re.IGNORECASE)
        try:
            parts = urlsplit(clean_url(address))
        except InvalidInputError as error:
            raise InvalidInputError(f"{shown(text)} is not a domain such as example.org or example.org/docs") from error
        return cls(parts.hostname or "", unquote(parts.path).rstrip("*").rstrip("/"))

    def covers(self, other: Site) -> bool:
        same_site = host_matches(other.host, self.host) or f"www.{other.host}" == self.host
        # The added slashes make the prefix end at a segment: /psf/requests does not cover /psf/requests-html.
        return same_site and f"{other.path}/".lower().startswith(f"{self.path}/".lower())

    def contains(self, url: str) -> bool:
        host = host_of(url)
        return bool(host) and self.covers(Site(host, unquote(urlsplit(url).path)))

    def __str__(self) -> str:
        return self.host + self.path
