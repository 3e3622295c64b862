"""Leads and sales at chosen times. Days count from START."""

import secrets
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from landing.leads import signals
from landing.leads.models import Lead
from landing.sales import records
from landing.sales.models import Sale
from landing.sales.services import build_deal, record_deals

START = datetime(2025, 3, 1, 12, tzinfo=UTC)


def get_time(day):
    return START + timedelta(days=day)


def make_lead(campaign, email="ann@example.com", day=0, key="a", **fields):
    lead = Lead.objects.create(
        campaign=campaign,
        revision=campaign.variants.get(key=key).revision,
        email=email,
        normalized_email=email.lower(),
        created_at=get_time(day),
        **{"visitor": secrets.token_hex(8), "segment": "desktop/direct"} | fields,
    )
    if lead.status == Lead.Status.ACCEPTED:
        signals.accepted.send(Lead, lead=lead, is_fast_submit=False)
    return lead


def record_sale(*emails, day=1, id=None, amount="100", currency="USD", source="crm", demo=None, **fields):
    """Record one sale, and return its `WriteResult`."""
    deal = build_deal(id or secrets.token_hex(6), get_time(day), Decimal(amount), currency, emails=emails, **fields)
    return record_deals(source, [deal], demo=demo)[0]


def format_row(id, email="ann@example.com", amount="100", day=1, status="won", refunded=""):
    return f"{id},{email},{amount},{get_time(day):%Y-%m-%d},{status},{refunded}"


def build_csv(lines):
    return "\n".join(["id,email,amount,date,status,refunded", *lines]).encode()


def dump_sales():
    """Return the stored sales without their primary keys."""
    return sorted(
        (sale.source, sale.deal_id, sale.data, sale.attribution) for sale in records.load_records(Sale.objects.all())
    )
