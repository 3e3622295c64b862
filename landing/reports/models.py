from django.conf import settings
from django.db import models

from landing.campaigns.models import Campaign


class CachedAnalysis(models.Model):
    """The last result of landing.reports.analysis for a campaign. It is in SQL so that it is shown without Redis."""

    campaign = models.OneToOneField(Campaign, models.CASCADE, primary_key=True, related_name="cached_analysis")
    cache_version = models.BigIntegerField()  # Campaign.cache_version
    data_version = models.CharField(max_length=200)  # identifies the aggregates and sales that it was computed from
    computed_at = models.FloatField()  # Unix time
    data = models.TextField()  # an Analysis, as JSON

    def __str__(self) -> str:
        return f"analysis of campaign {self.pk}"


class SaleOrigin(models.Model):
    """The dimension keys of a buyer's visit. It spares reports two joins, and outlives the lead's erasure."""

    person = models.BigAutoField(primary_key=True)  # Sale.person; as an auto field it is SQLite's rowid
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="+")
    segment = models.CharField(max_length=40)
    utm_source = models.CharField(max_length=100)
    utm_medium = models.CharField(max_length=100)
    utm_campaign = models.CharField(max_length=100)

    def __str__(self) -> str:
        return f"sale origin {self.pk}"


class WeeklyMailSubscription(models.Model):
    """A user without a row is subscribed."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="weekly_mail")
    is_enabled = models.BooleanField(default=True)
    last_week_start = models.DateField(null=True)  # of the last week that was sent

    def __str__(self) -> str:
        return f"weekly mail subscription of user {self.pk}"
