"""The Monday mail with last week's results, for every user who may view campaigns."""

import logging
from datetime import datetime
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import EmailMultiAlternatives
from django.db.models import Q
from django.template.loader import render_to_string

from landing.campaigns.models import Campaign
from landing.core.formatting import format_count
from landing.core.mail import get_sender, is_mail_configured, open_mail_backend
from landing.reports import columns, overview
from landing.reports.campaign_report import build_campaign_report
from landing.reports.date_ranges import PRESETS, DateRange
from landing.reports.models import WeeklyMailSubscription

logger = logging.getLogger(__name__)

SEND_HOUR = 7  # on Monday, in the site's time zone
MAX_CAMPAIGNS = 20
MAX_SOURCES = 3


def is_subscribed(user: User) -> bool:
    return not WeeklyMailSubscription.objects.filter(user=user, is_enabled=False).exists()


def send_due_mails(now: datetime) -> None:
    """Send last week's mail to each subscriber who has not had it. A failed one is retried at the next call."""
    if not is_mail_configured() or (now.weekday() == 0 and now.hour < SEND_HOUR):
        return
    week = PRESETS["last-week"][1](now.date())
    is_done = Q(weekly_mail__is_enabled=False) | Q(weekly_mail__last_week_start=week.start)
    users = User.objects.filter(is_active=True, is_staff=True).exclude(email="").exclude(is_done)
    if not (recipients := [user for user in users if user.has_perm("campaigns.view_campaign")]):
        return
    context = build_context(week)
    for user in recipients:
        WeeklyMailSubscription.objects.get_or_create(user=user)
        subscription = WeeklyMailSubscription.objects.filter(user=user)
        # The conditional update lets only one of several concurrent workers send.
        if subscription.exclude(last_week_start=week.start).update(last_week_start=week.start) and context:
            try:
                open_mail_backend().send_messages([_build_message(user, context)])
            except OSError as error:  # This includes the errors of smtplib.
                logger.warning("The weekly mail to user %s failed: %s", user.pk, type(error).__name__)
                subscription.update(last_week_start=None)


def build_context(week: DateRange) -> dict[str, Any] | None:
    """Return None if no campaign had any activity in `week` or the week before. Demo campaigns are left out."""
    campaigns = list(Campaign.objects.filter(is_demo=False, is_deleting=False))
    site = overview.build_site_report(campaigns, week)
    active = [
        campaign
        for campaign in campaigns
        if any(
            row and (row.visitors or row.leads or row.sales or row.spend_by_currency)
            for row in (site.rows[campaign.pk], site.rows[campaign.pk].previous)
        )
    ]
    if not active:
        return None
    active.sort(key=lambda campaign: -site.rows[campaign.pk].visitors)
    return {
        "week": week,
        "site_url": settings.SITE_URL,
        "totals": site.totals,
        "cells": columns.build_cells(columns.select_columns(site.totals, site.previous), site.totals, site.previous),
        "sections": [_build_section(campaign, week) for campaign in active[:MAX_CAMPAIGNS]],
        "omitted_count": len(active[MAX_CAMPAIGNS:]),
    }


def _build_section(campaign: Campaign, week: DateRange) -> dict[str, Any]:
    report = build_campaign_report(campaign, week, "source")
    sources = sorted((row for row in report.breakdown or () if row.leads), key=lambda row: -row.leads)[:MAX_SOURCES]
    return {
        "name": campaign.name,
        "url": f"{settings.SITE_URL}/admin/dashboard/{campaign.pk}/?from={week.start}&to={week.end}",
        "recommendation": report.recommendation.sentence * (report.recommendation.status != "updating"),
        "cells": columns.build_cells(
            columns.select_columns(report.totals, report.previous), report.totals, report.previous
        ),
        "sources": ", ".join(f"{row.label} ({row.leads:,})" for row in sources),
    }


def _build_message(user: User, context: dict[str, Any]) -> EmailMultiAlternatives:
    leads, visitors = format_count(context["totals"].leads, "lead"), format_count(context["totals"].visitors, "visitor")
    message = EmailMultiAlternatives(
        f"Last week: {leads} from {visitors}",
        render_to_string("reports/weekly_mail.txt", context),
        from_email=get_sender(),
        to=[user.email],
        headers={"Auto-Submitted": "auto-generated"},
    )
    message.attach_alternative(render_to_string("reports/weekly_mail.html", context), "text/html")
    return message
