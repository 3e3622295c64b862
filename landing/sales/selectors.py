"""Read queries on sales and spend."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import Any, Literal

from django.db.models import QuerySet

from landing.sales import money
from landing.sales.attribution import Touchpoint, find_lead_touchpoints
from landing.sales.models import Sale, Spend
from landing.sales.records import SaleRecord, load_records


def filter_spend(campaign_id: int, start: date | None = None, end: date | None = None) -> QuerySet[Spend]:
    return Spend.objects.filter(campaign=campaign_id, date__range=(start or date.min, end or date.max))


def get_spend(
    campaign_id: int,
    start: date | None = None,
    end: date | None = None,
    by: Literal["date", "source", "utm_campaign"] | None = None,
) -> dict[Any, dict[str, Decimal]]:
    """Return the spend by key and currency, with `start` and `end` included. Text keys are lowercase."""
    totals: dict[Any, dict[str, Decimal]] = defaultdict(dict)
    fields = (by, "currency") if by else ("currency",)
    for *values, currency, _, units in money.aggregate_sales(filter_spend(campaign_id, start, end), *fields):
        key = None if by is None else values[0] if by == "date" else values[0].lower()
        totals[key][currency] = totals[key].get(currency, 0) + money.from_units(units)
    return dict(totals)


def get_unmatched_reasons(pks: Sequence[int]) -> dict[int, str]:
    """Return a reason for each of these sales that is won and unmatched."""
    records = load_records(Sale.objects.filter(pk__in=pks))
    records = [record for record in records if record.data.is_won and record.attribution.campaign_id is None]
    emails = {address for record in records for address in record.data.addresses}
    leads = find_lead_touchpoints("normalized_email", emails)
    leads += find_lead_touchpoints("visitor", {record.data.visitor for record in records} - {""})
    return {record.pk: _get_unmatched_reason(record, leads) for record in records}


def _get_unmatched_reason(record: SaleRecord, leads: list[Touchpoint]) -> str:
    data = record.data
    if not data.buyer_keys:
        return "The buyer was erased" if record.erased else "It names no buyer"
    buyer_leads = [lead for lead in leads if data.buyer_keys & {lead.address, lead.visitor}]
    if not buyer_leads:
        return "No lead matches the buyer"
    earlier_leads = [lead for lead in buyer_leads if lead.at <= (data.until or 0)]
    if not earlier_leads:
        return "The lead came after the sale"
    return (
        "The lead is older than the window"
        if max(earlier_leads).is_accepted
        else "The lead is unconfirmed, held or spam"
    )
