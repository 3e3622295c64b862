from typing import Any, cast

from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.db.models import Case, Q, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from landing.campaigns.models import Campaign
from landing.console.dashboard.forms import RangeSelection, parse_range_selection
from landing.core import clock
from landing.core.mail import is_mail_configured
from landing.core.views import render_admin_page
from landing.leads.models import Lead
from landing.reports.models import WeeklyMailSubscription
lazy from landing.console.dashboard import tables
lazy from landing.console.dashboard.context import build_dashboard_context
lazy from landing.reports import campaign_report, columns, overview, weekly_mail

PAGE_SIZE = 20  # campaigns
LATEST_LEAD_COUNT = 6
OVERVIEW_PRESET, RESULTS_PRESET = "30d", "all"

_LIVE_FIRST = Case(*(When(status=status, then=rank) for rank, status in enumerate(["live", "draft"])), default=2)


def show_overview(request: HttpRequest) -> HttpResponse:
    if not request.user.has_perm("campaigns.view_campaign"):
        return admin.site.index(request)
    selection = parse_range_selection(request.GET, timezone.get_default_timezone(), OVERVIEW_PRESET)
    search = request.GET.get("q", "").replace("\0", "").strip()[:100]
    campaigns = Campaign.objects.filter(Q(name__icontains=search) | Q(slug__icontains=search))
    page = Paginator(campaigns.order_by(_LIVE_FIRST, "-pk"), PAGE_SIZE).get_page(request.GET.get("page"))
    totalled = _list_totalled_campaigns()
    site = overview.build_site_report(totalled, selection.date_range, also_listed=list(page))
    context = {
        "title": "Overview",
        "page": page,
        "search": search,
        "selection": selection,
        "time_zone": "each campaign’s time zone",
        "sparkline_days": overview.SPARKLINE_DAYS,
        "omits_demos": any(campaign.is_demo and campaign not in totalled for campaign in page),
        "total_cells": columns.build_cells(
            columns.select_columns(site.totals, site.previous), site.totals, site.previous
        ),
        "summaries": [
            (summary, site.rows[summary.campaign.pk])
            for summary in overview.build_summaries(list(page), selection.date_range, clock.get_timestamp())
        ],
        "can_send_mail": is_mail_configured(),
        "is_subscribed": weekly_mail.is_subscribed(cast(User, request.user)),
    }
    if request.user.has_perm("leads.view_lead"):
        leads = Lead.objects.filter(is_simulated=False).exclude(status=Lead.Status.SPAM)
        context["leads"] = leads.select_related("campaign", "revision__variant").order_by("-pk")[:LATEST_LEAD_COUNT]
    return _render_live_page(request, "dashboard/overview.html", context)


def export_overview(request: HttpRequest) -> HttpResponse:
    selection = parse_range_selection(request.GET, timezone.get_default_timezone(), OVERVIEW_PRESET)
    rows = overview.build_site_report(_list_totalled_campaigns(), selection.date_range).rows.values()
    return _build_csv_response(columns.format_csv("campaign", [(row.key, row) for row in rows]), "campaigns", selection)


@require_POST
def set_weekly_mail(request: HttpRequest) -> HttpResponse:
    if request.POST.get("enabled") not in ("0", "1"):
        raise BadRequest("`enabled` must be 0 or 1.")
    is_enabled = request.POST["enabled"] == "1"
    WeeklyMailSubscription.objects.update_or_create(user=cast(User, request.user), defaults={"is_enabled": is_enabled})
    messages.success(request, f"Your weekly report is switched {'on' if is_enabled else 'off'}.")
    return redirect("overview")


def show_results(request: HttpRequest, pk: int) -> HttpResponse:
    campaign = get_object_or_404(Campaign, pk=pk)
    selection = parse_range_selection(request.GET, campaign.zone, RESULTS_PRESET)
    context = {
        "title": f"Results: {campaign.name}",
        "campaign": campaign,
        "selection": selection,
        "time_zone": campaign.time_zone,
    }
    context |= build_dashboard_context(campaign, selection.date_range, request.GET)
    return _render_live_page(request, "dashboard/campaign.html", context)


def export_results(request: HttpRequest, pk: int) -> HttpResponse:
    campaign, by = get_object_or_404(Campaign, pk=pk), tables.get_dimension_name(request.GET)
    selection = parse_range_selection(request.GET, campaign.zone, RESULTS_PRESET)
    report = campaign_report.build_campaign_report(campaign, selection.date_range, by)
    return _build_csv_response(campaign_report.format_report_csv(report), f"{campaign.slug}-by-{by}", selection)


def _list_totalled_campaigns() -> list[Campaign]:
    """Demo campaigns count toward the totals only until there is a real one."""
    campaigns = list(Campaign.objects.only("name", "slug", "is_demo"))
    return [campaign for campaign in campaigns if not campaign.is_demo] or campaigns


def _build_csv_response(text: str, name: str, selection: RangeSelection) -> HttpResponse:
    if selection.error:
        raise BadRequest(selection.error)
    filename = "-".join(map(str, filter(None, [name, selection.date_range.start, selection.date_range.end])))
    headers = {"Content-Disposition": content_disposition_header(True, f"{filename}.csv")}
    return HttpResponse(text, content_type="text/csv; charset=utf-8", headers=headers)


def _render_live_page(request: HttpRequest, body_template: str, context: dict[str, Any]) -> HttpResponse:
    """Render the whole page, or for live.js only the part that it refreshes."""
    if "X-Refresh" in request.headers:
        return render(request, body_template, context)
    return render_admin_page(request, "dashboard/page.html", context | {"body_template": body_template})
