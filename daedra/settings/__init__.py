"""All configuration, and the only place that reads the environment."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple

from ..errors import ConfigError
from ..models.pace import Pace
from ..models.quota import Quota
from ..text.urls import without_credentials
from ..version import VERSION
from .checks import BACKEND_CHECKS, CHECKS, backend_name, checked, mapping_by_name, without_blanks

MASK = "***"
#: The variables that daedra's own backends name. Add a new backend's `key_variable` and `url_variable` here.
SERVICE_VARIABLES = (
    "BRAVE_API_KEY",
    "COURTLISTENER_API_TOKEN",
    "EXA_API_KEY",
    "FIRECRAWL_API_KEY",
    "FIRECRAWL_API_URL",
    "GITHUB_TOKEN",
    "KEENABLE_API_KEY",
    "MARGINALIA_API_KEY",
    "MWMBL_API_KEY",
    "NCBI_API_KEY",
    "OPENALEX_API_KEY",
    "OPENCORPORATES_API_TOKEN",
    "SEARXNG_URL",
    "SEMANTIC_SCHOLAR_API_KEY",
    "SERPER_API_KEY",
    "STACKEXCHANGE_API_KEY",
    "TAVILY_API_KEY",
)


class _FrozenMapping(Mapping[str, Any]):
    """Unlike MappingProxyType it can be hashed and pickled, and its repr shows no value."""

    def __init__(self, entries: dict[str, Any]) -> None:
        self._entries = entries

    def __getitem__(self, name: str) -> Any:
        return self._entries[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __hash__(self) -> int:
        return hash(frozenset(self._entries.items()))


class _EnvironmentVariables(_FrozenMapping):
    """The services' variables, as `Settings.from_env` found them.

    A backend in `extra_backends` names its variables only later, when the client is made. So the environment's other
    keys and addresses are set aside in `unclaimed`. They may be other programs' secrets, and are never listed,
    compared or pickled.
    """

    def __init__(
        self, entries: dict[str, str], *, of_process: bool, unclaimed: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(entries)
        self._of_process = of_process
        self._unclaimed = unclaimed

    def claim(self, names: Iterable[str]) -> _EnvironmentVariables:
        """A copy that also has those of `names` that were set aside."""
        unclaimed = self._unclaimed
        if unclaimed is None:
            # This is an unpickled copy. A worker process inherits its parent's environment, so look there.
            unclaimed = _keys_and_addresses(without_blanks(os.environ)) if self._of_process else {}
        claimed = {name: unclaimed[name] for name in names if name in unclaimed}
        return _EnvironmentVariables(claimed | self._entries, of_process=self._of_process, unclaimed=unclaimed)

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_unclaimed": None}

    def __deepcopy__(self, memo: object) -> _EnvironmentVariables:
        return self


class OcrSettings(NamedTuple):
    #: The path of tesseract, `off`, or None to look for it.
    program: str | None = None
    #: tesseract's names, such as `deu`. Empty leaves the choice to daedra.
    languages: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True, repr=False)
class Settings:
    """A client's configuration. `Settings()` has the defaults alone; `Settings.from_env()` reads the environment.

    Raises ConfigError for a value that is not valid.
    """

    #: Which backends to use, in this order. Empty means every enabled one.
    backends: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    strategy: str = "auto"
    #: These three replace a backend's address, its pace and its seconds in the cache. The keys are backend names.
    urls: Mapping[str, str] = field(default_factory=dict)
    rates: Mapping[str, Pace | str] = field(default_factory=dict)
    ttls: Mapping[str, float] = field(default_factory=dict)
    #: Replaces a service's allowance, such as `300/d`; `off` lifts it.
    quotas: Mapping[str, Quota | str] = field(default_factory=dict)
    #: The services' own variables by name, such as EXA_API_KEY or SEARXNG_URL.
    variables: Mapping[str, str] = field(default_factory=dict)
    #: Seconds for a whole call. None takes each call's own default.
    timeout: float | None = None
    cache_ttl: float = 300
    #: 0 turns the cache off.
    cache_bytes: int = 64_000_000
    #: The operator's e-mail or web address, for the User-Agent.
    contact: str | None = None

    allow_private: bool = False
    #: Private ranges that the address guard lets through, such as 198.18.0.0/15.
    allow_networks: tuple[str, ...] = ()
    #: If set, only these hosts and their subdomains are fetched.
    allow_hosts: tuple[str, ...] = ()
    deny_hosts: tuple[str, ...] = ()
    http_proxy: str | None = None
    https_proxy: str | None = None
    no_proxy: str = ""
    ca_bundle: str | None = None

    #: The operator's logins for reading: a JSON file from origin to headers, and a Netscape cookies.txt.
    headers_file: str | None = None
    cookies_file: str | None = None
    #: The site readers to leave out, or `all`.
    exclude_readers: tuple[str, ...] = ()
    #: The path of Chromium, Chrome or Edge, or `off`. None looks for one on the machine.
    browser: str | None = None
    #: The path of tesseract, or `off`. None looks for it on the machine.
    ocr: str | None = None
    ocr_languages: tuple[str, ...] = ()

    #: The folder in which processes share the backends' pace and health. None keeps both in memory.
    state_dir: str | None = None
    #: Where `search_site` keeps pages, and how many bytes of them. None is the user's cache folder.
    store_dir: str | None = None
    store_bytes: int = 1_000_000_000

    #: The folders below which the MCP tools read `file:` addresses. Empty means that they read no file.
    folders: tuple[str, ...] = ()
    #: The largest reply of an MCP tool, in UTF-8 bytes.
    mcp_max_bytes: int = 36_000
    #: The MCP tools to list. Empty means all.
    mcp_tools: tuple[str, ...] = ()
    http_token: str | None = None
    #: Host names and origins that the HTTP server accepts besides its own.
    http_hosts: tuple[str, ...] = ()
    http_origins: tuple[str, ...] = ()
    no_color: bool = False

    def __post_init__(self) -> None:
        for name, check in CHECKS.items():
            value = getattr(self, name)
            if value is not None or name not in _OPTIONAL:
                object.__setattr__(self, name, checked(name, check, value))
        for name, check in BACKEND_CHECKS.items():
            entries = checked(name, mapping_by_name, getattr(self, name)).items()
            by_backend = {backend_name(key): checked(f"{name}[{key!r}]", check, value) for key, value in entries}
            object.__setattr__(self, name, _FrozenMapping(by_backend))
        if not isinstance(self.variables, _EnvironmentVariables):
            variables = checked("variables", without_blanks, self.variables)
            object.__setattr__(self, "variables", _FrozenMapping(variables))

    @classmethod
    def from_env(cls, environ: Mapping[str, str] | None = None, *, shared_state: bool = False) -> Settings:
        """Read `environ`, by default the process's. With `shared_state`, `state_dir` defaults to the user's."""
        env = checked("environ", without_blanks, os.environ if environ is None else environ)
        values: dict[str, Any] = {name: {} for name in BACKEND_CHECKS}
        for variable, text in env.items():
            per_backend = re.fullmatch(r"DAEDRA_(?P<backend>\w+)_(?P<suffix>[A-Z]+)", variable)
            if variable in _FIELD_OF_VARIABLE:
                name = _FIELD_OF_VARIABLE[variable]
                values[name] = checked(variable, CHECKS[name], text)
            elif per_backend and per_backend["suffix"] in _FIELD_OF_SUFFIX:
                name = _FIELD_OF_SUFFIX[per_backend["suffix"]]
                values[name][per_backend["backend"]] = checked(variable, BACKEND_CHECKS[name], text)
        for name, candidates in _CUSTOMARY_VARIABLES.items():
            found = next((variable for variable in candidates if variable in env), None)
            if found:
                values[name] = checked(found, CHECKS[name], env[found])
        if shared_state and "state_dir" not in values:
            values["state_dir"] = _user_state_dir(env)
        cache_home = env.get("XDG_CACHE_HOME") or env.get("LOCALAPPDATA") or ""
        if os.path.isabs(cache_home):
            values.setdefault("store_dir", os.path.join(cache_home, "daedra", "sites"))
        of_process = environ is None or environ is os.environ
        variables = _EnvironmentVariables({}, of_process=of_process, unclaimed=_keys_and_addresses(env))
        return cls(**values, variables=variables.claim(SERVICE_VARIABLES), no_color="NO_COLOR" in env)

    @property
    def user_agent(self) -> str:
        contact = f"; {self.contact}" if self.contact else ""
        return f"daedra/{VERSION} (web search and reading client{contact})"

    @property
    def ocr_settings(self) -> OcrSettings:
        return OcrSettings(self.ocr, self.ocr_languages)

    def to_dict(self) -> dict[str, Any]:
        """The settings with secrets masked. `variables` is left out; `Client.info()` says which keys are set."""
        document = {item.name: getattr(self, item.name) for item in fields(self) if item.name != "variables"}
        document |= {name: list(value) for name, value in document.items() if isinstance(value, tuple)}
        return document | {
            "urls": {name: without_credentials(url) for name, url in self.urls.items()},
            "rates": {name: str(pace) for name, pace in self.rates.items()},
            "ttls": dict(self.ttls),
            "quotas": {name: str(quota) for name, quota in self.quotas.items()},
            "http_proxy": self.http_proxy and without_credentials(self.http_proxy),
            "https_proxy": self.https_proxy and without_credentials(self.https_proxy),
            "http_token": self.http_token and MASK,
        }

    def __repr__(self) -> str:
        return f"Settings({', '.join(f'{name}={value!r}' for name, value in self.to_dict().items())})"


def with_variables(settings: Settings, names: Iterable[str]) -> Settings:
    """The settings with these variables too, if they were read from an environment that has them."""
    if not isinstance(settings.variables, _EnvironmentVariables):
        return settings
    variables = settings.variables.claim(names)
    return settings if variables == settings.variables else replace(settings, variables=variables)


def default_store_dir() -> str:
    """For settings without `store_dir`. Raises ConfigError if the user has no home folder."""
    cache_home = os.path.expanduser("~/Library/Caches" if sys.platform == "darwin" else "~/.cache")
    if not os.path.isabs(cache_home):
        raise ConfigError("there is no home folder to store sites in; set DAEDRA_STORE_DIR")
    return os.path.join(cache_home, "daedra", "sites")


def default_state_dir() -> str:
    """For what must be kept although the settings have no `state_dir`. Raises ConfigError without a home folder."""
    folder = _user_state_dir(os.environ)
    if folder is None:
        raise ConfigError("there is no home folder to keep state in; set DAEDRA_STATE_DIR")
    return folder


def program_environment() -> dict[str, str]:
    """The environment for a program that daedra starts."""
    return dict(os.environ)


def backend_variable(backend: str, suffix: str) -> str:
    return f"DAEDRA_{backend.upper().replace('-', '_')}_{suffix}"


def endpoint(variable: str, value: object) -> str:
    """The address that replaces a backend's scheme and host. Raises ConfigError."""
    return str(checked(variable, BACKEND_CHECKS["urls"], value))


def _keys_and_addresses(env: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in env.items() if name.endswith(("_KEY", "_TOKEN", "_URL"))}


def _user_state_dir(env: Mapping[str, str]) -> str | None:
    usual = "~/Library/Application Support" if sys.platform == "darwin" else "~/.local/state"
    base = env.get("XDG_STATE_HOME") or env.get("LOCALAPPDATA") or os.path.expanduser(usual)
    return os.path.join(base, "daedra") if os.path.isabs(base) else None


_OPTIONAL = {item.name for item in fields(Settings) if item.default is None}
#: The field that DAEDRA_<NAME>_<SUFFIX> sets.
_FIELD_OF_SUFFIX = {"URL": "urls", "RATE": "rates", "TTL": "ttls", "QUOTA": "quotas"}
#: Fields whose variables have other names, mostly those that other programs use too. The first one that is set counts.
_CUSTOMARY_VARIABLES = {
    "headers_file": ("DAEDRA_HEADERS",),
    "cookies_file": ("DAEDRA_COOKIES",),
    "http_proxy": ("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"),
    "https_proxy": ("https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"),
    "no_proxy": ("no_proxy", "NO_PROXY"),
    "ca_bundle": ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE", "SSL_CERT_DIR"),
}
#: Every other field is read from DAEDRA_<FIELD>.
_FIELD_OF_VARIABLE = {f"DAEDRA_{name.upper()}": name for name in CHECKS if name not in _CUSTOMARY_VARIABLES}
