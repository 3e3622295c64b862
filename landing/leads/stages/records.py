"""Leads and their stage histories as named tuples. Model instances would multiply the time of a large update."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from django.db import connection

from landing.core import bulk
from landing.leads.models import Lead, StageChange


class LeadRecord(NamedTuple):
    pk: int
    campaign_id: int
    revision_id: int
    combination: str
    visitor: str
    segment: str
    status: str
    created_at: datetime


class ChangeRecord(NamedTuple):
    lead_id: int
    stage: str
    source: str
    at: datetime
    detail: str
    user_id: int | None


def lock_leads(ids: Iterable[int]) -> dict[int, LeadRecord]:
    leads = bulk.filter_by_ids(Lead.objects.select_for_update(no_key=True), "pk", ids).order_by("pk")
    return {row[0]: LeadRecord._make(row) for row in leads.values_list(*LeadRecord._fields)}


def load_histories(lead_ids: Iterable[int]) -> defaultdict[int, list[ChangeRecord]]:
    histories = defaultdict(list)
    changes = bulk.filter_by_ids(StageChange.objects.order_by("pk"), "lead", lead_ids)
    for change in map(ChangeRecord._make, changes.values_list(*ChangeRecord._fields)):
        histories[change.lead_id].append(change)
    return histories


def store_changes(changes: Sequence[ChangeRecord]) -> None:
    """Append `changes` to the histories, and give each lead the stage of its last one."""
    adapt_time = connection.ops.adapt_datetimefield_value
    rows = [(lead_id, str(stage), str(source), adapt_time(at), *rest) for lead_id, stage, source, at, *rest in changes]
    bulk.insert_rows(StageChange, ChangeRecord._fields, rows, "")
    stages = {change.lead_id: change.stage for change in changes}
    for stage in set(stages.values()):
        bulk.filter_by_ids(Lead.objects.all(), "pk", (pk for pk in stages if stages[pk] == stage)).update(stage=stage)
