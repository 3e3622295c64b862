"""Tables that no screen shows."""

from django.db import models

from landing.campaigns.models import Campaign
from landing.leads.models import Lead


class SalesSyncState(models.Model):
    """One row. Sales and contacts change only while it is locked, and each change takes the next `version`."""

    version = models.BigIntegerField(default=0)
    shared_version = models.BigIntegerField(default=0)  # the last `version` that may affect every campaign's summary
    # The highest visit ids at the last two runs of `reattribution._apply_new_visits`.
    last_seen_visit_id = models.BigIntegerField(default=0)
    last_processed_visit_id = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return f"sales at version {self.version}"


class Summary(models.Model):
    """A campaign's cached `SalesArrays`; see landing.sales.summaries."""

    campaign = models.OneToOneField(Campaign, models.CASCADE, primary_key=True, related_name="+")
    rules = models.CharField(max_length=20, blank=True)  # the campaign's settings that its sales were matched under
    simulated_until = models.FloatField(null=True)  # up to when the simulated feed is complete
    # `SalesSyncState.version` when its own sales or leads last changed.
    changed_version = models.BigIntegerField(default=0)

    version = models.BigIntegerField(default=-1)  # `SalesSyncState.version` that `data` was built from
    data = models.BinaryField(default=b"")
    row_count = models.BigIntegerField(default=0)  # an estimate of the rows that a rebuild reads
    built_at = models.FloatField(default=0.0)

    def __str__(self) -> str:
        return f"sales summary of campaign {self.pk}"


class ChangedLead(models.Model):
    """A lead that was accepted or held, and whose sales are not yet attributed again."""

    lead = models.ForeignKey(Lead, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")

    def __str__(self) -> str:
        return f"changed lead {self.pk}"


class CompanyLead(models.Model):
    """An accepted lead by company domain, for campaigns that match by it."""

    lead = models.OneToOneField(Lead, models.CASCADE, primary_key=True, related_name="+", db_constraint=False)
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="+", db_index=False)
    domain = models.CharField(max_length=500)
    at = models.FloatField()

    class Meta:
        indexes = [models.Index(fields=["campaign", "domain", "at"], name="leads_by_company")]

    def __str__(self) -> str:
        return f"company lead {self.pk}"


class ErasureTombstone(models.Model):
    """A keyed hash of an erased address or visitor id, so that an old file does not restore it."""

    digest = models.CharField(max_length=32, primary_key=True)
    at = models.FloatField()

    def __str__(self) -> str:
        return "an erased person"


class ErasedKnownLead(models.Model):
    """An erased lead who had been a known contact. It keeps the estimates as they were, and names no one."""

    person = models.BigIntegerField(primary_key=True)
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="+")
    action = models.CharField(max_length=40)
    at = models.FloatField()

    def __str__(self) -> str:
        return f"erased lead {self.pk}"


class PendingStage(models.Model):
    """A lead whose deals have changed, and whose stage does not follow them yet."""

    lead = models.ForeignKey(Lead, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")

    def __str__(self) -> str:
        return f"pending stage {self.pk}"
