"""Slugs, host names and origins. They are written into headers, so each is normalized to a canonical form."""

import re
from urllib.parse import urlsplit

import idna
from django.conf import settings
from django.core.exceptions import ValidationError

RESERVED_SLUGS = frozenset(
    {"admin", "api", "assets", "conversions", "embed", "healthz", "images", "metrics", "preview", "queues", "static"}
)

_ORIGIN_PATTERN = re.compile(r"(?:(https?)://)?(\*\.)?([^/:]+)(?::([0-9]{1,5}))?/?", re.IGNORECASE)
_DEFAULT_PORTS = {"http": 80, "https": 443}


def normalize_host_name(text: str) -> str:
    """Return the lower-case IDNA form, as a browser sends it."""
    try:
        return idna.encode(text, uts46=True).decode("ascii").removesuffix(".")
    except UnicodeError:
        raise ValidationError(f"“{text}” is not a host name such as www.example.com.") from None


def validate_campaign_host(text: str) -> str:
    host = normalize_host_name(re.sub(r"(?i)^https?://|/$", "", text))
    if host in (*settings.ALLOWED_HOSTS, urlsplit(settings.SITE_URL).hostname):
        raise ValidationError("This site itself answers at that name. Please choose one for this campaign alone.")
    if "." not in host or host.rpartition(".")[2].isdecimal():
        raise ValidationError("Please enter a full name, such as guide.example.com.")
    return host


def normalize_origin(text: str, *, wildcard: bool = False) -> str:
    parts = _ORIGIN_PATTERN.fullmatch(text)
    host = normalize_host_name(parts[3]) if parts else ""
    if not parts or (parts[2] and not (wildcard and "." in host)) or not 0 < int(parts[4] or 1) < 2**16:
        raise ValidationError(f"“{text}” is not a site such as https://www.example.com, with nothing after the name.")
    scheme = (parts[1] or "https").lower()
    port = f":{int(parts[4])}" if parts[4] and int(parts[4]) != _DEFAULT_PORTS[scheme] else ""
    return f"{scheme}://{parts[2] or ''}{host}{port}"


def split_entries(text: str) -> list[str]:
    """Split on whitespace and commas."""
    return text.replace(",", " ").split()
