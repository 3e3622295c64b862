"""Sends due deliveries and schedules retries, for every kind. Delivery is at least once."""

import logging
import random
import threading
from collections.abc import Collection
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from landing.core import clock
from landing.delivery import services
from landing.delivery.events import Event
from landing.delivery.exceptions import (
    DeliveryError,
    DestinationGoneError,
    PartialDeliveryError,
    PermanentDeliveryError,
    ThrottledError,
)
from landing.delivery.lead_mails import LEAD_MAIL_LABELS, send_lead_mail
from landing.delivery.models import Attempt, Delivery, Destination
from landing.leads.models import Lead
from landing.leads.serializers import RELATED_FIELDS

logger = logging.getLogger(__name__)

State = Delivery.State

RETRY_DELAYS_SECONDS = (5, 60, 300, 1800, 7200, 18_000, 36_000, 50_400, 72_000, 86_400)  # three days in all
RETRY_JITTER = 0.2  # Each delay varies by this share, so that the retries after an outage do not arrive together.
MAX_DEFAULT_PAUSE_SECONDS = 60  # of a throttled destination whose response has no Retry-After
MAX_PAUSE_SECONDS = 6 * 3600
LEASE_DURATION = timedelta(minutes=2)  # after which another worker takes over; longer than any one attempt

# A destination has one attempt in flight per process, so a receiver that hangs occupies only one thread.
_busy_destination_ids: set[int] = set()
_claim_lock = threading.Lock()


def send_next_delivery(kinds: Collection[str]) -> bool:
    """Make one attempt, and return False if no delivery of `kinds` is due."""
    with _claim_lock:
        if not (delivery := _claim_delivery(kinds)):
            return False
        if delivery.destination_id:
            _busy_destination_ids.add(delivery.destination_id)
    try:
        _attempt_delivery(delivery)
    finally:
        _busy_destination_ids.discard(delivery.destination_id)
    return True


def reschedule_future_deliveries() -> None:
    """After the clock has stepped back, the deliveries from before the step would wait for as long as the step."""
    now = clock.get_datetime()
    future = now + timedelta(seconds=clock.TOLERANCE_SECONDS)
    stranded = Delivery.objects.filter(state=State.WAITING, due_at__gt=future, created_at__gt=future, leased_until=None)
    if stranded.exists():  # On SQLite even an empty update takes the write lock.
        stranded.update(created_at=now, due_at=now)


def _claim_delivery(kinds: Collection[str]) -> Delivery | None:
    now = clock.get_datetime()
    due = Delivery.objects.filter(state=State.WAITING, kind__in=kinds, due_at__lte=now)
    if not due.exists():  # The usual case, and much cheaper than the query below.
        return None
    blocked = Destination.objects.filter(Q(paused_until__gt=now) | Q(pk__in=list(_busy_destination_ids)))
    earlier = Delivery.objects.filter(lead=OuterRef("lead"), destination=OuterRef("destination"), pk__lt=OuterRef("pk"))
    is_in_order = Q(submission=None) | ~Exists(earlier.filter(state=State.WAITING))
    candidates = due.filter(is_in_order).exclude(destination__in=blocked).order_by("due_at", "pk")
    # First attempts take precedence, so that retries do not delay new leads.
    while delivery := candidates.filter(attempt_count=0).first() or candidates.first():
        lease_end, count = now + LEASE_DURATION, delivery.attempt_count
        # Another process may have selected the same row. Only one update matches.
        if due.filter(pk=delivery.pk).update(attempt_count=count + 1, due_at=lease_end, leased_until=lease_end):
            return delivery
    return None


def _send_delivery(delivery: Delivery) -> str:
    delivery.lead = Lead.objects.select_related(*RELATED_FIELDS).get(pk=delivery.lead_id)
    if delivery.kind in LEAD_MAIL_LABELS:
        return send_lead_mail(delivery.kind, delivery.lead)
    destination = delivery.destination
    if destination is None or not destination.campaigns.filter(pk=delivery.lead.campaign_id).exists():
        raise PermanentDeliveryError("The campaign no longer has this destination.")
    event = Event(
        delivery.event_type, delivery.lead, delivery.submission, delivery.pending_recipients, delivery.payload
    )
    return destination.transport.send_event(event)


def _attempt_delivery(delivery: Delivery) -> None:
    try:
        outcome = _send_delivery(delivery)
    except Lead.DoesNotExist:  # It was erased after the claim.
        return
    except DeliveryError as error:
        _record_failure(delivery, error)
    except Exception as error:  # Its message may hold an address or a secret.
        logger.error("Delivery %s raised %s", delivery.pk, type(error).__name__)
        _record_failure(delivery, DeliveryError(f"Unexpected {type(error).__name__}."))
    else:
        with transaction.atomic():
            _record_attempt(delivery, outcome, state=State.SENT, pending_recipients=[])


@transaction.atomic
def _record_failure(delivery: Delivery, error: DeliveryError) -> None:
    now, row = clock.get_datetime(), Delivery.objects.filter(pk=delivery.pk)
    is_final = isinstance(error, PermanentDeliveryError) or delivery.attempt_count >= len(RETRY_DELAYS_SECONDS)
    jitter = random.uniform(1 - RETRY_JITTER, 1 + RETRY_JITTER)
    delay = 0 if is_final else RETRY_DELAYS_SECONDS[delivery.attempt_count] * jitter
    if isinstance(error, ThrottledError):
        pause = min(error.retry_after_seconds or min(delay, MAX_DEFAULT_PAUSE_SECONDS), MAX_PAUSE_SECONDS)
        Destination.objects.filter(pk=delivery.destination_id or 0).update(paused_until=now + timedelta(seconds=pause))
        delay = max(delay, pause)
    if isinstance(error, PartialDeliveryError):
        row.update(pending_recipients=error.pending_recipients)
    if is_final and not isinstance(
        error, DestinationGoneError
    ):  # A lead that was held during the attempt stays withheld.
        row.filter(state=State.WAITING).update(state=State.FAILED)
    _record_attempt(delivery, str(error), due_at=now + timedelta(seconds=delay))
    if isinstance(error, DestinationGoneError) and delivery.destination:
        services.set_destination_active(delivery.destination, False, str(error))


def _record_attempt(delivery: Delivery, outcome: str, **values: object) -> None:
    outcome = outcome.replace("\0", "")[:300]
    # The update matches nothing if the lead was erased during the attempt.
    if Delivery.objects.filter(pk=delivery.pk).update(outcome=outcome, leased_until=None, **values):
        Attempt.objects.create(delivery=delivery, outcome=outcome)
