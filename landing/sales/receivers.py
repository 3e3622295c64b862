"""Receivers of the leads' signals."""

from typing import Any

from django.dispatch import receiver

from landing.core import prepared
from landing.leads import signals
from landing.leads.models import Lead
from landing.sales import privacy
from landing.sales.models import ChangedLead


@receiver(signals.accepted)
def on_lead_accepted(lead: Lead, **_: Any) -> None:
    """Only queue the lead: the visitor is waiting for this transaction."""
    prepared.insert_object(ChangedLead(lead=lead))


@receiver(signals.withheld)
def on_leads_withheld(leads: list[Lead], **_: Any) -> None:
    ChangedLead.objects.bulk_create(ChangedLead(lead=lead) for lead in leads)


@receiver(signals.collecting)
def on_personal_data_requested(address: str, **_: Any) -> dict[str, Any]:
    return privacy.collect_personal_data(address)


@receiver(signals.erasing)
def on_leads_erasing(leads: list[Lead], address: str | None, **_: Any) -> None:
    privacy.erase_personal_data(leads, address)
