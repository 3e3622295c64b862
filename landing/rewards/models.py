"""Visits, rewards and their aggregates. They hold no personal data beyond a visitor's random id."""

import secrets

from django.db import models

from landing.campaigns.models import Campaign, Revision


class ConversionStep(models.IntegerChoices):
    HELD = -1  # The visit was retracted, or its submit is held as spam. It is in no aggregate.
    ARRIVED = 0
    SUBMITTED = 1
    DOWNLOADED = 2


class Visit(models.Model):
    """The assignment of one visitor to one action. `stage` and `bonus` identify its histogram bin."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="visits")
    revision = models.ForeignKey(Revision, models.DO_NOTHING, db_index=False, db_constraint=False, related_name="+")
    action = models.CharField(max_length=40)
    visitor = models.CharField(max_length=100)
    segment = models.CharField(max_length=40)
    probability = models.FloatField()
    at = models.FloatField()  # Unix time
    stage = models.SmallIntegerField(choices=ConversionStep, db_default=ConversionStep.ARRIVED)
    bonus = models.FloatField(db_default=0.0)  # the sum of the values of the named rewards
    delay = models.FloatField(null=True)  # seconds to the first reward
    reward_times = models.JSONField(null=True)  # reward kind to Unix time
    is_return = models.BooleanField(db_default=False)  # The visitor was assigned another action before.
    # Normalized by landing.rewards.visit_tags. NULL for a visit from before tags were recorded.
    utm_source = models.CharField(max_length=100, null=True)  # noqa: DJ001
    utm_medium = models.CharField(max_length=100, null=True)  # noqa: DJ001
    utm_campaign = models.CharField(max_length=100, null=True)  # noqa: DJ001

    class Meta:
        constraints = [models.UniqueConstraint(fields=["visitor", "action"], name="one_visit_per_visitor")]

    def __str__(self) -> str:
        return f"visit {self.pk}"


class Reward(models.Model):
    """A conversion event. It is stored with its cause, and stays `pending` until a task aggregates it."""

    SUBMIT, DOWNLOAD = "submit", "download"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="rewards", db_index=False)
    action = models.CharField(max_length=40)
    visitor = models.CharField(max_length=100)
    kind = models.CharField(max_length=100)
    value = models.FloatField(default=0.0)  # 0 for a submit or a download, whose values are campaign settings
    at = models.FloatField()
    active = models.BooleanField(default=True)
    pending = models.BooleanField(default=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "visitor", "kind"], name="each_reward_once")]
        indexes = [models.Index(fields=["id"], condition=models.Q(pending=True), name="pending_rewards")]

    def __str__(self) -> str:
        return f"{self.kind} reward {self.pk}"


def new_epoch() -> str:
    return secrets.token_hex(8)


class AggregateVersion(models.Model):
    """A campaign's aggregates change only while this row is locked, and each change increments `version`.

    A cache that stores its version can therefore load only the bins that have changed since.
    """

    campaign = models.OneToOneField(Campaign, models.CASCADE, primary_key=True, related_name="aggregate_version")
    epoch = models.CharField(max_length=16, default=new_epoch)  # A cache from another epoch is discarded.
    version = models.BigIntegerField(default=0)
    urgent_version = models.BigIntegerField(default=0)  # the last version that needs new weights immediately
    time_zone = models.CharField(max_length=60)  # of DailyAggregate.date
    delays = models.JSONField(default=list)  # the histogram of Visit.delay

    def __str__(self) -> str:
        return f"aggregate version of campaign {self.pk}"


class VisitAggregate(models.Model):
    """One histogram bin of one period, for the learner. landing.rewards.periods defines the periods."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="visit_aggregates", db_index=False)
    span = models.IntegerField()
    start = models.BigIntegerField()
    action = models.CharField(max_length=40)
    segment = models.CharField(max_length=40)
    stage = models.SmallIntegerField(choices=ConversionStep)
    bonus = models.FloatField()
    count = models.BigIntegerField()
    # Sums of 1/p and 1/p² in thousandths, because integer addition does not depend on the order.
    inverse = models.BigIntegerField()
    inverse_square = models.BigIntegerField()
    version = models.BigIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["campaign", "span", "start", "action", "segment", "stage", "bonus"], name="one_tally_per_bin"
            )
        ]
        indexes = [models.Index(fields=["campaign", "version"], name="changed_tallies")]

    def __str__(self) -> str:
        return f"visit aggregate {self.pk}"


class DailyAggregate(models.Model):
    """The number of events of one kind on one local date, for one value of one report dimension."""

    VISIT = ""  # the `event` of a visit; any other is a reward kind
    TOTAL = "total"  # the `dimension` with a single key
    # A `dimension` with this suffix sums whole months, dated by their first day, so that long ranges read few rows.
    MONTHLY_SUFFIX = "/month"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="daily_aggregates", db_index=False)
    dimension = models.CharField(max_length=20)  # TOTAL, "action", "segment" or a UTM tag
    date = models.DateField()
    key = models.CharField(max_length=100)
    event = models.CharField(max_length=100)
    count = models.BigIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["campaign", "dimension", "date", "key", "event"], name="one_count_per_day")
        ]

    def __str__(self) -> str:
        return f"daily aggregate {self.pk}"
