from typing import Any

from django.db import models
from django.urls import reverse

from landing.campaigns.models import Campaign
from landing.core import clock
from landing.delivery.events import EventType
from landing.delivery.lead_mails import LEAD_MAIL_LABELS
from landing.delivery.transports import TRANSPORTS, Transport
from landing.delivery.transports.webhook import generate_signing_secret
from landing.leads.models import Lead, Submission


def get_kind_labels() -> dict[str, str]:
    return LEAD_MAIL_LABELS | {kind: transport.label for kind, transport in TRANSPORTS.items()}


class Destination(models.Model):
    """A receiver of leads. `kind` names its class in landing.delivery.transports."""

    name = models.CharField(max_length=200, unique=True)
    kind = models.CharField(max_length=10, choices=get_kind_labels)
    campaigns = models.ManyToManyField(Campaign, related_name="destinations", blank=True)
    config = models.JSONField(default=dict)  # the transport's settings
    secrets = models.JSONField(default=dict)  # those that are never shown again or logged
    field_mapping = models.JSONField(default=dict)  # from a key of landing.delivery.lead_fields to the receiver's name
    filters = models.JSONField(default=dict)  # see landing.delivery.lead_fields.matches_filters
    is_active = models.BooleanField(default=True)
    deactivation_reason = models.CharField(max_length=300, blank=True)  # if the receiver caused it
    paused_until = models.DateTimeField(null=True)  # set while the receiver is overloaded
    # For a kind that also reads from its receiver: its progress, its last success, and its failure since.
    sync_state = models.JSONField(default=dict)
    synced_at = models.DateTimeField(null=True)
    sync_error = models.CharField(max_length=300, blank=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("destination-edit", args=[self.pk])

    @property
    def transport(self) -> Transport:
        return TRANSPORTS[self.kind](self.config, self.secrets, self.field_mapping)


class Delivery(models.Model):
    """One message about a lead. It is committed with the lead, so none is lost while a worker or Redis is down."""

    class State(models.TextChoices):
        WAITING = "waiting"
        SENT = "sent"
        FAILED = "failed"
        WITHHELD = "withheld"

    lead = models.ForeignKey(Lead, models.CASCADE, related_name="deliveries", db_index=False)
    submission = models.ForeignKey(Submission, models.CASCADE, null=True, related_name="+")  # for `lead.updated`
    destination = models.ForeignKey(Destination, models.SET_NULL, null=True, related_name="deliveries")
    kind = models.CharField(max_length=10, choices=get_kind_labels)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    outcome = models.CharField(max_length=300, blank=True)  # of the last attempt, or why there was none
    attempt_count = models.PositiveSmallIntegerField(default=0)  # since it was queued or resent
    payload = models.JSONField(null=True)  # for a transport that does not receive leads
    pending_recipients: Any = models.JSONField(default=list)  # after a partial delivery; empty means all
    inbox_digest = models.CharField(max_length=32, blank=True, db_index=True)  # for the rate limit on links
    created_at = models.DateTimeField("created", default=clock.get_datetime)
    due_at = models.DateTimeField(default=clock.get_datetime)
    leased_until = models.DateTimeField(null=True)  # set during an attempt
    resent_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name_plural = "deliveries"
        indexes = [
            models.Index(fields=["state", "due_at"], name="due_deliveries"),
            # Without it, SQLite looks for a lead's delivery among all those of the destination.
            models.Index(fields=["lead", "destination"], name="deliveries_by_lead"),
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.pk}"

    @property
    def event_type(self) -> EventType:
        return EventType.UPDATED if self.submission_id else EventType.CREATED

    @property
    def title(self) -> str:
        name = self.destination.name if self.destination else self.get_kind_display()
        return f"{name} (update)" if self.submission_id else name

    @property
    def status(self) -> str:
        """The state's label, with a separate one for a waiting delivery that has already failed."""
        has_failed = self.state == self.State.WAITING and self.attempt_count and self.outcome
        return "Retrying" if has_failed else self.get_state_display()


class Attempt(models.Model):
    delivery = models.ForeignKey(Delivery, models.CASCADE, related_name="attempts")
    at = models.DateTimeField(default=clock.get_datetime)
    outcome = models.CharField(max_length=300)

    def __str__(self) -> str:
        return f"Attempt {self.pk}"


new_secret = generate_signing_secret  # The initial migration imports this name.
