from django.db import models

from landing.leads.models import Lead


class ContactLink(models.Model):
    """The HubSpot contact of a lead, and what was last written to it. A value that differs from that was edited."""

    lead = models.ForeignKey(Lead, models.CASCADE, related_name="+", db_index=False)
    contact_id = models.CharField(max_length=40, db_index=True)
    written_properties = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["lead", "contact_id"], name="unique_hubspot_contact")]

    def __str__(self) -> str:
        return f"HubSpot contact {self.contact_id}"
