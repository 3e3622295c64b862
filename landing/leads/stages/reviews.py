"""Keeps each lead's anonymous `Review` in step with its stage and its status."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import takewhile
from zoneinfo import ZoneInfo

from django.db import transaction

from landing.campaigns.models import Campaign, Revision
from landing.campaigns.models.variant import build_action_name
from landing.core import bulk, prepared
from landing.leads.models import QUALIFIED_STAGES, Lead, Review, Stage
from landing.leads.stages.records import ChangeRecord, LeadRecord
from landing.rewards import aggregates, visit_tags
from landing.rewards.selectors import load_first_visits

_FIELDS = ("lead", "campaign", "stage", "is_counted", "lead_at", "date", "at", "action", "segment", *visit_tags.NAMES)
_UPDATE_ON_CONFLICT = """
ON CONFLICT (lead_id) DO UPDATE SET stage = excluded.stage, at = excluded.at, is_counted = excluded.is_counted
"""


def store_reviews(leads: Sequence[LeadRecord], histories: Mapping[int, Sequence[ChangeRecord]]) -> None:
    """The last change in a lead's history has its stage."""
    Review.objects.filter(lead__in=[lead.pk for lead in leads if histories[lead.pk][-1].stage == Stage.NEW]).delete()
    reviewed = [lead for lead in leads if histories[lead.pk][-1].stage != Stage.NEW]
    revisions = Revision.objects.filter(pk__in={lead.revision_id for lead in reviewed})
    baselines = {pk: baseline for pk, *baseline in revisions.values_list("pk", "variant", "baseline_number")}
    zones = {pk: ZoneInfo(name) for pk, name in prepared.select_rows(Campaign, ("pk", "time_zone"))}
    tags = _load_tags(reviewed)
    rows = [
        (
            *(lead.pk, lead.campaign_id, str(histories[lead.pk][-1].stage), lead.status == Lead.Status.ACCEPTED),
            *(lead.created_at.timestamp(), lead.created_at.astimezone(zones[lead.campaign_id]).date().isoformat()),
            _get_review_time(histories[lead.pk]),
            build_action_name(baselines[lead.revision_id][0], baselines[lead.revision_id][1], lead.combination),
            *(lead.segment, *tags[lead.pk]),
        )
        for lead in reviewed
    ]
    bulk.insert_rows(Review, _FIELDS, rows, _UPDATE_ON_CONFLICT)
    _invalidate_estimates(leads)


def set_counted(leads: Sequence[Lead], is_counted: bool) -> None:
    if Review.objects.filter(lead__in=leads).update(is_counted=is_counted):
        _invalidate_estimates(leads)


def _get_review_time(history: Sequence[ChangeRecord]) -> float:
    """Return the time since when the lead has been on its current side of qualified."""
    is_qualified = history[-1].stage in QUALIFIED_STAGES
    same_side = takewhile(
        lambda change: change.stage != Stage.NEW and (change.stage in QUALIFIED_STAGES) == is_qualified,
        reversed(history),
    )
    return list(same_side)[-1].at.timestamp()  # The first to be recorded, so that an exported time never moves.


def _load_tags(leads: Sequence[LeadRecord]) -> dict[int, visit_tags.TagValues]:
    """Return the tags of each lead's first visit, by lead id."""
    visits = load_first_visits([lead.visitor for lead in leads], *visit_tags.NAMES)
    tags = {lead.pk: visits.get((lead.campaign_id, lead.visitor), ())[1:] for lead in leads}
    # These leads' visits are still in the Redis stream.
    unmatched = bulk.filter_by_ids(Lead.objects.all(), "pk", (pk for pk in tags if not tags[pk]))
    for pk, url_tags in unmatched.values_list("pk", "original_tags"):
        tags[pk] = tuple(visit_tags.normalize_value(url_tags.get(name, "")) for name in visit_tags.NAMES)
    return tags


def _invalidate_estimates(leads: Sequence[Lead | LeadRecord]) -> None:
    # After the commit, because the counting worker locks these rows before it locks any other.
    transaction.on_commit(
        partial(aggregates.invalidate_sales_weights, {lead.campaign_id for lead in leads}), robust=True
    )
