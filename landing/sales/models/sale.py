"""Sales and known contacts. A row with a `demo` is simulated, and exists for that campaign alone."""

import json
from decimal import Decimal

from django.db import models

from landing.campaigns.models import Campaign
from landing.leads.models import Lead
from landing.sales import money

_SIMULATED = models.Q(demo__isnull=False)


class Sale(models.Model):
    """A deal as its source last reported it, and its attribution. Only a won one counts."""

    class Status(models.TextChoices):
        WON = "won"
        OPEN = "open"
        LOST = "lost"
        FAILED = "failed"
        REFUNDED = "refunded"
        REPLACED = "replaced"  # Its file was imported again with a mapping that does not yield it.

    class Rule(models.TextChoices):
        EMAIL = "email", "Email address"
        VISITOR = "visitor", "Visitor id"
        DOMAIN = "domain", "Company domain"
        VISIT = "visit", "Visitor id, without the form"

    source = models.CharField(max_length=100)
    deal_id = models.CharField("deal", max_length=200)
    demo = models.ForeignKey(Campaign, models.CASCADE, null=True, related_name="+", db_index=False)
    imported = models.ForeignKey("Import", models.SET_NULL, null=True, related_name="+")  # the last to change it
    erased = models.BooleanField(db_default=False)  # whether a person was erased from it

    status = models.CharField(max_length=10, choices=Status)
    units = models.BigIntegerField()  # net of refunds; see landing.sales.money
    refunds = models.TextField(db_default="")  # JSON, if there were any; see landing.sales.refunding
    currency = models.CharField(max_length=3)
    day = models.DateField("date", null=True)  # as the source wrote it
    # Unix times, None for a deal with no date. It happened between `at` and `until`, most likely near `moment`.
    at = models.FloatField(null=True)
    until = models.FloatField(null=True, db_index=True)
    moment = models.FloatField(null=True)
    visitor = models.CharField("visitor id", max_length=200, blank=True, db_index=True)

    # The attribution. All of it but `lead` outlives the person's erasure.
    campaign = models.ForeignKey(Campaign, models.SET_NULL, null=True, related_name="sales", db_index=False)
    action = models.CharField(max_length=40, blank=True)
    rule = models.CharField("matched by", max_length=10, choices=Rule, blank=True)
    # With a constraint, a batch of sales would wait for a lead whose erasure is waiting for that batch.
    lead = models.ForeignKey(Lead, models.SET_NULL, null=True, related_name="sales", db_constraint=False)
    person = models.BigIntegerField(null=True)  # the lead's id, or minus the visit's
    touched_at = models.FloatField(null=True)  # when the lead or the visit was made
    probability = models.FloatField(null=True)  # of the visit that the sale's visitor id names

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["deal_id", "source"], condition=models.Q(demo=None), name="each_sale_once"),
            models.UniqueConstraint(fields=["demo", "deal_id", "source"], condition=_SIMULATED, name="each_demo_sale"),
        ]
        # A campaign's totals are read from this index alone.
        indexes = [
            models.Index(
                fields=["campaign", "status", "day", "action", "currency", "units", "person"], name="sales_by_day"
            )
        ]

    def __str__(self) -> str:
        return f"Sale {self.pk}"

    @property
    def amount(self) -> Decimal:
        return money.from_units(self.units)

    @property
    def refunded_amount(self) -> Decimal:
        return money.from_units(sum(json.loads(self.refunds or "{}").values()))

    @property
    def is_simulated(self) -> bool:
        return self.demo_id is not None


class Buyer(models.Model):
    """One of a deal's contacts."""

    sale = models.ForeignKey(Sale, models.CASCADE, related_name="buyers")
    address = models.CharField(max_length=500, db_index=True)  # normalized

    def __str__(self) -> str:
        return f"buyer {self.pk}"


class Contact(models.Model):
    """Someone on a contact list. A list with an earlier date for them adds a row, so that it can be undone."""

    address = models.CharField("email", max_length=500, db_index=True)
    known_since = models.DateTimeField()
    demo = models.ForeignKey(Campaign, models.CASCADE, null=True, related_name="+", db_index=False)
    imported = models.ForeignKey("Import", models.CASCADE, null=True, related_name="+")

    class Meta:
        verbose_name = "known contact"

    def __str__(self) -> str:
        return f"Contact {self.pk}"

    @property
    def is_simulated(self) -> bool:
        return self.demo_id is not None
