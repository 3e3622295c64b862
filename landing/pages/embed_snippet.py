"""The script tag that puts a campaign on another site."""

from django.conf import settings

from landing.campaigns.models import Campaign

SCRIPT_PATH = "/embed/leadgen.js"
TRACKING_SCRIPT_PATH = "/embed/track.js"


def build_tracking_snippet(campaign: Campaign) -> str:
    """Return the tag for every page of a site that has a URL variant."""
    attributes = f'data-campaign="{campaign.slug}" data-id="{campaign.pk}"'
    return f'<script async src="{settings.SITE_URL}{TRACKING_SCRIPT_PATH}" {attributes}></script>'


def build_embed_snippet(campaign: Campaign) -> str:
    """Plain text, for a person to copy. It holds no secret: only the campaign's `embed_origins` can use it."""
    return f'<script async src="{settings.SITE_URL}{SCRIPT_PATH}" data-campaign="{campaign.slug}"></script>'
