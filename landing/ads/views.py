"""The ad platforms screen, and the URL from which Google Ads imports conversions."""

import base64
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from landing.ads import google
from landing.ads.meta import MetaTransport
from landing.ads.models import GoogleExport
from landing.campaigns.models import Campaign
from landing.campaigns.selection import build_campaign_choice
from landing.core import clock
from landing.core.views import render_admin_page


class GoogleExportForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = GoogleExport
        fields = ["qualified_name", "sale_name"]

    def clean(self) -> None:
        if not self.errors and self.cleaned_data["qualified_name"] == self.cleaned_data["sale_name"]:
            self.add_error("sale_name", "Use two different conversion actions.")


def manage_platforms(request: HttpRequest) -> HttpResponse:
    context: dict[str, Any] = {"title": "Ad platforms", "tab": "ads"} | build_campaign_choice(request)
    if not (campaign := context["campaign"]):
        return render_admin_page(request, "ads/platforms.html", context)
    export, session_key = google.get_export(campaign), f"google_password_{campaign.pk}"
    form = GoogleExportForm(request.POST if "save" in request.POST else None, instance=export)
    if request.method == "POST":
        if not request.user.has_perm("sales.change_sale"):
            raise PermissionDenied
        if "enable" in request.POST:
            request.session[session_key] = export.generate_password()
        elif "disable" in request.POST:
            GoogleExport.objects.filter(campaign=campaign).update(password_digest="", fetched_at=None)
        elif form.is_valid():
            form.save()
            messages.success(request, "Saved.")
        if not form.errors:
            return redirect(f"{request.path}?campaign={campaign.pk}")
    context |= {
        "export": export,
        "form": form,
        "conversion_count": len(google.list_conversions(campaign)),
        "feed_url": settings.SITE_URL + reverse("google-conversions", args=[campaign.pk]),
        "password": request.session.pop(session_key, None),
        "meta_destinations": campaign.destinations.filter(kind=MetaTransport.kind),
    }
    return render_admin_page(request, "ads/platforms.html", context)


@require_safe
def download_conversions(request: HttpRequest, pk: int) -> HttpResponse:
    return _build_file_response(get_object_or_404(Campaign, pk=pk))


@require_safe
@never_cache
def serve_conversions(request: HttpRequest, pk: int) -> HttpResponse:
    export = get_object_or_404(GoogleExport.objects.exclude(password_digest=""), pk=pk)
    if not export.check_credentials(*_parse_basic_credentials(request)):
        headers = {"WWW-Authenticate": 'Basic realm="conversions"'}
        return HttpResponse("The username or password is wrong.\n", "text/plain", status=401, headers=headers)
    GoogleExport.objects.filter(pk=pk).update(fetched_at=clock.get_datetime())
    return _build_file_response(export.campaign)


def _parse_basic_credentials(request: HttpRequest) -> tuple[str, str]:
    scheme, _, encoded = request.headers.get("Authorization", "").partition(" ")
    try:
        username, _, password = base64.b64decode(encoded).decode().partition(":")
    except ValueError:
        return "", ""
    return (username, password) if scheme.lower() == "basic" else ("", "")


def _build_file_response(campaign: Campaign) -> HttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="{campaign.slug}-google-conversions.csv"'}
    return HttpResponse(google.format_conversions(campaign), "text/csv; charset=utf-8", headers=headers)
