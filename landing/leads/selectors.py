"""Long operations work from a list of lead ids, so that they keep no query open."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import chain

from django.db.models import QuerySet

from landing.core import bulk
from landing.leads.models import Lead


def list_lead_ids(leads: QuerySet[Lead]) -> Sequence[int]:
    """Return the ids oldest first, at eight bytes each."""
    chunks = bulk.read_rows(leads.order_by("created_at", "pk").values_list("pk"), 20_000)
    return array("q", chain.from_iterable(chain.from_iterable(chunks)))


def get_leads(ids: Iterable[int]) -> QuerySet[Lead]:
    return Lead.objects.filter(pk__in=ids).order_by("created_at", "pk")
