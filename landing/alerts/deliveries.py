"""Tells a destination that is failing from single messages that could not be delivered."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Min, Q, QuerySet

from landing.delivery.models import Attempt, Delivery, Destination
from landing.delivery.transports.email import EmailTransport

State = Delivery.State

LOG_URL = "/admin/delivery/delivery/"
MIN_CONSECUTIVE_REJECTIONS = 3  # Fewer are taken for mistyped addresses.
FAILURE_RELEVANCE = timedelta(days=7)  # how long a delivery that was given up on is reported
MAX_EXAMINED_DELIVERIES = 200
_RECIPIENT_REJECTION = re.compile(r"The mail server refused \S+@")


@dataclass(frozen=True)
class DeliveryHealth:
    key: str
    name: str
    url: str
    unsent_count: int
    is_failing: bool  # False if only single messages were rejected
    since: datetime | None = None


def list_unhealthy_destinations(now: datetime) -> list[DeliveryHealth]:
    """Mail to leads has no Destination, and is judged as one."""
    is_unsent = (Q(state=State.WAITING) & ~Q(outcome="")) | Q(state=State.FAILED, due_at__gt=now - FAILURE_RELEVANCE)
    unsent = Delivery.objects.filter(is_unsent)
    destination_ids = set(unsent.values_list("destination", flat=True).distinct())
    results = [_assess_deliveries(None, unsent)] if None in destination_ids else []
    for destination in Destination.objects.order_by("name"):
        is_gone = not destination.is_active and destination.deactivation_reason
        health = _assess_deliveries(destination, unsent) if destination.pk in destination_ids else None
        if not (health and health.is_failing) and (is_gone or (destination.is_active and destination.sync_error)):
            url = f"/admin/delivery/destinations/{destination.pk}/"
            health = DeliveryHealth(str(destination.pk), destination.name, url, 0, True)
        if health and (destination.is_active or is_gone):
            results.append(health)
    return results


def _assess_deliveries(destination: Destination | None, unsent: QuerySet[Delivery]) -> DeliveryHealth:
    """It is failing if deliveries began to fail after its last success."""
    unsent = unsent.filter(destination=destination)
    successes = Attempt.objects.filter(delivery__destination=destination, delivery__state=State.SENT)
    last_success_at = successes.order_by("-pk").values_list("at", flat=True).first()
    newest_ids = list(unsent.order_by("-pk").values_list("pk", flat=True)[:MAX_EXAMINED_DELIVERIES])
    failures = [
        delivery
        for delivery in Delivery.objects.filter(pk__in=newest_ids).annotate(failed_at=Min("attempts__at"))
        if delivery.failed_at
        and (not last_success_at or max(delivery.failed_at, delivery.resent_at or delivery.failed_at) > last_success_at)
    ]
    is_failing = len({delivery.lead_id for delivery in failures}) >= MIN_CONSECUTIVE_REJECTIONS or not all(
        map(_is_specific_to_lead, failures)
    )
    since = min((delivery.failed_at for delivery in failures), default=None)
    if destination:
        key, name, query = str(destination.pk), destination.name, f"destination__id__exact={destination.pk}"
    else:
        key, name, query = "mail", "Mail to leads", "destination__isnull=True"
    state = State.WAITING if unsent.filter(state=State.WAITING).exists() else State.FAILED
    return DeliveryHealth(key, name, f"{LOG_URL}?{query}&state__exact={state}", unsent.count(), is_failing, since)


def _is_specific_to_lead(delivery: Delivery) -> bool:
    if delivery.destination_id is None:
        return bool(_RECIPIENT_REJECTION.match(delivery.outcome))
    # An email destination's recipients are the same for every lead.
    return delivery.kind != EmailTransport.kind and delivery.state == State.FAILED and delivery.attempt_count <= 1
