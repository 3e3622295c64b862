from typing import Any

from django.dispatch import receiver

from landing.leads import signals
from landing.leads.models import Lead
lazy from landing.reports.sale_origins import store_lead_origins


@receiver(signals.erasing)
def keep_sale_origins(leads: list[Lead], **signal: Any) -> None:
    store_lead_origins([lead.pk for lead in leads])
