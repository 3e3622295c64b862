from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from landing.campaigns.models import Campaign
from landing.console.campaigns.views.common import SETTINGS_TABS, get_form_arguments, render_campaign_page
from landing.delivery.views.panel import render_panel
from landing.pages.embed_snippet import build_embed_snippet


def edit_settings(request: HttpRequest, pk: int, tab: str) -> HttpResponse:
    campaign = get_object_or_404(Campaign, pk=pk, is_deleting=False)
    if tab not in SETTINGS_TABS:
        raise Http404
    if not request.user.has_perm(SETTINGS_TABS[tab].permission):
        raise PermissionDenied
    form = SETTINGS_TABS[tab](campaign, *get_form_arguments(request))
    form.restrict_to_user(request.user)
    if form.save_if_valid():
        messages.success(request, "Saved.")
        return redirect(request.path)
    return render_campaign_page(
        request,
        "campaigns/settings.html",
        campaign,
        form=form,
        tab=tab,
        panel=render_panel(request, campaign) if tab == "delivery" else "",
        snippet=build_embed_snippet(campaign) if tab == "embed" else "",
    )
