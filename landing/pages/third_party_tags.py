"""The policy of a page that runs other people's scripts, such as analytics tags.

They share the admin's origin, so three rules keep them out of it: no source lets them fetch or frame that origin,
forms may post only to the campaign's own paths, and the opener policy differs from that of every other response,
which cuts the handle to any window that they open.
"""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

from django.conf import settings
from django.utils.csp import CSP, build_policy
from django.utils.html import format_html
from django.utils.safestring import SafeString

from landing.campaigns.models import Campaign
from landing.core.documents import BASE_POLICY, Document, build_headers

OPENER_POLICY = "unsafe-none"

_META = ("*.facebook.net", "*.facebook.com")
_LINKEDIN = ("*.licdn.com", "*.linkedin.com", "*.oribi.io")
_GOOGLE = (
    *("*.googletagmanager.com", "*.google-analytics.com", "*.google.com", "google.com", "*.doubleclick.net"),
    *("*.googleadservices.com", "*.googlesyndication.com", "*.gstatic.com", "fonts.googleapis.com"),
)
_ONETRUST = ("*.cookielaw.org", "*.onetrust.com")
# By the domain that a vendor's tag names: the hosts that its script goes on to use.
_VENDOR_HOSTS = {
    "googletagmanager.com": _GOOGLE + _META + _LINKEDIN,  # A container commonly loads the other two.
    "facebook.net": _META,
    "licdn.com": _LINKEDIN,
    "cookielaw.org": _ONETRUST,
    "cookiebot.com": ("*.cookiebot.com",),
    "cookieyes.com": ("cdn-cookieyes.com", "*.cookieyes.com"),
    "usercentrics.eu": ("*.usercentrics.eu",),
    "iubenda.com": ("*.iubenda.com",),
}
_QUOTED_URL = re.compile(r"""["'=]\s*(?:(https?):)?//([a-z0-9][a-z0-9.-]{0,252}(?::\d{1,5})?)""", re.IGNORECASE)


def find_tag_origins(tags: str) -> list[str]:
    """Return the origins that the HTML in `tags` names, and those that its known vendors need."""
    named = [f"{scheme or 'https'}://{host}".lower() for scheme, host in _QUOTED_URL.findall(tags)]
    return named + [f"https://{host}" for domain, hosts in _VENDOR_HOSTS.items() if domain in tags for host in hosts]


def covers_admin_origin(origin: str) -> bool:
    """Whether the source `origin`, which may have a wildcard, matches an origin at which the admin answers."""
    host, _, port = origin.partition("://")[2].partition(":")
    local_url, site_url = urlsplit(settings.LOCAL_URL), urlsplit(settings.SITE_URL)
    ports = {"" if number in (None, 80, 443) else str(number) for number in (local_url.port, site_url.port)}
    is_own_port = ("" if port in ("80", "443") else port) in ports
    return is_own_port and any(fnmatchcase(own_host, host) for own_host in settings.ALLOWED_HOSTS if own_host)


def render_policy_element(
    campaign: Campaign,
    origins: Iterable[str],
    *,
    own_sources: Sequence[str] = (),
    form_targets: Sequence[str] = (),
    allows_any_media: bool = True,
) -> SafeString:
    """Return the <meta> that must precede the scripts. As a header, a long list would overflow a proxy's buffer."""
    allowed = [origin for origin in dict.fromkeys(origins) if not covers_admin_origin(origin)]
    own_paths = [f"*:*/{campaign.slug}/", f"*:*/embed/{campaign.slug}/", *([campaign.origin] if campaign.host else [])]
    any_media = ["https:", *(origin for origin in allowed if origin.startswith("http:"))]
    passive = [CSP.SELF, "data:", "blob:", *(any_media if allows_any_media else allowed)]
    policy = {
        # Tag managers inject inline scripts and styles, and evaluate their variables.
        "default-src": [CSP.UNSAFE_INLINE, CSP.UNSAFE_EVAL, "blob:", *own_sources, *allowed],
        "form-action": [*own_paths, *form_targets, *allowed],
        **dict.fromkeys(["img-src", "font-src", "media-src"], passive),
    }
    return format_html('<meta http-equiv="Content-Security-Policy" content="{}">', build_policy(policy))


def build_tagged_document(html: str) -> Document:
    """`html` must hold the element from `render_policy_element`."""
    return Document(html, build_headers(BASE_POLICY) | {"Cross-Origin-Opener-Policy": OPENER_POLICY})
