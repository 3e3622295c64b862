"""Recognizes the URL of a video on YouTube, Vimeo or Wistia."""

import re
from typing import NamedTuple

# (origin of the player, its path, pattern of the URLs that people copy)
_PROVIDERS = (
    (
        "https://www.youtube-nocookie.com",
        "/embed/{0}?autoplay=1&rel=0",
        r"(?:youtu\.be/|youtube(?:-nocookie)?\.com/(?:watch/?\?(?:[^#]*&)?v=|(?:embed|shorts|live)/))([\w-]{11})(?![\w-])",
    ),
    (
        "https://player.vimeo.com",
        "/video/{0}?autoplay=1&dnt=1&h={1}",  # `h` is the hash of an unlisted video.
        r"vimeo\.com/(?:video/|manage/videos/|channels/[\w-]+/)?(\d+)(?:(?:/|\?(?:[^#]*&)?h=)([0-9a-f]+))?",
    ),
    (
        "https://fast.wistia.net",
        "/embed/iframe/{0}?autoPlay=true",
        r"(?:wistia\.(?:com|net)|wi\.st)/(?:medias|embed/iframe|embed/medias)/([a-z0-9]{10})\b",
    ),
)
# Replaces a video's link with its player. Without JavaScript the link opens the provider's page.
PLAYER_SCRIPT = (
    'addEventListener("click",e=>{const a=e.target.closest("a[data-player]");if(!a)return;e.preventDefault();'
    'const f=Object.assign(document.createElement("iframe"),{src:a.dataset.player,title:a.getAttribute("aria-label"),'
    'allow:"autoplay; fullscreen; encrypted-media",referrerPolicy:"strict-origin"});a.replaceWith(f);f.focus()})'
)


class Player(NamedTuple):
    origin: str
    url: str


def find_player(video_url: str) -> Player | None:
    for origin, path, pattern in _PROVIDERS:
        if match := re.match(rf"https?://(?:[\w-]+\.)*{pattern}", video_url, re.ASCII | re.IGNORECASE):
            return Player(origin, origin + path.format(*match.groups("")).removesuffix("&h="))
    return None
