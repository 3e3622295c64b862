"""Which network a request came from, directly or through proxies. It is stored or logged only as a keyed hash."""

from collections import deque
from collections.abc import Mapping
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address, ip_network
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings

_PRIVATE_NETWORKS = [
    ip_network(text) for text in ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "fc00::/7")
]
_MAX_HOPS = 10
_MAX_ADDRESS_LENGTH = 64

recent_samples: deque[tuple[str | None, str | None]] = deque(maxlen=100)  # the latest results of `resolve_client`


def get_client_network(meta: Mapping[str, Any]) -> str | None:
    """Return the client's IPv4 address or IPv6 /64, or None behind a proxy that forwards no address.

    Behind an unlisted proxy this is the address that the proxy forwards, so that its visitors do not share one limit.
    """
    recent_samples.append(sample := resolve_client(meta))
    return sample[0]


def resolve_client(meta: Mapping[str, Any]) -> tuple[str | None, str | None]:
    """Return the client's network, and the address of the unlisted proxy that it came through, if any.

    With an unlisted proxy the network is unverified: a client can send the same headers as a proxy.
    """
    address: str = meta.get("REMOTE_ADDR", "")
    forwarded: str = meta.get("HTTP_X_FORWARDED_FOR") or meta.get("HTTP_X_REAL_IP") or ""
    if not forwarded and _hides_clients(address, meta):
        return None, address
    hops = forwarded.rsplit(",", _MAX_HOPS) if forwarded else []
    while hops and _is_trusted_proxy(address):
        address = _strip_port(hops.pop())
    claimed = hops[-1] if hops else meta.get("HTTP_CF_CONNECTING_IP")
    if claimed and not hops and _is_trusted_proxy(address):  # A proxy between it and us has replaced X-Forwarded-For.
        return _get_network(_strip_port(claimed)), None
    # An operator who has listed proxies has listed the public ones, so another public address is a client.
    if claimed and (not settings.TRUSTED_PROXIES or _is_local(address)):
        claimed = _strip_port(claimed)
        if claimed != address:
            return _get_network(claimed), address
    return _get_network(address), None


def _hides_clients(address: str, meta: Mapping[str, Any]) -> bool:
    """Whether the peer at `address`, which forwarded no client address, is a proxy."""
    if not _is_local(address):
        return False
    if settings.HTTPS or "HTTP_VIA" in meta or "HTTP_FORWARDED" in meta or "HTTP_X_FORWARDED_PROTO" in meta:
        return True  # The web server does not speak TLS, so with HTTPS every visitor comes through a proxy.
    return _is_loopback(address) and not _is_local_url(settings.SITE_URL)


def _strip_port(text: str) -> str:
    """Some load balancers forward "192.0.2.1:1234" or "[2001:db8::1]:1234"."""
    text = text.strip()[:_MAX_ADDRESS_LENGTH]
    if ":" not in text:
        return text
    if text.startswith("["):
        return text[1:].partition("]")[0]
    return text.partition(":")[0] if text.count(":") == 1 else text


def _get_network(address: str) -> str:
    """One IPv6 connection can choose any address in its /64."""
    if ":" not in address:
        return address
    parsed = _parse_address(address)
    if isinstance(parsed, IPv6Address):
        return str(IPv6Network((int(parsed), 64), strict=False))
    return str(parsed or address)


@lru_cache(maxsize=1024)
def _parse_address(address: str) -> IPv4Address | IPv6Address | None:
    try:
        parsed = ip_address(address)
    except ValueError:
        return None
    return parsed.ipv4_mapped or parsed if isinstance(parsed, IPv6Address) else parsed


@lru_cache(maxsize=1024)
def _is_loopback(address: str) -> bool:
    parsed = _parse_address(address)
    return parsed is not None and parsed.is_loopback


@lru_cache(maxsize=1024)
def _is_local(address: str) -> bool:
    parsed = _parse_address(address)
    return parsed is not None and (parsed.is_loopback or any(parsed in network for network in _PRIVATE_NETWORKS))


@lru_cache(maxsize=4)
def _is_local_url(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    return host == "localhost" or _is_local(host)


def _is_trusted_proxy(address: str) -> bool:
    if _is_loopback(address):
        return True
    parsed = _parse_address(address)
    return parsed is not None and any(parsed in network for network in settings.TRUSTED_PROXIES)
