"""Leads and their sales in bulk, some days ago."""

import secrets
import time
from datetime import UTC, datetime
from decimal import Decimal

from landing.leads.models import Lead
from landing.rewards.periods import DAY
from landing.sales.services import build_deal, record_deals
from tests.reports.factories import add_counts

NOW = time.time()


def get_time_ago(days):
    return datetime.fromtimestamp(NOW - days * DAY, UTC)


def create_leads(campaign, key, visitors, leads, days_ago=40):
    """Visitors and their leads. Returns the leads' addresses."""
    add_counts(campaign, key, visitors, leads, at=NOW - days_ago * DAY)
    revision, emails = (
        campaign.variants.get(key=key).revision,
        [f"{secrets.token_hex(6)}@x.example" for _ in range(leads)],
    )
    fields = {
        "campaign": campaign,
        "revision": revision,
        "created_at": get_time_ago(days_ago),
        "segment": "desktop/direct",
    }
    Lead.objects.bulk_create(
        Lead(email=email, normalized_email=email, visitor=email[:12], **fields) for email in emails
    )
    return emails


def record_sales(emails, days_ago=37, amount=100, currency="USD", **fields):
    deals = [
        build_deal(email, get_time_ago(days_ago), Decimal(amount), currency, emails=[email], **fields)
        for email in emails
    ]
    record_deals("crm", deals)
