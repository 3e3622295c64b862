"""Links each sale to the segment and tags of the visit that it is attributed to."""

from collections.abc import Collection
from operator import itemgetter
from typing import Any

from django.db.models import Exists, OuterRef, Subquery
from django.db.models.functions import Coalesce

from landing.core import bulk, prepared, redis_store
from landing.core.throttling import iterate_throttled_batches
from landing.leads.models import Lead
from landing.reports.models import SaleOrigin
from landing.rewards import visit_tags
from landing.rewards.models import Visit
from landing.sales.models import Sale, SalesSyncState

BATCH_SIZE = 500
RECHECK_SECONDS = 600


def build_origin_expression(field: str) -> Any:
    """Return the value of the Visit `field` for a Sale queryset, also for sales with no stored origin yet."""
    visitor = Subquery(Lead.objects.filter(pk=OuterRef(OuterRef("person"))).values("visitor")[:1])
    return Coalesce(
        Subquery(SaleOrigin.objects.filter(pk=OuterRef("person")).values(field)),
        Subquery(Visit.objects.filter(visitor=visitor, action=OuterRef("action")).values(field)),
        Subquery(Visit.objects.filter(pk=OuterRef("person") * -1).values(field)),
    )


def store_missing_origins() -> None:
    """Do nothing if no sale has changed since the last call."""
    redis, version = redis_store.get_client(), SalesSyncState.objects.values_list("shared_version", flat=True).first()
    if version is None or redis.get(redis_store.SALE_ORIGINS_VERSION) == str(version):
        return
    # Set first, so that a second worker does not repeat the work. After a crash, the expiry does.
    redis.set(redis_store.SALE_ORIGINS_VERSION, version, ex=RECHECK_SECONDS)
    sales = Sale.objects.filter(campaign__isnull=False, status=Sale.Status.WON, person__gt=0)
    missing = sales.filter(~Exists(SaleOrigin.objects.filter(pk=OuterRef("person"))))
    all_lead_ids = set(filter(None, missing.values_list("person", flat=True)))
    for lead_ids in iterate_throttled_batches(sorted(all_lead_ids), BATCH_SIZE):
        store_lead_origins(lead_ids)


def store_lead_origins(lead_ids: Collection[int]) -> None:
    leads = list(bulk.filter_by_ids(Lead.objects.all(), "pk", lead_ids).values_list("pk", "campaign", "visitor"))
    fields = ("stage", "campaign", "visitor", "segment", *visit_tags.NAMES)
    visits = prepared.select_rows(Visit, fields, visitor__in=[visitor for _, _, visitor in leads])
    origins = {
        (campaign_id, visitor): (segment, *map(visit_tags.get_report_key, tags))
        for _, campaign_id, visitor, segment, *tags in sorted(visits, key=itemgetter(0))  # The converted one remains.
    }
    rows = [
        (pk, campaign_id, *origins[campaign_id, visitor])
        for pk, campaign_id, visitor in leads
        if (campaign_id, visitor) in origins
    ]
    bulk.insert_rows(SaleOrigin, ("person", "campaign", "segment", *visit_tags.NAMES), rows, "ON CONFLICT DO NOTHING")
