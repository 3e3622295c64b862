"""The steps that erasing a person and expiring a lead have in common."""

import secrets
from collections.abc import Collection
from contextlib import closing

from django.db import connection
from django.db.models import Value
from django.db.models.functions import MD5, Concat

from landing.leads import signals
from landing.leads.models import Lead, Submission
from landing.rewards.models import Reward, Visit


def anonymise_visitors(visitors: Collection[str], campaign_ids: Collection[int]) -> None:
    """Replace the ids of `visitors` with unlinkable ones. Visits and rewards still join, so no count changes."""
    new_id = MD5(Concat(Value(secrets.token_hex()), "visitor"))  # The salt is thrown away.
    # Rewards before visits, the order in which the counting worker locks them.
    Reward.objects.filter(campaign__in=campaign_ids, visitor__in=visitors).update(visitor=new_id)
    # Other leads of the same visitor get the new id too, so that they still join their rewards.
    Submission.objects.filter(visitor__in=visitors, lead__campaign__in=campaign_ids).update(visitor=new_id)
    for model in (Visit, Lead):
        # Filter by campaign in Python: in SQL, SQLite would choose the far less selective campaign index.
        rows = model.objects.filter(visitor__in=visitors).values_list("pk", "campaign")
        model.objects.filter(pk__in=[pk for pk, campaign in rows if campaign in campaign_ids]).update(visitor=new_id)


def delete_leads(leads: list[Lead], address: str | None) -> None:
    """Call it in a transaction. Downloads and submissions go with their leads."""
    signals.erasing.send(Lead, leads=leads, address=address)
    Lead.objects.filter(pk__in=[lead.pk for lead in leads]).delete()


def truncate_write_ahead_log() -> None:
    """Drop old page images from SQLite's write-ahead log. If it is busy, the next retention run does it."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        # A separate connection with a short timeout, since submits are blocked while this waits for readers.
        with closing(connection.copy()) as checkpoint_connection, checkpoint_connection.cursor() as cursor:
            cursor.execute("PRAGMA busy_timeout = 200")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
