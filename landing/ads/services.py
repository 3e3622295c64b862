"""Queues conversions for the Meta destinations."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from django.db import transaction

from landing.ads import meta
from landing.ads.conversions import Conversion, iterate_conversions
from landing.core import clock
from landing.core.throttling import iterate_throttled_batches
from landing.delivery.lead_fields import matches_filters
from landing.delivery.models import Delivery, Destination
from landing.delivery.services import queue_payload
from landing.leads.models import Lead

BATCH_SIZE = 100  # conversions in one transaction


def queue_meta_conversions() -> None:
    """Queue each conversion that is young enough for Meta, once for each destination."""
    since = clock.get_timestamp() - meta.MAX_EVENT_AGE_SECONDS
    for destination in Destination.objects.filter(kind=meta.MetaTransport.kind, is_active=True):
        recent = destination.deliveries.filter(created_at__gte=datetime.fromtimestamp(since, UTC))
        queued_ids = set(recent.exclude(state=Delivery.State.WITHHELD).values_list("payload__event_id", flat=True))
        campaign_ids = list(destination.campaigns.values_list("pk", flat=True))
        conversions = [item for item in iterate_conversions(campaign_ids, "fbclid", since) if item.at >= since]
        leads = Lead.objects.in_bulk({item.outcome.lead_id for item in conversions})
        due = [
            (lead, conversion)
            for conversion in conversions
            if (lead := leads.get(conversion.outcome.lead_id))
            and _get_event_id(lead, conversion) not in queued_ids
            and matches_filters(destination.filters, lead)
        ]
        for batch in iterate_throttled_batches(due, BATCH_SIZE):
            _queue_batch(destination, batch)


@transaction.atomic
def _queue_batch(destination: Destination, conversions: Sequence[tuple[Lead, Conversion]]) -> None:
    # The locks serialize this with a concurrent run, hold or erasure.
    leads = Lead.objects.filter(pk__in=[lead.pk for lead, _ in conversions], status=Lead.Status.ACCEPTED)
    lead_ids = set(leads.select_for_update(no_key=True).order_by("pk").values_list("pk", flat=True))
    deliveries = Delivery.objects.filter(destination=destination, lead__in=lead_ids)
    deliveries.filter(state=Delivery.State.WITHHELD).delete()  # of a lead that was held and released
    queued_ids = set(deliveries.values_list("payload__event_id", flat=True))
    for lead, conversion in conversions:
        if lead.pk in lead_ids and _get_event_id(lead, conversion) not in queued_ids:
            queue_payload(destination, lead, _build_payload(lead, conversion))


def _get_event_id(lead: Lead, conversion: Conversion) -> str:
    sale_id = conversion.outcome.sale_id
    return f"{lead.key}_sale_{sale_id}" if sale_id else f"{lead.key}_qualified"


def _build_payload(lead: Lead, conversion: Conversion) -> dict[str, Any]:
    outcome, click, at = conversion
    payload = meta.build_payload(
        "Purchase" if outcome.sale_id else "QualifiedLead", _get_event_id(lead, conversion), at, lead.email
    )
    payload["user_data"]["fbc"] = f"fb.1.{int(click.at * 1000)}.{click.id}"
    if outcome.sale_id:
        payload["custom_data"] = {"value": float(outcome.amount), "currency": outcome.currency}
    return payload
