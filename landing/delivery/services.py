"""Queues the deliveries that a lead causes, and changes destinations."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from landing.core import clock, prepared
from landing.core.mail import is_mail_configured
from landing.core.scheduling import schedule_task
from landing.core.signing import compute_digest
from landing.delivery.lead_fields import matches_filters
from landing.delivery.lead_mails import CONFIRMATION_KIND, LEAD_MAIL_LABELS, LINK_KIND
from landing.delivery.models import Delivery, Destination
from landing.delivery.transports.webhook import rotate_signing_secret
from landing.leads.models import Lead, Submission

State = Delivery.State

# Anyone can type a stranger's address into the form, so links are limited per inbox, across all campaigns.
MAX_LINKS_PER_DAY = 3
MIN_LINK_INTERVAL = timedelta(hours=1)
# A fast submit may begin a flood, which is held as a whole once it is detected. Its deliveries wait for that.
FAST_SUBMIT_DELAY = timedelta(seconds=15)
RESEND_DEBOUNCE = timedelta(seconds=10)  # A second "Send again" within this time is a double click.
INACTIVE_OUTCOME = "The destination is switched off."

schedule_sending = partial(schedule_task, "landing.delivery.tasks.send_due_deliveries")


def queue_new_lead(lead: Lead, is_fast_submit: bool, **signal: Any) -> None:
    """Receiver of `accepted`. A released lead starts over, except for what was already sent."""
    if lead.is_simulated:
        return
    earlier = prepared.select_objects(Delivery, lead=lead.pk)
    if earlier:
        payloads = lead.deliveries.filter(state=State.WITHHELD, payload__isnull=False, destination__is_active=True)
        payloads.update(state=State.WAITING, outcome="")
    destinations, sends_link = _get_destinations(lead), _should_send_link(lead)
    if not destinations and not sends_link:
        return
    existing = [delivery for delivery in earlier if delivery.payload is None]
    withheld = [delivery for delivery in existing if delivery.state == State.WITHHELD]
    if withheld:
        Delivery.objects.filter(pk__in=[delivery.pk for delivery in withheld]).delete()
    done = {(item.kind, item.destination_id) for item in existing if item not in withheld and not item.submission_id}
    deliveries = [_build_lead_mail(LINK_KIND, lead)] if sends_link and (LINK_KIND, None) not in done else []
    for destination in destinations:
        if (destination.kind, destination.pk) not in done and matches_filters(destination.filters, lead):
            deliveries.append(build_delivery(destination, lead))
        updates = [item.submission for item in withheld if item.submission_id and item.destination_id == destination.pk]
        deliveries += [build_delivery(destination, lead, submission) for submission in updates]
    for delivery in deliveries:
        delivery.due_at += FAST_SUBMIT_DELAY if is_fast_submit else timedelta()
    _save_deliveries(deliveries)


def queue_repeat_submission(lead: Lead, submission: Submission, **signal: Any) -> None:
    """Receiver of `repeated`. A destination always gets `lead.created` before `lead.updated`."""
    if lead.is_simulated:
        return
    Lead.objects.select_for_update(no_key=True).filter(pk=lead.pk).exists()  # Serializes concurrent repeats.
    deliveries, notified_ids = [], set(lead.deliveries.values_list("destination", flat=True))
    for destination in _get_destinations(lead):
        if destination.pk not in notified_ids:
            if not matches_filters(destination.filters, lead, submission):
                continue
            deliveries.append(build_delivery(destination, lead))
            if submission.is_applied:  # `lead.created` already has its answers.
                continue
        deliveries.append(build_delivery(destination, lead, submission))
    # They may have lost the first mail. With double opt-in, the confirmation mail leads to the file.
    if _should_send_link(lead) and not submission.requires_confirmation and not _has_recent_mail(LINK_KIND, lead):
        deliveries.append(_build_lead_mail(LINK_KIND, lead))
    _save_deliveries(deliveries)


def queue_confirmation_request(lead: Lead, is_fast_submit: bool, **signal: Any) -> None:
    """Receiver of `confirmation_required`. It is queued even without a mail server, so that the failure shows."""
    if not _has_recent_mail(CONFIRMATION_KIND, lead):
        delivery = _build_lead_mail(CONFIRMATION_KIND, lead)
        delivery.due_at += FAST_SUBMIT_DELAY if is_fast_submit else timedelta()
        _save_deliveries([delivery])


def queue_payload(destination: Destination, lead: Lead, payload: Any) -> None:
    """Queue an event for a transport that does not receive leads. It is erased with `lead`."""
    delivery = build_delivery(destination, lead)
    delivery.payload = payload
    _save_deliveries([delivery])


def withhold_deliveries(leads: Sequence[Lead], **signal: Any) -> None:
    waiting = Delivery.objects.filter(lead__in=leads, state=State.WAITING)
    waiting.update(state=State.WITHHELD, outcome="The lead is held for review.")


def build_delivery(destination: Destination, lead: Lead, submission: Submission | None = None) -> Delivery:
    delivery = Delivery(lead=lead, submission=submission, destination=destination, kind=destination.kind)
    if not destination.is_active:
        delivery.state, delivery.outcome = State.WITHHELD, INACTIVE_OUTCOME
    return delivery


def resend_deliveries(deliveries: QuerySet[Delivery]) -> int:
    """Queue `deliveries` from their first attempt, and return the count. Those already under way are skipped."""
    now = clock.get_datetime()
    is_under_way = Q(leased_until__gt=now) | (Q(resent_at__gt=now - RESEND_DEBOUNCE) & ~Q(state=State.FAILED))
    # Subqueries, not joins: PostgreSQL then rechecks `is_under_way` after a concurrent update of the row.
    is_sendable = Q(kind__in=LEAD_MAIL_LABELS) | Q(destination__in=Destination.objects.filter(is_active=True))
    is_released = Q(lead__status=Lead.Status.ACCEPTED) | Q(lead__status=Lead.Status.PENDING, kind=CONFIRMATION_KIND)
    allowed = Delivery.objects.filter(is_sendable, pk__in=deliveries.filter(is_released))
    transaction.on_commit(schedule_sending)
    return allowed.exclude(is_under_way).update(state=State.WAITING, attempt_count=0, due_at=now, resent_at=now)


@transaction.atomic
def set_destination_active(destination: Destination, is_active: bool, reason: str = "") -> None:
    """While a destination is off its deliveries are withheld. They are queued when it is switched on again."""
    Destination.objects.filter(pk=destination.pk).update(is_active=is_active, deactivation_reason=reason)
    deliveries = Delivery.objects.filter(destination=destination)
    if is_active:
        withheld = deliveries.filter(state=State.WITHHELD, lead__status=Lead.Status.ACCEPTED)
        withheld.update(state=State.WAITING, outcome="", attempt_count=0, due_at=clock.get_datetime())
        transaction.on_commit(schedule_sending)
    else:
        deliveries.filter(state=State.WAITING).update(state=State.WITHHELD, outcome=INACTIVE_OUTCOME)


@transaction.atomic
def rotate_secret(destination: Destination) -> str:
    """Return the new signing secret."""
    row = Destination.objects.select_for_update(no_key=True).filter(pk=destination.pk)
    secrets = rotate_signing_secret(row.get().secrets)
    row.update(secrets=secrets)
    return str(secrets["signing_secret"])


@transaction.atomic
def delete_destination(destination: Destination) -> None:
    """The log is kept."""
    unsent = destination.deliveries.exclude(state=State.SENT)
    unsent.update(state=State.WITHHELD, outcome="The destination was deleted.")
    destination.delete()


def _get_destinations(lead: Lead) -> list[Destination]:
    return [
        destination
        for destination in prepared.select_objects(Destination, campaigns=lead.campaign_id)
        if destination.transport.receives_leads and (not destination.transport.uses_smtp or is_mail_configured())
    ]


def _save_deliveries(deliveries: list[Delivery]) -> None:
    if deliveries:
        Delivery.objects.bulk_create(deliveries)
        transaction.on_commit(schedule_sending)


def _has_recent_mail(kind: str, lead: Lead) -> bool:
    recent = lead.deliveries.filter(kind=kind, created_at__gt=clock.get_datetime() - MIN_LINK_INTERVAL)
    return recent.exclude(state=State.WITHHELD).exists()


def _should_send_link(lead: Lead) -> bool:
    return bool(lead.campaign.mail_link and lead.campaign.file and not lead.is_partial and is_mail_configured())


def _build_lead_mail(kind: str, lead: Lead) -> Delivery:
    local_part, _, domain = lead.normalized_email.rpartition("@")
    # Many providers ignore dots and +tags, which would give one inbox any number of addresses.
    inbox = f"{local_part.partition('+')[0].replace('.', '')}@{domain.replace('googlemail.', 'gmail.')}"
    digest = compute_digest("inbox", inbox)
    recent = Delivery.objects.filter(inbox_digest=digest, created_at__gt=clock.get_datetime() - timedelta(days=1))
    if recent.count() >= MAX_LINKS_PER_DAY:
        outcome = f"This inbox has had {MAX_LINKS_PER_DAY} links in the last day."
        return Delivery(lead=lead, kind=kind, state=State.WITHHELD, outcome=outcome)
    return Delivery(lead=lead, kind=kind, inbox_digest=digest)
