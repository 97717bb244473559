"""The defence against server-side request forgery: which hosts a caller or a page may make daedra request."""

from __future__ import annotations

from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from ..errors import RefusedError
from ..settings import Settings
from ..text.urls import host_matches

#: Some proxies answer every lookup with an address from this range, and find the real one when the connection comes.
PROXY_PLACEHOLDERS = ip_network("198.18.0.0/15")
_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
# These are not public, although `is_global` is true for them in some or all Python releases.
_RESERVED_NETWORKS = (
    ip_network("192.0.0.0/24"),  # IETF protocol assignments
    ip_network("192.88.99.0/24"),  # 6to4 relays
    ip_network("168.63.129.16/32"),  # Azure's endpoint for the host machine
    ip_network("2001::/23"),  # IETF protocol assignments
    ip_network("3fff::/20"),  # Documentation
)


def parse_address(host: str) -> IPv4Address | IPv6Address | None:
    """The host as an IP address, or None if it is a name."""
    try:
        return ip_address(host)
    except ValueError:
        return None


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        embedded = _embedded_ipv4(address)
        if embedded:
            return is_public(embedded)
        if address not in _GLOBAL_UNICAST:
            return False
    if any(address in network for network in _RESERVED_NETWORKS):
        return False
    return address.is_global and not address.is_multicast


def _embedded_ipv4(address: IPv6Address) -> IPv4Address | None:
    """The IPv4 address that this one stands for, if it is a NAT64, IPv4-mapped or 6to4 address."""
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour


@dataclass(frozen=True)
class AddressGuard:
    """Each check raises RefusedError if it fails.

    The deny list wins over the allow list. A host on the allow list is still refused if its address is private.
    """

    allow_private: bool = False
    allow_hosts: tuple[str, ...] = ()
    deny_hosts: tuple[str, ...] = ()
    #: Private ranges that are let through.
    allow_networks: tuple[str, ...] = ()

    @classmethod
    def from_settings(cls, settings: Settings) -> AddressGuard:
        return cls(settings.allow_private, settings.allow_hosts, settings.deny_hosts, settings.allow_networks)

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
        """Check an IP address that `host` resolved to."""
        parsed = ip_address(address)
        mapped_ipv4 = parsed.ipv4_mapped if isinstance(parsed, IPv6Address) else None
        if self._denies(str(mapped_ipv4 or parsed)):
            raise RefusedError(f"the address of {host} is on the deny list (DAEDRA_DENY_HOSTS)")
        if self.allow_private or is_public(parsed):
            return
        if any((mapped_ipv4 or parsed) in ip_network(network) for network in self.allow_networks):
            return
        remedy = "to read it, pass --allow-private, or set DAEDRA_ALLOW_PRIVATE=1 or DAEDRA_ALLOW_NETWORKS"
        if host != address and parsed in PROXY_PLACEHOLDERS:
            remedy = f"if a proxy such as Clash resolves every name so, set DAEDRA_ALLOW_NETWORKS={PROXY_PLACEHOLDERS}"
        raise RefusedError(
            f"{host} {'is' if host == address else 'resolves to'} a private or reserved address; {remedy}"
        )

    def _denies(self, host: str) -> bool:
        return any(host_matches(host, denied) for denied in self.deny_hosts)
