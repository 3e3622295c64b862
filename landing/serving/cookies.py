"""The one cookie of a campaign, which holds the visitor's assignment token."""

from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.http import parse_cookie

from landing.campaigns.models import Campaign
from landing.leads import links
from landing.rewards import tokens

MAX_AGE_SECONDS = 180 * 86_400


def read_token(meta: Mapping[str, Any], campaign: Campaign) -> tokens.AssignmentToken | None:
    if "HTTP_COOKIE" not in meta:
        return None
    return tokens.parse_token(parse_cookie(meta["HTTP_COOKIE"]).get(f"leadgen{campaign.pk}", ""), campaign.pk)


def format_cookie(campaign: Campaign, signed_token: str, path: str) -> str:
    """Return a Set-Cookie value. `HttpResponse.set_cookie` would take as long as the rest of a page view."""
    return (
        f"leadgen{campaign.pk}={signed_token}; Path={path}; Max-Age={MAX_AGE_SECONDS}; "
        f"HttpOnly; SameSite=Lax{'; Secure' if settings.HTTPS else ''}"
    )


def may_open_link(meta: Mapping[str, Any], link: links.LeadLink) -> bool:
    """A link of the kind SUBMISSION_IN_BROWSER needs the cookie of the browser that submitted."""
    if link.kind != links.SUBMISSION_IN_BROWSER:
        return True
    token = read_token(meta, link.lead.campaign)
    return bool(token and link.submission and token.visitor == link.submission.visitor)
