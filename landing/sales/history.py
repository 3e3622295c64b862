"""Finds the leads who were already known contacts, and the baseline purchase rate of known contacts."""

from datetime import UTC, datetime

from django.db.models import Exists, Min, OuterRef, Q, QuerySet

from landing.leads.models import Lead
from landing.sales.attribution import Touchpoint, load_lead_touchpoints
from landing.sales.locks import iterate_batches
from landing.sales.models import Buyer, Contact, Sale

PURCHASE_STATUSES = (Sale.Status.WON, Sale.Status.REFUNDED)


def _get_real_leads() -> QuerySet[Lead]:
    return Lead.objects.filter(is_simulated=False, status=Lead.Status.ACCEPTED)


def find_known_leads(leads: QuerySet[Lead], demo: int | None) -> list[Touchpoint]:
    """Return the `leads` that were known from a contact list, an earlier lead or an earlier sale."""
    leads = leads.filter(is_simulated=bool(demo), status=Lead.Status.ACCEPTED)
    email, created_at = OuterRef("normalized_email"), OuterRef("created_at")
    earlier = Q(Exists(Contact.objects.filter(address=email, demo=demo, known_since__lt=created_at)))
    if not demo:
        earlier |= Q(Exists(_get_real_leads().filter(normalized_email=email, created_at__lt=created_at)))
    known = load_lead_touchpoints(leads.filter(earlier))

    # A sale's time is a number and a lead's a date, which each database compares in its own way.
    purchases = Buyer.objects.filter(sale__demo=demo, sale__status__in=PURCHASE_STATUSES, sale__until__isnull=False)
    buyers = load_lead_touchpoints(leads.filter(Exists(Buyer.objects.filter(address=email))))
    for batch in iterate_batches(buyers):
        batch_purchases = purchases.filter(address__in=[lead.address for lead in batch])
        first = dict(batch_purchases.values_list("address").annotate(Min("sale__until")))
        known += [lead for lead in batch if first.get(lead.address, lead.at) < lead.at]
    return list(set(known))


def compute_baseline(start: float, window: float, demo: int | None) -> tuple[float, int] | None:
    """Return known contacts' purchases in the window that ends at `start`, and the contact count at its start."""
    window_start = start - window
    sales = Sale.objects.filter(demo=demo, status__in=PURCHASE_STATUSES)
    first = sales.aggregate(first=Min("moment"))["first"]
    if first is None or first >= start:
        return None
    # The history begins inside the window if five sales, at their later pace, would have come before its first.
    covered_seconds = start - first
    if (first - window_start) * sales.filter(
        moment__lt=start
    ).count() <= 5 * covered_seconds or covered_seconds > window:
        covered_seconds = window
    if covered_seconds < window / 4:
        return None

    window_start_time = datetime.fromtimestamp(window_start, UTC)
    buyers = Buyer.objects.filter(sale__demo=demo)
    known = set(Contact.objects.filter(demo=demo, known_since__lt=window_start_time).values_list("address", flat=True))
    known.update(
        buyers.filter(sale__status__in=PURCHASE_STATUSES, sale__moment__lt=window_start).values_list(
            "address", flat=True
        )
    )
    if not demo:
        known.update(
            _get_real_leads().filter(created_at__lt=window_start_time).values_list("normalized_email", flat=True)
        )
    if not known:
        return None
    window_buyers = buyers.filter(sale__status=Sale.Status.WON, sale__moment__gte=window_start, sale__moment__lt=start)
    purchases = {sale for sale, address in window_buyers.values_list("sale", "address") if address in known}
    return len(purchases) * window / covered_seconds, len(known)
