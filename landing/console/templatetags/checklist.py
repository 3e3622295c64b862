"""The top of the overview: the steps to a first live campaign, and a misconfigured proxy."""

from typing import Any, NamedTuple

from django import template
from django.conf import settings
from django.contrib.auth.models import User
from django.urls import reverse

from landing.access.proxy_detection import describe_unlisted_proxy
from landing.campaigns.models import Campaign
from landing.core.mail import is_mail_configured

register = template.Library()


class Step(NamedTuple):
    title: str
    hint: str
    url: str
    is_done: bool


@register.inclusion_tag("dashboard/checklist.html")
def render_checklist(request: Any) -> dict[str, Any]:
    if not request.user.has_perm("auth.view_user"):
        return {}
    campaigns = Campaign.objects.filter(is_demo=False)
    has_gone_live = campaigns.exclude(status=Campaign.Status.DRAFT).exists()
    steps = [] if has_gone_live else _list_steps(campaigns.first())
    return {"steps": steps, "proxy_advice": describe_unlisted_proxy(request.META)}


def _list_steps(draft: Campaign | None) -> list[Step]:
    create_url = reverse("admin:campaigns_campaign_add")
    campaign_url = draft.get_absolute_url() if draft else create_url
    return [
        Step("Create a campaign", "One offer, with its file.", campaign_url, draft is not None),
        Step("Add a second variant", "So that there is something to test.", campaign_url, _has_several_variants(draft)),
        Step("Use your domain", "With automatic HTTPS.", "/admin/domains/", settings.HTTPS),
        Step("Set up email", "Optional: for download links and notifications.", "/admin/mail/", is_mail_configured()),
        Step("Invite your team", "Optional.", reverse("admin:auth_user_add"), User.objects.count() > 1),
        Step("Publish", "Then send traffic to its URL.", campaign_url, False),
    ]


def _has_several_variants(campaign: Campaign | None) -> bool:
    return campaign is not None and campaign.variants.count() > 1
