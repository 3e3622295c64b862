from typing import Any

from django.http import HttpRequest, HttpResponse

from landing.campaigns.models import Campaign
from landing.console.campaigns.forms import settings
from landing.console.campaigns.forms.learning import Learning
from landing.core.views import render_admin_page

SETTINGS_TABS: dict[str, type[settings.SettingsForm]] = {
    "general": settings.GeneralSettingsForm,
    "page": settings.PageSettingsForm,
    "privacy": settings.PrivacySettingsForm,
    "delivery": settings.DeliverySettingsForm,
    "learning": Learning,
    "embed": settings.EmbedSettingsForm,
    "tags": settings.TagSettingsForm,
}


def get_form_arguments(request: HttpRequest) -> tuple[Any, ...]:
    return (request.POST, request.FILES) if request.method == "POST" else ()


def render_campaign_page(request: HttpRequest, template: str, campaign: Campaign, **context: Any) -> HttpResponse:
    """Render `template` with the heading and the settings tabs that the user may open."""
    tabs = {name: tab.title for name, tab in SETTINGS_TABS.items() if request.user.has_perm(tab.permission)}
    return render_admin_page(request, template, {"title": campaign.name, "campaign": campaign, "tabs": tabs} | context)
