"""For admin screens that show one campaign at a time."""

from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from landing.campaigns.models import Campaign
from landing.core.views import validate_ids


def build_campaign_choice(request: HttpRequest) -> dict[str, Any]:
    """Return the context of campaigns/choice.html. `campaign` is that of the query, or the newest, or None."""
    campaigns = Campaign.objects.filter(is_deleting=False).order_by("is_demo", "-pk")
    if pk := request.GET.get("campaign"):
        validate_ids([pk])
    return {"campaigns": campaigns, "campaign": get_object_or_404(campaigns, pk=pk) if pk else campaigns.first()}
