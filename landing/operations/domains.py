"""Whether each of the site's host names resolves to this server and has a certificate."""

import json
import logging
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
lazy import psutil

from landing.campaigns.models import Campaign
from landing.core import clock, redis_store
from landing.core.signing import compute_digest

logger = logging.getLogger(__name__)

STATUS_KEY = "leadgen:domains"  # Redis hash: host name to its DomainStatus as JSON
HANDSHAKE_TIMEOUT_SECONDS = 60  # The first handshake for a name lasts until its certificate is issued.
DNS_RETRY_SECONDS = 60
CERTIFICATE_RETRY_SECONDS = 900  # Let's Encrypt allows 5 failed validations an hour for a name.
RECHECK_SECONDS = 3600
EXPIRY_WARNING_DAYS = 2  # Caddy renews with a third of the lifetime left.


@dataclass(frozen=True)
class DomainStatus:
    addresses: list[str]
    points_here: bool
    expires_at: float | None  # of a certificate that browsers accept
    advice: str  # empty if all is in order
    next_check_at: float

    @property
    def expiry(self) -> datetime | None:
        return datetime.fromtimestamp(self.expires_at, UTC) if self.expires_at else None


def get_permission_token() -> str:
    """Part of the URL at which Caddy asks whether a name may get a certificate, so that nobody else can ask."""
    return compute_digest("tls-permission", "")


def get_site_host() -> str:
    return str(urlsplit(settings.SITE_URL).hostname)


def list_hosts() -> list[str]:
    """The site's host name, and then those of the campaigns."""
    return [get_site_host(), *Campaign.objects.exclude(host="").order_by("host").values_list("host", flat=True)]


def get_statuses() -> dict[str, DomainStatus | None]:
    """By host name. None stands for a name that has not been checked yet."""
    stored: Any = redis_store.get_client().hgetall(STATUS_KEY)
    return {host: DomainStatus(**json.loads(stored[host])) if host in stored else None for host in list_hosts()}


def reset_statuses() -> None:
    redis_store.get_client().delete(STATUS_KEY)


def check_due_hosts() -> None:
    now, statuses = clock.get_timestamp(), get_statuses()

    def store_status(host: str) -> None:
        previous, status = statuses[host], check_host(host)
        redis_store.get_client().hset(STATUS_KEY, host, json.dumps(asdict(status)))
        if status.advice and (previous is None or previous.advice != status.advice):
            logger.warning("%s: %s", host, status.advice)

    with ThreadPoolExecutor(8) as executor:
        list(executor.map(store_status, [host for host, old in statuses.items() if not old or old.next_check_at < now]))


def check_host(host: str) -> DomainStatus:
    """Check `host` in DNS and on our own HTTPS port. For a campaign's name that also requests its certificate."""
    now, site_host, addresses = clock.get_timestamp(), get_site_host(), _resolve_host(host)
    # Behind NAT no interface has the public address, so the site's own name is taken to be right until it fails.
    own_addresses = _list_interface_addresses() | _resolve_host(site_host)
    if not addresses or not addresses <= own_addresses:
        if host == site_host:
            advice = f"At your DNS provider, add an A record for {host} with this server's public IP address."
        else:
            action = "replace this name's records with" if addresses else "add"
            advice = f"At your DNS provider, {action} a CNAME record from {host} to {site_host}."
        return DomainStatus(sorted(addresses), False, None, advice, now + DNS_RETRY_SECONDS)
    try:
        expires_at = _fetch_certificate_expiry(host)
    except OSError as error:
        points_here = addresses <= _list_interface_addresses()
        advice = f"Open ports {settings.HTTP_PORT} and {settings.HTTPS_PORT} in this server's firewall."
        if not points_here:
            advice = f"Check that {host} points to this server's public IP address. {advice}"
        if isinstance(error, ssl.SSLCertVerificationError):
            advice = f"Browsers do not accept the certificate: {error.verify_message}. {advice}"
        # Caddy retries the site's own name by itself, so checking that costs no validation.
        delay = 0 if host == site_host else CERTIFICATE_RETRY_SECONDS
        return DomainStatus(sorted(addresses), points_here, None, advice, now + delay)
    is_expiring = expires_at < now + EXPIRY_WARNING_DAYS * 86_400
    advice = f"The certificate was not renewed. Open port {settings.HTTP_PORT} in the firewall." if is_expiring else ""
    return DomainStatus(sorted(addresses), True, expires_at, advice, now + RECHECK_SECONDS)


def _resolve_host(host: str) -> set[str]:
    try:
        return {str(info[4][0]) for info in socket.getaddrinfo(host, 443, type=socket.SOCK_STREAM)}
    except OSError:
        return set()


def _list_interface_addresses() -> set[str]:
    return {address.address for addresses in psutil.net_if_addrs().values() for address in addresses}


def _fetch_certificate_expiry(host: str) -> float:
    context = ssl.create_default_context()
    if settings.ACME_CA_FILE:
        context.load_verify_locations(settings.ACME_CA_FILE)
    address = (settings.HTTPS_BIND_HOST or "127.0.0.1", settings.HTTPS_PORT)
    with (
        socket.create_connection(address, HANDSHAKE_TIMEOUT_SECONDS) as connection,
        context.wrap_socket(connection, server_hostname=host) as secure,
    ):
        certificate: Any = secure.getpeercert()
    return ssl.cert_time_to_seconds(certificate["notAfter"])
