from django.db import models

from landing.campaigns.models import Campaign
from landing.delivery.models import Destination


class Alert(models.Model):
    """One occurrence of a condition. Its text holds no data about leads."""

    class Kind(models.TextChoices):
        DESTINATION = "destination"
        TRAFFIC = "traffic"
        LEADS = "leads"
        HELD = "held"
        WORKERS = "workers"
        RECOMMENDATION = "recommendation"

    kind = models.CharField(max_length=20, choices=Kind)
    key = models.CharField(max_length=40)  # the subject within the kind, such as a campaign's id
    title = models.TextField()
    detail = models.TextField()
    end_title = models.TextField()
    url = models.CharField(max_length=200)  # of the cause
    first_seen_at = models.DateTimeField()
    last_seen_at = models.DateTimeField()
    started_at = models.DateTimeField(null=True)  # None until the condition has lasted for its kind's delay
    ended_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["kind", "key"], condition=models.Q(ended_at=None), name="one_open_alert")
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def is_failure(self) -> bool:
        return self.kind not in (self.Kind.HELD, self.Kind.RECOMMENDATION)


class Subscription(models.Model):
    """An email or Slack destination that receives alerts."""

    destination = models.OneToOneField(Destination, models.CASCADE, primary_key=True, related_name="+")

    def __str__(self) -> str:
        return f"alert subscription {self.pk}"


class Notification(models.Model):
    """The message about an alert's start or end. Not a Delivery, since it must go out while the workers are down."""

    alert = models.ForeignKey(Alert, models.CASCADE, related_name="notifications")
    destination = models.ForeignKey(Destination, models.CASCADE, related_name="+")
    is_end = models.BooleanField()
    is_sent = models.BooleanField(default=False)
    due_at = models.DateTimeField(null=True, db_index=True)  # None once it is sent or abandoned
    attempt_count = models.PositiveSmallIntegerField(default=0)
    outcome = models.CharField(max_length=300, blank=True)

    def __str__(self) -> str:
        return f"notification {self.pk}"


class HourlyTraffic(models.Model):
    """A campaign's usual pattern. The learner's hourly aggregates last for only a day."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="+", db_index=False)
    start = models.BigIntegerField()  # Unix time
    visitors = models.BigIntegerField()
    leads = models.BigIntegerField()  # of those visitors

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "start"], name="one_traffic_row_per_hour")]

    def __str__(self) -> str:
        return f"hourly traffic {self.pk}"
