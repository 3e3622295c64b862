"""Keeps each campaign's `SalesArrays` current: inline for a small campaign, and in the background for a large one."""

from django.db.models import F, Max, Q, QuerySet

from landing.campaigns.models import Campaign
from landing.core import clock
from landing.leads.models import Lead
from landing.rewards import aggregates
from landing.sales import arrays
from landing.sales.arrays import SalesArrays
from landing.sales.locks import NEW_LEAD_SECONDS
from landing.sales.models import Contact, Sale, SalesSyncState, Summary

MAX_INLINE_ROWS = 5_000  # Up to this size, a reader rebuilds a stale summary itself.
ROWS_PER_SECOND = 20_000  # Limits the load: a rebuild is delayed by one second per this many rows.
INDIRECT_CHANGE_DELAY_SECONDS = 300  # Other campaigns' sales affect only the baseline and the feed date.
RECENT_LEAD_SECONDS = 6 * NEW_LEAD_SECONDS  # The margin covers the duration of a rebuild and a step of the clock.


def _get_versions() -> tuple[int, int]:
    """Return `SalesSyncState.version` and `shared_version`."""
    return SalesSyncState.objects.values_list("version", "shared_version").first() or (0, 0)


def _select_stale_summaries() -> QuerySet[Summary]:
    return Summary.objects.filter(Q(version__lt=_get_versions()[1]) | Q(version__lt=F("changed_version")))


def _estimate_row_count(campaign: Campaign) -> int:
    other_counts = (model.objects.aggregate(max_pk=Max("pk"))["max_pk"] or 0 for model in (Sale, Contact))
    return Lead.objects.filter(campaign=campaign).count() + sum(other_counts)


def has_sales(campaign: Campaign) -> bool:
    return Sale.objects.filter(campaign=campaign, status=Sale.Status.WON).exists()


def get_arrays(campaign: Campaign) -> SalesArrays:
    """`campaign` must have sales."""
    summary = Summary.objects.filter(pk=campaign.pk).first()
    if (
        summary is None
        or not summary.data
        or (summary.row_count <= MAX_INLINE_ROWS and _select_stale_summaries().filter(pk=campaign.pk).exists())
    ):
        return refresh_summary(campaign)
    stored = SalesArrays.from_bytes(bytes(summary.data))
    return stored if stored.as_of is not None else refresh_summary(campaign)


def refresh_summary(campaign: Campaign) -> SalesArrays:
    version, shared_version = _get_versions()  # Read first: a change from here on leaves the summary out of date.
    summary = Summary.objects.get_or_create(campaign=campaign)[0]
    if summary.row_count > MAX_INLINE_ROWS and summary.version >= shared_version:  # Only new leads have changed.
        since = int(min(summary.built_at, clock.get_timestamp())) - RECENT_LEAD_SECONDS
        sales_arrays = arrays.update_recent_leads(SalesArrays.from_bytes(bytes(summary.data)), campaign, since)
    else:
        sales_arrays = arrays.build_arrays(campaign, summary.simulated_until)
        summary.row_count = _estimate_row_count(campaign)
    Summary.objects.filter(pk=campaign.pk, version__lte=version).update(
        version=version, data=sales_arrays.to_bytes(), row_count=summary.row_count, built_at=clock.get_timestamp()
    )
    aggregates.invalidate_sales_weights({campaign.pk})
    return sales_arrays


def refresh_stale_summaries(*, wait: bool) -> None:
    """With `wait`, skip the summaries whose rebuild delay has not passed, and all but one with an indirect change."""
    has_rebuilt = False
    stale = _select_stale_summaries().defer("data").select_related("campaign")
    for summary in list(stale.order_by("built_at")):
        is_indirect = summary.changed_version <= summary.version
        delay = summary.row_count / ROWS_PER_SECOND + INDIRECT_CHANGE_DELAY_SECONDS * is_indirect
        if wait and (clock.get_timestamp() < summary.built_at + delay or (is_indirect and has_rebuilt)):
            continue
        if has_sales(summary.campaign):
            refresh_summary(summary.campaign)
            has_rebuilt = True
        elif summary.row_count:  # Its last sale was removed.
            Summary.objects.filter(pk=summary.pk).update(data=b"", row_count=0, built_at=0.0)
            aggregates.invalidate_sales_weights({summary.pk})
