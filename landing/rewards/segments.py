"""A visitor's segment: their device and traffic source. The names are fixed, whatever a URL holds.

Sources follow Google Analytics 4's default channels, with LinkedIn and Meta, paid or not, as sources of their own.
"""

import re
from functools import lru_cache

from landing.rewards import referrers, url_tags

DEVICES = ("desktop", "mobile")
SOURCES = ("direct", "search", "ads", "linkedin", "meta", "social", "email", "referral", "other")
SOURCE_NAMES = {source: source.title() for source in SOURCES} | {"linkedin": "LinkedIn"}
ALL = tuple(f"{device}/{source}" for device in DEVICES for source in SOURCES)

_EMAIL = re.compile(r"e[-_ ]?mail|(.*[-_ ])?newsletters?([-_ ].*)?")
_PAID_MEDIUM = re.compile(
    r"cp[a-z]|(.*[-_ ])?cp[a-z]([-_ ].*)?|ppc|retargeting|paid.*|display|banner|expandable|interstitial"
)
_SOURCES_BY_MEDIUM = {
    **dict.fromkeys(["social", "social-network", "social-media", "sm", "social network", "social media"], "social"),
    **dict.fromkeys(["referral", "app", "link", "affiliate", "partner"], "referral"),
    "organic": "search",
}
_SOURCES_BY_ALIAS = {
    **dict.fromkeys(["fb", "ig"], "meta"),
    "adwords": "ads",
    "googleads": "ads",
    "x": "social",
    "bluesky": "social",
    "(direct)": "direct",
    **{source: source for source in SOURCES},
}
_AD_SUFFIX = re.compile(r"[-_ ]?ads?\Z")  # as in linkedin_ads
_AD_CLICK_IDS = frozenset(url_tags.CLICK_IDS) - {"fbclid", "li_fat_id"}
_HOST = re.compile(r"(?<=://)[^/:?#]{1,253}")


def parse_segment(segment: str) -> dict[str, str]:
    device, _, source = segment.partition("/")
    return {"device": device, "source": source}


def classify_arrival(query: str, referrer: str, own_host: str) -> tuple[str, str]:
    """Return the source and the tags of a page view. After a click within `own_host`, the referrer's tags count."""
    tags = url_tags.extract_tags(query) if query else ""
    if referrer and not tags and _get_host(referrer) == own_host.partition(":")[0].lower():
        tags = url_tags.extract_tags(referrer.partition("?")[2])
    return classify_source(tags, referrer, own_host), tags


def classify_source(tags: str, referrer: str, own_host: str = "") -> str:
    """`tags` is a query string from `extract_tags`. Tags decide if they name a source, and otherwise the referrer."""
    if tags and (source := _classify_tags(tags)):
        return source
    host = _get_host(referrer) if referrer else ""
    if host in ("", own_host.partition(":")[0].lower()):
        return "other" if tags else "direct"
    return _classify_referrer(host)


def _get_host(url: str) -> str:
    return match[0].lower() if (match := _HOST.search(url)) else ""


@lru_cache(maxsize=1024)
def _classify_referrer(host: str) -> str:
    return referrers.classify_host(host) or "referral"


@lru_cache(maxsize=1024)
def _classify_tags(tags: str) -> str | None:
    values = url_tags.decode_tags(tags)
    name, medium = (values.get(tag, "").strip().lower() for tag in ("utm_source", "utm_medium"))
    if _EMAIL.fullmatch(name) or _EMAIL.fullmatch(medium):
        return "email"
    provider = _classify_name(name)
    advertiser = None if provider else _classify_name(_AD_SUFFIX.sub("", name))
    if (platform := provider or advertiser) in ("linkedin", "meta"):
        return platform
    if advertiser or _PAID_MEDIUM.fullmatch(medium) or _AD_CLICK_IDS & values.keys():
        return "linkedin" if "li_fat_id" in values else "ads"
    if source := provider or _SOURCES_BY_MEDIUM.get(medium):
        return source
    # Meta appends fbclid to every outbound link, so it counts only where nothing else names the source.
    return "linkedin" if "li_fat_id" in values else "meta" if "fbclid" in values else "other" if name else None


def _classify_name(name: str) -> str | None:
    return _SOURCES_BY_ALIAS.get(name) or referrers.classify_provider(name) or referrers.classify_host(name)
