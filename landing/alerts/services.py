"""Starts and ends alerts, and sends one notification for each start and each end."""

import logging
from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from typing import NamedTuple, Self

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef

from landing.alerts.models import Alert, Notification, Subscription
from landing.core import clock
from landing.delivery.exceptions import DeliveryError, PartialDeliveryError, PermanentDeliveryError

logger = logging.getLogger(__name__)

Kind = Alert.Kind

# How long a condition must last before its alert starts, and be absent before it ends.
START_DELAYS = {
    Kind.DESTINATION: timedelta(minutes=15),
    Kind.HELD: timedelta(minutes=15),
    Kind.RECOMMENDATION: timedelta(hours=1),
}
END_DELAYS = {Kind.RECOMMENDATION: timedelta(days=3)}  # Readiness can come and go near its threshold.
RETRY_DELAY = timedelta(minutes=5)  # also the lease of an attempt
MAX_ATTEMPTS = 288  # one day
RETENTION = timedelta(days=90)


class Condition(NamedTuple):
    kind: str
    key: str
    title: str
    detail: str
    end_title: str
    url: str
    since: datetime | None = None  # if it is known to have begun before this check

    @classmethod
    def from_alert(cls, alert: Alert) -> Self:
        return cls(alert.kind, alert.key, alert.title, alert.detail, alert.end_title, alert.url)


def update_alerts(
    kinds: Collection[str], conditions: Iterable[Condition], now: datetime, live_keys: Collection[str] | None = None
) -> None:
    """Make the open alerts of `kinds` match `conditions`. An alert whose key is not in `live_keys` ends at once."""
    present = {(condition.kind, condition.key): condition for condition in conditions}
    for condition in present.values():
        _record_condition(condition, now)
    for alert in Alert.objects.filter(kind__in=kinds, ended_at=None):
        if (alert.kind, alert.key) in present:
            continue
        if alert.started_at is None:
            alert.delete()
        elif live_keys is not None and alert.key not in live_keys:
            _end_alert(alert, now, f"No longer applies: {alert.title}")
        elif now - alert.last_seen_at >= END_DELAYS.get(Kind(alert.kind), timedelta.min):
            _end_alert(alert, now, alert.end_title)


@transaction.atomic
def _record_condition(condition: Condition, now: datetime) -> None:
    values = {name: getattr(condition, name) for name in ("title", "detail", "end_title", "url")} | {
        "last_seen_at": now
    }
    # The row is locked, so of several processes only one starts the alert.
    alert, _ = Alert.objects.update_or_create(
        kind=condition.kind,
        key=condition.key,
        ended_at=None,
        defaults=values,
        create_defaults=values | {"first_seen_at": condition.since or now},
    )
    if alert.started_at is None and now - alert.first_seen_at >= START_DELAYS.get(Kind(alert.kind), timedelta.min):
        alert.started_at = now
        alert.save(update_fields=["started_at"])
        _queue_notifications(alert, now, is_end=False)


@transaction.atomic
def _end_alert(alert: Alert, now: datetime, end_title: str) -> None:
    if Alert.objects.filter(pk=alert.pk, ended_at=None).update(ended_at=now, end_title=end_title):
        _queue_notifications(alert, now, is_end=True)


def _queue_notifications(alert: Alert, now: datetime, *, is_end: bool) -> None:
    destination_ids = Subscription.objects.filter(destination__is_active=True).values_list("destination", flat=True)
    Notification.objects.bulk_create(
        Notification(alert=alert, destination_id=pk, is_end=is_end, due_at=now) for pk in destination_ids
    )


def send_due_notifications() -> None:
    """Each destination gets its notifications in order, and one that fails does not hold up the others."""
    earlier = Notification.objects.filter(
        destination=OuterRef("destination"), pk__lt=OuterRef("pk"), due_at__isnull=False
    )
    while True:
        now = clock.get_datetime()
        due = Notification.objects.filter(due_at__lte=now)
        notification = due.filter(~Exists(earlier)).select_related("alert", "destination").order_by("pk").first()
        if notification is None:
            return
        notification.attempt_count += 1
        # Another process may have selected the same row. Only one update matches.
        if due.filter(pk=notification.pk).update(due_at=now + RETRY_DELAY, attempt_count=notification.attempt_count):
            _attempt_notification(notification)


def _attempt_notification(notification: Notification) -> None:
    alert, is_sent, is_final = notification.alert, False, notification.attempt_count >= MAX_ATTEMPTS
    subject, detail = (alert.end_title, "This alert has ended.") if notification.is_end else (alert.title, alert.detail)
    try:
        outcome = notification.destination.transport.send_text(subject, f"{detail}\n\n{settings.SITE_URL}{alert.url}")
        is_sent = True
    except DeliveryError as error:
        # After a partial delivery, a retry would repeat the message for the other recipients.
        outcome, is_final = str(error), is_final or isinstance(error, PermanentDeliveryError | PartialDeliveryError)
    except Exception as error:  # Its message may hold a secret.
        logger.error("Notification %s raised %s", notification.pk, type(error).__name__)
        outcome = f"Unexpected {type(error).__name__}."
    values = {"due_at": None} if is_sent or is_final else {}
    Notification.objects.filter(pk=notification.pk).update(
        is_sent=is_sent, outcome=outcome.replace("\0", "")[:300], **values
    )


def delete_expired_alerts(now: datetime) -> None:
    Alert.objects.filter(ended_at__lt=now - RETENTION).delete()
