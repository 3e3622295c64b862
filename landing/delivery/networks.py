"""The private-address rule. An editor chooses a destination's URL, and must not reach the operator's network by it."""

import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import URLValidator

from landing.delivery.exceptions import DeliveryError, PermanentDeliveryError

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")


def is_allowed_address(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        # These forms embed an IPv4 address, to which the packets are routed.
        embedded = IPv4Address(address.packed[-4:]) if address in _NAT64 else address.ipv4_mapped or address.sixtofour
        address = embedded or address
    is_public = address.is_global and not address.is_multicast and (address.version == 4 or address in _GLOBAL_UNICAST)
    return is_public or any(address in network for network in settings.WEBHOOK_NETWORKS)


def _describe_private_host(host: str) -> str:
    return f"{host} is a private address. The operator can allow it in LEADGEN_WEBHOOK_NETWORKS."


def resolve_host(host: str, port: int) -> list[str]:
    """Return the host's allowed addresses. Connect to these: a second DNS lookup might give others."""
    try:
        addresses = dict.fromkeys(str(info[4][0]) for info in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
    except (OSError, UnicodeError) as error:
        raise DeliveryError(f"The name {host} was not found.") from error
    if allowed := [address for address in addresses if is_allowed_address(ip_address(address))]:
        return allowed
    raise PermanentDeliveryError(_describe_private_host(host))


def validate_url(url: str) -> None:
    """Reject a URL that can never work. A host name is resolved and checked at every attempt."""
    URLValidator(schemes=["http", "https"])(url)
    parts = urlsplit(url)
    if parts.username is not None:
        raise ValidationError("Leave out the user name and password.")
    host = parts.hostname or ""
    with suppress(ValueError):  # A name, not an address.
        if not is_allowed_address(ip_address("127.0.0.1" if host == "localhost" else host)):
            raise ValidationError(_describe_private_host(host))
