from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from landing.campaigns.models import Campaign, Revision
from landing.delivery.models import Delivery, Destination
from landing.leads.models import Lead


def get_unsent_leads(destination: Destination, candidates: QuerySet[Lead]) -> QuerySet[Lead]:
    """Return those `candidates` of the destination's campaigns that have no delivery to it. No filter is applied."""
    if not destination.transport.receives_leads:
        return candidates.none()
    has_delivery = Exists(Delivery.objects.filter(lead=OuterRef("pk"), destination=destination))
    # This subquery reads only indexes.
    unsent = candidates.filter(~has_delivery, campaign__in=destination.campaigns.all(), status=Lead.Status.ACCEPTED)
    return Lead.objects.filter(pk__in=unsent.values("pk"), is_simulated=False, is_announced=True)


def get_sample_revision(campaign: Campaign) -> Revision:
    """Return a current revision, for previews and test mails."""
    return Revision.objects.filter(current_of__campaign=campaign).order_by("pk").first() or Revision(
        headline=campaign.name
    )


def collect_personal_data(address: str, **signal: Any) -> dict[str, Any]:
    deliveries = Delivery.objects.filter(lead__normalized_email=address).select_related("destination").order_by("pk")
    return {
        "deliveries": [
            {"kind": row.kind, "title": row.title, "state": row.state, "created_at": row.created_at}
            | ({"payload": row.payload} if row.payload else {})
            for row in deliveries
        ]
    }
