"""Selects the qualified leads and sales that an ad platform can match to a click."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from itertools import batched
from typing import NamedTuple

from django.db.models import Q

from landing.core import bulk
from landing.leads.models import QUALIFIED_STAGES, Lead, Review, Submission
from landing.rewards.selectors import load_first_visits
from landing.sales import money
from landing.sales.models import Sale

BATCH_SIZE = 2000  # leads in memory at once
_CLICK_ID = re.compile(r"\w[\w.-]*", re.ASCII)  # A visitor can put anything into the URL, such as "{gclid}".


class Click(NamedTuple):
    id: str
    at: float  # Unix time of the visit, or else of the submission, that first had the id


class Outcome(NamedTuple):
    lead_id: int
    at: float
    sale_id: int | None = None  # None for a qualification
    amount: Decimal = Decimal(0)
    currency: str = ""


class _LeadClicks(NamedTuple):
    created_at: float
    clicks: list[Click]  # oldest first


class Conversion(NamedTuple):
    outcome: Outcome
    click: Click
    at: int  # Unix time. It is after the lead, and the same in every export.


def iterate_conversions(campaign_ids: Collection[int], tag: str, since: float) -> Iterator[Conversion]:
    """Yield the conversions from the Unix time `since` on whose lead has a click id in the URL tag `tag`."""
    is_exportable = Q(campaign__in=campaign_ids, lead__status=Lead.Status.ACCEPTED, lead__is_simulated=False)
    reviews = Review.objects.filter(is_exportable, stage__in=QUALIFIED_STAGES, at__gte=since)
    # A sale that has only a date may precede its lead by up to a day.
    is_recent = Q(moment__gte=since) | Q(touched_at__gte=since)
    sales = Sale.objects.filter(is_exportable, is_recent, status=Sale.Status.WON, demo=None).order_by("pk")
    outcomes = defaultdict(list)
    for lead_id, at in reviews.values_list("lead", "at"):
        outcomes[lead_id].append(Outcome(lead_id, at))
    for lead_id, moment, pk, units, currency in sales.values_list("lead", "moment", "pk", "units", "currency"):
        outcomes[lead_id].append(Outcome(lead_id, moment or 0.0, pk, money.from_units(units), currency))
    for batch in batched(sorted(outcomes), BATCH_SIZE, strict=False):
        for lead_id, lead in _load_clicks(batch, tag).items():
            yield from _match_clicks(lead, outcomes[lead_id])


def _match_clicks(lead: _LeadClicks, outcomes: Sequence[Outcome]) -> Iterator[Conversion]:
    """Use the last click before each outcome, so that a later click never changes an exported row."""
    sale_times = set()
    for outcome in outcomes:
        at = int(max(outcome.at, lead.created_at + 1))
        if outcome.sale_id:
            while at in sale_times:  # Google drops a second sale with the same click and time as a duplicate.
                at += 1
            sale_times.add(at)
        if earlier := [click for click in lead.clicks if click.at < at]:
            yield Conversion(outcome, earlier[-1], at)


def _load_clicks(lead_ids: Sequence[int], tag: str) -> dict[int, _LeadClicks]:
    """Return the clicks by lead id, in the order of the ids."""
    fields = ("pk", "campaign", "visitor", "created_at", "original_tags", "tags")
    leads = sorted(zip(*bulk.read_columns(bulk.filter_by_ids(Lead.objects.all(), "pk", lead_ids), fields), strict=True))
    visit_times = {key: at for key, (at,) in load_first_visits([lead[2] for lead in leads]).items()}
    submissions = bulk.filter_by_ids(Submission.objects.filter(is_applied=True, hold_reason=""), "lead", lead_ids)
    later_clicks = defaultdict(list)
    for lead_id, tags, at in submissions.order_by("pk").values_list("lead", "tags", "created_at"):
        later_clicks[lead_id].append((tags.get(tag, ""), at.timestamp()))
    results = {}
    for pk, campaign, visitor, created_at, original_tags, tags in leads:
        lead_at = datetime.fromisoformat(str(created_at)).replace(tzinfo=UTC).timestamp()
        times = {original_tags.get(tag, ""): min(visit_times.get((campaign, visitor), lead_at), lead_at)}
        for click_id, click_at in (*later_clicks[pk], (tags.get(tag, ""), lead_at)):
            times.setdefault(click_id, click_at)
        results[pk] = _LeadClicks(lead_at, [Click(*item) for item in times.items() if _CLICK_ID.fullmatch(item[0])])
    return results
