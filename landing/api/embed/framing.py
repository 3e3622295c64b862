"""Makes one of our pages fit to stand in a frame on the sites that its campaign allows."""

import re
from functools import cache

from django.http import HttpResponse
from django.template.loader import render_to_string
from django.utils.csp import build_policy
from django.utils.html import format_html
from django.utils.safestring import SafeString

from landing.campaigns.models import Campaign
from landing.core.documents import STYLE_ELEMENT, hash_sources

# The frame takes its height from the page, so the page must not take its own from the frame.
_HEAD_ADDITION = (
    '<style>html body {{ min-height: 0 }}</style><script data-step="{}" data-next="{}" data-delay="{}"'
    ' data-repeat="{}">{}</script>'
)
_VIEWPORT_HEIGHT_UNIT = re.compile(r"(?<=[ :(,])(-?[\d.]+)[dsl]?vh\b")


def get_embed_origins(campaign: Campaign) -> list[str]:
    return campaign.embed_origins.split()


def adapt_for_frame(response: HttpResponse, campaign: Campaign, step: str, *, is_repeat: bool = False) -> HttpResponse:
    """`step` tells the host's page what this is: "form", "errors" or "thanks". A repeat fires no event there."""
    # A booking page may refuse to be framed, so the host's page goes there instead.
    delay, _, next_url = response.get("Refresh", "").partition("; url=")
    del response["Refresh"]
    html = STYLE_ELEMENT.sub(lambda style: _VIEWPORT_HEIGHT_UNIT.sub(r"calc(\1 * 7px)", style[0]), response.text)
    html = html.replace(
        "</head>",
        format_html(_HEAD_ADDITION, step, next_url, delay, is_repeat or "", _render_frame_script()) + "</head>",
        1,
    )
    response.content = html

    policy = {name: sources for name, *sources in map(str.split, response["Content-Security-Policy"].split(";"))}
    # A directive that the header lacks allows inline code already.
    if "style-src" in policy:
        policy["style-src"] = hash_sources(STYLE_ELEMENT.findall(html))
    if "script-src" in policy:
        own_scripts = [source for source in policy["script-src"] if source != "'none'"]
        policy["script-src"] = own_scripts + hash_sources([_render_frame_script()])
    policy["frame-ancestors"] = get_embed_origins(campaign) or ["'none'"]
    response["Content-Security-Policy"] = build_policy(policy)
    response["X-Robots-Tag"] = "noindex, indexifembedded" if step == "form" else "noindex, nofollow"
    return response


@cache
def _render_frame_script() -> SafeString:
    return render_to_string("api/frame.js")
