"""Which network addresses count as the operator's own."""

import socket
from ipaddress import ip_address, ip_network

# Spelt out, because `ipaddress`'s `is_private` also takes in link-local and reserved ranges.
_OWN = tuple(
    ip_network(block)
    for block in ("127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "::1", "fc00::/7")
)


class NotOwnAddress(Exception):
    """The message says why, as a clause that fits after "because"."""


def own_addresses(host: str) -> tuple[str, ...]:
    """Every address of `host`, provided that all of them are loopback or private."""
    addresses = _resolve(host)
    for text in addresses:
        address = ip_address(text)
        address = getattr(address, "ipv4_mapped", None) or address
        if not any(address in block for block in _OWN):
            raise NotOwnAddress(f"its address {text} is neither loopback nor private")
    return addresses


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _resolve(host: str) -> tuple[str, ...]:
    try:
        return (str(ip_address(host)),)
    except ValueError:
        pass
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        found = []
    if not found:
        raise NotOwnAddress(f"its host name {host} does not resolve")
    return tuple(dict.fromkeys(str(entry[4][0]) for entry in found))
