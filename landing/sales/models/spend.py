from decimal import Decimal

from django.db import models

from landing.campaigns.models import Campaign
from landing.sales import money


class Spend(models.Model):
    """One day's cost of one ad campaign."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="spend", db_index=False)
    date = models.DateField()
    platform = models.CharField(max_length=200, blank=True)  # lowercase; see landing.sales.spend.PLATFORMS
    source = models.CharField(max_length=20, blank=True)  # the platform's traffic source, if it is known
    utm_campaign = models.CharField(max_length=200, blank=True)
    units = models.BigIntegerField()  # see landing.sales.money
    currency = models.CharField(max_length=3)

    class Meta:
        verbose_name_plural = "spend"
        constraints = [
            models.UniqueConstraint(
                fields=["campaign", "date", "platform", "utm_campaign", "currency"], name="unique_daily_spend"
            )
        ]

    def __str__(self) -> str:
        return f"Spend {self.pk}"

    @property
    def amount(self) -> Decimal:
        return money.from_units(self.units)
