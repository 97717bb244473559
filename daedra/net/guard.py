"""Which hosts and addresses may be fetched on a caller's or a page's word."""

from __future__ import annotations

from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from ..errors import RefusedError
from ..models.urls import host_matches

_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
# Not public, though `is_global` says so in some Python releases: protocol assignments, relays, Azure's host endpoint.
_SPECIAL = tuple(map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32", "2001::/23", "3fff::/20")))


def parse_address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        translated = IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else None
        if embedded := address.ipv4_mapped or address.sixtofour or translated:
            return is_public(embedded)
        if address not in _GLOBAL_UNICAST:
            return False
    return address.is_global and not address.is_multicast and not any(address in network for network in _SPECIAL)


@dataclass(frozen=True)
class AddressGuard:
    """Each check raises RefusedError. The deny list wins, and the allow list does not lift the address rule."""

    allow_private: bool = False
    allow_hosts: tuple[str, ...] = ()
    deny_hosts: tuple[str, ...] = ()

    def check_host(self, host: str) -> None:
        if self._denies(host):
            raise RefusedError(f"{host} is on the deny list (DAEDRA_DENY_HOSTS)")
        if self.allow_hosts and not any(host_matches(host, allowed) for allowed in self.allow_hosts):
            raise RefusedError(f"{host} is not on the allow list (DAEDRA_ALLOW_HOSTS)")
        if host_matches(host, "localhost"):
            self.check_address(host, "127.0.0.1")
        elif parse_address(host):
            self.check_address(host, host)

    def check_address(self, host: str, address: str) -> None:
        """Judge an address that `host` resolved to."""
        parsed = ip_address(address)
        if self._denies(str(getattr(parsed, "ipv4_mapped", None) or parsed)):
            raise RefusedError(f"the address of {host} is on the deny list (DAEDRA_DENY_HOSTS)")
        if not self.allow_private and not is_public(parsed):
            raise RefusedError(
                f"{host} {'is' if host == address else 'resolves to'} a private or reserved address; "
                "to read it, pass --allow-private or set DAEDRA_ALLOW_PRIVATE=1"
            )

    def _denies(self, host: str) -> bool:
        return any(host_matches(host, denied) for denied in self.deny_hosts)
