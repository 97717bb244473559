"""What may be told to a third party."""

from __future__ import annotations

from contextlib import suppress

from ..errors import RefusedError, UnreachableError
from ..net.guard import AddressGuard, is_public, parse_address
from ..net.sockets import resolve
from ..runtime.deadline import Deadline
from ..text.urls import host_of
from .job import ReadRequest

# Endings of names that exist only inside an organisation.
_INTERNAL_SUFFIXES = (".local", ".localdomain", ".internal", ".intranet", ".lan", ".corp", ".home", ".arpa", ".private")


def check_shareable(request: ReadRequest, deadline: Deadline, *, operator_login: bool = False) -> None:
    """Raise RefusedError for credentials or a private address, even if the settings allow reading it here."""
    if request.has_credentials or operator_login or _is_private(host_of(request.url), deadline):
        raise RefusedError("a private address, or one with a password or a login, is never sent there")


def is_plainly_private(host: str) -> bool:
    """Whether the host can be told to be private without looking it up."""
    address = parse_address(host)
    return not is_public(address) if address else "." not in host or host.endswith(_INTERNAL_SUFFIXES)


def _is_private(host: str, deadline: Deadline) -> bool:
    if is_plainly_private(host):
        return True
    public_only = AddressGuard()
    try:
        public_only.check_host(host)
        with suppress(UnreachableError):  # Behind a proxy, public names may not resolve here.
            resolve(host, 0, deadline, public_only)
    except RefusedError:
        return True
    return False
