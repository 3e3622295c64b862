"""Tell a person's browser, and its device, from clients that must not be counted."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

lazy import crawleruseragents
lazy from crawlerdetect import CrawlerDetect

CRAWLER = "crawler"
MAX_USER_AGENT_LENGTH = 500  # characters that are read; matching takes time in proportion

_BROWSER = re.compile(r"\AOpera/|\AMozilla/5\.0 ?\(.*(?:AppleWebKit/|Gecko/|Trident/)")
_IN_APP_BROWSER = re.compile(
    r"FBAN/|FB_IAB/|FBAV/|Instagram \d|LinkedInApp|Snapchat/|musical_ly|BytedanceWebview|Twitter(Android| for )"
    r"|\[Pinterest/|MicroMessenger/| Line/\d|KAKAOTALK|Barcelona \d"
)
_DESKTOP_SYSTEM = re.compile(r"Windows NT|Macintosh|X11")
_ROBOT = re.compile(r"(?<!cu)bot\b|spider|crawl|externalhit|preview|headless|https?://", re.IGNORECASE)
_PURPOSE_HEADERS = ("HTTP_SEC_PURPOSE", "HTTP_PURPOSE", "HTTP_X_PURPOSE", "HTTP_X_MOZ")


def detect_device(meta: Mapping[str, Any]) -> str:
    """Return "desktop", "mobile" or CRAWLER."""
    return _classify_user_agent(meta.get("HTTP_USER_AGENT", "")[:MAX_USER_AGENT_LENGTH])


def is_prefetch(meta: Mapping[str, Any]) -> bool:
    """Whether the page is fetched in advance or for a thumbnail, and not for someone to read."""
    for header in _PURPOSE_HEADERS:
        if header in meta and re.search("prefetch|preview", meta[header], re.IGNORECASE):
            return True
    return False


def is_person(meta: Mapping[str, Any]) -> bool:
    return meta["REQUEST_METHOD"] != "HEAD" and detect_device(meta) != CRAWLER and not is_prefetch(meta)


@lru_cache(maxsize=20_000)
def _classify_user_agent(user_agent: str) -> str:
    # The crawler lists match the names of several apps, whose built-in browsers are people.
    if _IN_APP_BROWSER.search(user_agent) and not _ROBOT.search(user_agent):
        return "desktop" if _DESKTOP_SYSTEM.search(user_agent) else "mobile"
    if (
        not _BROWSER.search(user_agent)
        or _load_crawler_detector().is_crawler(user_agent)
        or crawleruseragents.is_crawler(user_agent)
    ):
        return CRAWLER
    return "mobile" if "Mobi" in user_agent or "Android" in user_agent else "desktop"


@cache
def _load_crawler_detector() -> Any:
    return CrawlerDetect()
