"""Delete the leads that are older than their campaign's retention period."""

import time
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet

from landing.campaigns.models import Campaign
from landing.core.throttling import iterate_throttled_batches
from landing.leads import erasure
from landing.leads.models import Lead
from landing.leads.selectors import get_leads, list_lead_ids

BATCH_SIZE = 50  # leads in one transaction


def delete_expired_leads(now: datetime, seconds: float) -> int:
    """Stop after about `seconds`, and return the number of deleted leads."""
    deadline, deleted_count = time.monotonic() + seconds, 0
    for campaign in Campaign.objects.filter(retention_days__gt=0):
        old = campaign.leads.filter(created_at__lt=now - timedelta(days=campaign.retention_days or 0))
        for ids in iterate_throttled_batches(list_lead_ids(old), BATCH_SIZE):
            deleted_count += _delete_batch(get_leads(ids))
            if time.monotonic() > deadline:
                return deleted_count
    return deleted_count


@transaction.atomic
def _delete_batch(batch: QuerySet[Lead]) -> int:
    leads = list(batch.select_for_update(skip_locked=True))  # A concurrent run may hold some.
    if leads:
        campaign, visitors = leads[0].campaign_id, {lead.visitor for lead in leads}
        erasure.delete_leads(leads, None)
        # A visitor who has a younger lead in the campaign keeps their id until that one goes too.
        younger = Lead.objects.filter(visitor__in=visitors).values_list("visitor", "campaign")
        erasure.anonymise_visitors(visitors - {visitor for visitor, where in younger if where == campaign}, [campaign])
    return len(leads)
