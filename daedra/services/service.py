"""What a service declares about itself, and the same service with the operator's settings applied."""

from __future__ import annotations

import hashlib
import logging
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from ..errors import BadReplyError, CredentialError, DaedraError
from ..models.pace import Pace
from ..models.quota import Quota
from ..settings import MASK, Settings, backend_variable, endpoint
from ..settings.checks import NO_QUOTA
from ..text.printable import short_line

if TYPE_CHECKING:
    from typing_extensions import Self

API_PACE = Pace(2, 1)
#: Names the provider that a request is for, so that a daedra at that address can tell that it would ask itself.
PROVIDER_HEADER = "Daedra-Provider"
_MAX_MESSAGE_LENGTH = 400
_EMAIL = re.compile(r"\w@[\w-]+\.\w")

log = logging.getLogger(__name__)


class Service:
    """An outside service with a name. Every search backend is one; any other subclasses this class directly."""

    #: Lower-case letters, digits and hyphens. It also names `DAEDRA_<NAME>_URL`, `_RATE`, `_QUOTA` and `_TTL`.
    name: str
    pace: Pace = API_PACE
    #: Replaces `pace` when the operator has set DAEDRA_CONTACT.
    pace_with_contact: Pace | None = None
    #: Only an e-mail address earns `pace_with_contact`.
    contact_must_be_email: bool = False
    #: Its allowance without a key, such as `Quota(300, "day")`, and with one. None: it has no known limit.
    quota: Quota | None = None
    quota_with_key: Quota | None = None
    #: Seconds that its answers stay in the cache; None takes the default.
    ttl: float | None = None
    #: Redirects are followed on the same host and to these domains. Any other is returned as the reply.
    redirect_domains: tuple[str, ...] = ()

    #: The variable that holds the key. Its name ends in _KEY or _TOKEN.
    key_variable: str | None = None
    #: A customary variable for the address, read when `DAEDRA_<NAME>_URL` is not set. Its name ends in _URL.
    url_variable: str | None = None
    #: Another service, whose key this one uses.
    key_from: str | None = None
    #: Another service, against whose pace, quota, cooldown and breaker the requests of this one count.
    limits_from: str | None = None
    #: A provider is off until it has its key or its `url_variable` (with no key variable: any address).
    provider: bool = False
    #: A provider that also works without a key, which it does only when named in a list of backends.
    keyless_when_named: bool = False


@dataclass(frozen=True, eq=False)
class ConfiguredService:
    """A service with the pace, quota, cache time, address and key that the settings give it."""

    definition: Service
    pace: Pace
    ttl: float
    quota: Quota | None = None
    #: Replaces the scheme and host of the service's own address.
    url: str | None = field(default=None, repr=False)
    key: str | None = field(default=None, repr=False)
    #: The address points to the operator's own instance, which needs no key.
    self_hosted: bool = False
    #: Another service, against whose pace the requests of this one count too.
    pace_owner: ConfiguredService | None = None

    @classmethod
    def from_settings(cls, definition: Service, settings: Settings) -> Self:
        url = settings.urls.get(definition.name)
        customary_url = settings.variables.get(definition.url_variable or "")
        if url is None and definition.url_variable and customary_url:
            url = endpoint(definition.url_variable, customary_url)
        key = settings.variables.get(definition.key_variable or "")
        declared_pace = definition.pace
        has_contact = _EMAIL.search(settings.contact or "") if definition.contact_must_be_email else settings.contact
        if has_contact and definition.pace_with_contact:
            declared_pace = definition.pace_with_contact
        pace = settings.rates.get(definition.name, declared_pace)
        quota = settings.quotas.get(definition.name, definition.quota_with_key if key else definition.quota)
        if isinstance(quota, str):
            quota = None if quota == NO_QUOTA else Quota.parse(quota)
        # A cache_ttl of 0 turns caching off, also for a service that declares a time of its own.
        default_ttl = definition.ttl if definition.ttl is not None and settings.cache_ttl else settings.cache_ttl
        return cls(
            definition,
            pace=Pace.parse(pace) if isinstance(pace, str) else pace,
            ttl=settings.ttls.get(definition.name, default_ttl),
            quota=quota,
            url=url,
            key=key,
            self_hosted=bool(customary_url or (url and not definition.key_variable)),
        )

    @property
    def name(self) -> str:
        return self.definition.name

    @cached_property
    def state_key(self) -> str:
        """Each address of a service has its own state. The address may hold a password, so it is hashed."""
        return f"{self.name}@{fingerprint(self.url) or 'default'}"

    def missing_setting(self, *, named: bool) -> str | None:
        """What the operator must set before it can be called, if anything. `named`: it was asked for by name."""
        definition = self.definition
        if not definition.provider or self.key or self.self_hosted or (named and definition.keyless_when_named):
            return None
        variables = [name for name in (definition.key_variable, definition.url_variable) if name]
        return "set " + " or ".join(variables or [backend_variable(self.name, "URL")])

    def check_key(self) -> None:
        """Raises CredentialError if the key cannot go into an HTTP header."""
        if self.key and not (self.key.isascii() and self.key.isprintable()):
            raise CredentialError(f"{self.definition.key_variable} has characters that no key has; copy it again")

    def configured_url(self, url: str) -> str:
        """`url` with the configured scheme, host and path prefix in place of the service's own."""
        return self.url + urlsplit(url)._replace(scheme="", netloc="").geturl() if self.url else url

    def safe_message(self, text: str) -> str:
        """One short line with the key masked, since services repeat keys in their messages."""
        return short_line(text.replace(self.key, MASK) if self.key else text, _MAX_MESSAGE_LENGTH)

    def safe_error(self, error: Exception) -> DaedraError:
        """Any exception from a call to this service, as a DaedraError whose message is safe to show."""
        if not isinstance(error, DaedraError):
            log.debug("%s raised %s", self.name, type(error).__name__)
            error = BadReplyError(f"the backend failed with {type(error).__name__}: {error}")
        error.args = (self.safe_message(str(error)),)
        return error.with_traceback(None)


def fingerprint(secret: str | None) -> str:
    """A hash that is long enough to notice a changed secret, and too short to confirm a guess at it."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()[:8] if secret else ""
