"""The history of leads' stages, and the settings that decide them. Only landing.leads.stages writes a stage."""

from django.conf import settings
from django.db import models

from landing.campaigns.models import Campaign
from landing.leads.models.lead import Lead, Stage

QUALIFIED_STAGES = (Stage.QUALIFIED, Stage.WON, Stage.LOST)  # those that count as a qualified lead


class StageChange(models.Model):
    class Source(models.TextChoices):
        ADMIN = "admin", "in the admin"
        API = "api", "by the API"
        FILE = "file", "by a file"
        HUBSPOT = "hubspot", "by HubSpot"
        RULE = "rule", "by a rule"
        DEAL = "deal", "by a deal"

    lead = models.ForeignKey(Lead, models.CASCADE, related_name="stage_changes")
    stage = models.CharField(max_length=12, choices=Stage)
    source = models.CharField(max_length=10, choices=Source)
    detail = models.CharField(max_length=300, blank=True)  # the source's stage name, or the rule
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    at = models.DateTimeField()  # as the source reported it; the id gives the order of the history

    def __str__(self) -> str:
        return f"stage change {self.pk}"


class Review(models.Model):
    """The stage of a lead that is not new, for reports and the learner. It is anonymous, and outlives the lead."""

    lead = models.OneToOneField(Lead, models.SET_NULL, null=True, related_name="review")
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="reviews", db_index=False)
    stage = models.CharField(max_length=12, choices=Stage)
    is_counted = models.BooleanField()  # False while the lead is held or spam
    lead_at = models.FloatField()  # Unix time of the lead
    date = models.DateField()  # of the lead, in the campaign's time zone
    at = models.FloatField()  # Unix time since when it has been qualified, or disqualified
    action = models.CharField(max_length=40)
    # Of the visitor's first visit, as in landing.rewards.models.Visit.
    segment = models.CharField(max_length=40)
    utm_source = models.CharField(max_length=100, null=True)  # noqa: DJ001
    utm_medium = models.CharField(max_length=100, null=True)  # noqa: DJ001
    utm_campaign = models.CharField(max_length=100, null=True)  # noqa: DJ001

    class Meta:
        indexes = [models.Index(fields=["campaign", "date", "is_counted", "stage", "action"], name="reviews_by_date")]

    def __str__(self) -> str:
        return f"review {self.pk}"


class StageName(models.Model):
    """A CRM's name for a stage, and the stage that it maps to."""

    IGNORED = "ignored"

    key = models.CharField(max_length=200, unique=True)  # from `normalize_stage_name`
    label = models.CharField(max_length=200)
    stage = models.CharField(max_length=12, blank=True, choices=[*Stage.choices, (IGNORED, "Ignore")])  # "": unmapped

    def __str__(self) -> str:
        return self.label


class ReportedStage(models.Model):
    """The stage name that a source last reported for a lead. A later mapping of the name is applied from it."""

    lead = models.ForeignKey(Lead, models.CASCADE, related_name="reported_stages", db_index=False)
    source = models.CharField(max_length=10, choices=StageChange.Source)
    name = models.ForeignKey(StageName, models.CASCADE, related_name="reports")
    at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["lead", "source"], name="one_reported_stage_per_source")]

    def __str__(self) -> str:
        return f"reported stage {self.pk}"


class StageRule(models.Model):
    """A condition on one answer. The first of a campaign's rules that matches sets the stage."""

    class Operator(models.TextChoices):
        IS = "is", "is one of"
        IS_NOT = "is_not", "is none of"
        CONTAINS = "contains", "contains one of"
        OVER = "over", "is over"
        AT_MOST = "at_most", "is at most"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="stage_rules")
    field = models.CharField(max_length=100)
    operator = models.CharField(max_length=10, choices=Operator)
    value = models.CharField(max_length=2000)
    stage = models.CharField(max_length=12, choices=[(s, s.label) for s in (Stage.QUALIFIED, Stage.DISQUALIFIED)])

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.field} {self.get_operator_display()} {self.value}"
