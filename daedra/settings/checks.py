"""For each field of Settings, the function that checks a value and returns it in its normal form.

Each takes the field's own type or the text of a variable, and raises InvalidInputError.
"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from ipaddress import ip_network
from typing import Any
from urllib.parse import urlsplit

from ..errors import ConfigError, InvalidInputError
from ..models.pace import Pace
from ..models.quota import Quota
from ..runtime.arguments import choice, file_path, listed, seconds, shown, whole_number
from ..text.urls import Site, clean_url

STRATEGIES = ("auto", "chain", "all")
#: In `Settings.quotas`, this lifts a service's quota.
NO_QUOTA = "off"


def checked(name: str, check: Callable[[Any], Any], value: object) -> Any:
    """Returns `check(value)`. If that fails, raises a ConfigError that names the field or variable."""
    try:
        return check(value)
    except InvalidInputError as error:
        raise ConfigError(f"{name}: {error}") from error


def backend_name(typed: str) -> str:
    return typed.strip().lower().replace("_", "-")


def mapping_by_name(value: object) -> Mapping[str, Any]:
    # The value is not quoted, since it may hold secrets.
    if not isinstance(value, Mapping):
        raise InvalidInputError(f"must be a mapping, not {type(value).__name__}")
    if not all(isinstance(name, str) for name in value):
        raise InvalidInputError("every name must be text")
    return value


def without_blanks(variables: object) -> dict[str, str]:
    """The variables with their values trimmed. A blank one counts as not set."""
    trimmed = {}
    for name, value in mapping_by_name(variables).items():
        if not isinstance(value, str):
            raise InvalidInputError(f"the value of {name} must be text, not {type(value).__name__}")
        if value.strip():
            trimmed[name] = value.strip()
    return trimmed


def _number(value: object) -> object:
    """Text such as "5" or "2.5s" as a number. Anything else is returned unchanged, for the caller to reject."""
    if isinstance(value, str) and re.fullmatch(r"\d{1,18}(?:\.\d+)?s?", value):
        return float(value.rstrip("s")) if "." in value else int(value.rstrip("s"))
    return value


def _cache_seconds(value: object) -> float:
    number = _number(value)
    if not isinstance(number, int | float) or not 0 <= number <= sys.float_info.max:
        raise InvalidInputError(f"must be a number of seconds, 0 or more, not {shown(value)}")
    return number


def _boolean(value: object) -> bool:
    on = ("1", "true", "yes", "on")
    off = ("0", "false", "no", "off")
    return choice("value", str(value), on + off) in on


def _names(value: object) -> tuple[str, ...]:
    return tuple(map(backend_name, listed("the value", value)))


def _hosts(value: object) -> tuple[str, ...]:
    sites = [Site.parse(f"[{host}]" if _is_bare_ipv6(host) else host) for host in listed("the value", value)]
    for site in sites:
        if site.path:
            raise InvalidInputError(f"{shown(str(site))} is not a host; paths and address ranges are not supported")
    return tuple(site.host for site in sites)


def _networks(value: object) -> tuple[str, ...]:
    try:
        return tuple(str(ip_network(text, strict=False)) for text in listed("the value", value))
    except ValueError as error:
        raise InvalidInputError(f"must be address ranges such as 198.18.0.0/15, not {shown(value)}") from error


def _login_file(value: object) -> str:
    path = file_path("the value", value)
    # The value is not quoted, since it would be the secret itself.
    if path.startswith("{") or re.match(r"[\w-]+(?:=|: )", path):
        raise InvalidInputError("must be the path of a file, not its content")
    return os.path.expanduser(path)


def _is_bare_ipv6(host: str) -> bool:
    return host.count(":") > 1 and not set(host) & set("[/")


def _endpoint(value: object) -> str:
    parts = urlsplit(clean_url(value))
    if parts.query or parts.fragment:
        raise InvalidInputError("give a scheme, a host and optionally a path, but no query or fragment")
    return parts.geturl().rstrip("/")


def _proxy(value: object) -> str:
    return str(value) if "://" in str(value) else f"http://{value}"


def _pace(value: object) -> Pace:
    return Pace.parse(str(value))


def _quota(value: object) -> Quota | str:
    return NO_QUOTA if str(value).strip().lower() == NO_QUOTA else Quota.parse(str(value))


def _header_text(value: object) -> str:
    if not (isinstance(value, str) and value.isascii() and value.isprintable()):
        raise InvalidInputError("must be one line of ASCII text, since it goes into an HTTP header")
    return value


def _state_dir(value: object) -> str | None:
    path = file_path("the value", value)
    return None if path.lower() == "off" else os.path.expanduser(path)


def _folders(value: object) -> tuple[str, ...]:
    """As text they are separated as in PATH, or by a comma before a whole path. A name may have spaces and commas."""
    if isinstance(value, str):
        value = re.split(rf"{os.pathsep}|,(?=\s*(?:[/~]|[A-Za-z]:[/\\]))", value)
    items = value if isinstance(value, Iterable) and not isinstance(value, bytes) else [value]
    folders = tuple(os.path.expanduser(path) for item in items if (path := file_path("each folder", item).strip()))
    for folder in folders:
        # A host starts its servers in a folder of its own choice, which may be the root of the disk.
        if not os.path.isabs(folder):
            raise InvalidInputError(f"{shown(folder)} must be a whole path, or start with ~")
    return folders


def _program(value: object) -> str:
    path = file_path("the value", value)
    return "off" if path.lower() == "off" else os.path.expanduser(path)


CHECKS: dict[str, Callable[[Any], Any]] = {
    "backends": _names,
    "exclude": _names,
    "exclude_readers": _names,
    "strategy": lambda value: choice("strategy", value, STRATEGIES),
    "timeout": lambda value: seconds("the value", _number(value)),
    "cache_ttl": _cache_seconds,
    "cache_bytes": lambda value: whole_number("the value", _number(value), 0, 10**12),
    "contact": _header_text,
    "allow_private": _boolean,
    "allow_hosts": _hosts,
    "deny_hosts": _hosts,
    "allow_networks": _networks,
    "headers_file": _login_file,
    "cookies_file": _login_file,
    "state_dir": _state_dir,
    "store_dir": lambda value: os.path.expanduser(file_path("the value", value)),
    "store_bytes": lambda value: whole_number("the value", _number(value), 1, 10**15),
    "folders": _folders,
    "browser": _program,
    "http_token": _header_text,
    "http_hosts": _hosts,
    "ocr": _program,
    "ocr_languages": lambda value: listed("the value", value.replace("+", ",") if isinstance(value, str) else value),
    "mcp_max_bytes": lambda value: whole_number("the value", _number(value), 2000, 10**9),
    "mcp_tools": lambda value: tuple(name.lower().replace("-", "_") for name in listed("the value", value)),
    "http_origins": lambda value: listed("the value", value),
    "http_proxy": _proxy,
    "https_proxy": _proxy,
    "no_proxy": lambda value: ",".join(listed("the value", value)),
    "ca_bundle": lambda value: file_path("the value", value),
}
#: For the fields that hold one value for each backend, the check of that value.
BACKEND_CHECKS: dict[str, Callable[[Any], Any]] = {
    "urls": _endpoint,
    "rates": _pace,
    "ttls": _cache_seconds,
    "quotas": _quota,
}
