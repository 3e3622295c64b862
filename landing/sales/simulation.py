"""A demo campaign's simulated contacts. Its sales come through `services.record_deals(..., demo=campaign)`."""

from collections.abc import Iterable
from datetime import UTC, datetime

from landing.campaigns.models import Campaign
from landing.core.emails import normalize_email
from landing.sales import contacts, locks
from landing.sales.models import Summary


def add_contacts(campaign: Campaign, emails: Iterable[str], known_since: float) -> None:
    if not campaign.is_demo:
        raise ValueError("Only a demo campaign takes simulated contacts.")
    since = datetime.fromtimestamp(known_since, UTC)
    for batch in locks.iterate_write_batches([normalize_email(email) for email in emails]):
        with locks.lock_sales() as campaign_ids:
            new_contacts, _ = contacts.find_new_contacts(dict.fromkeys(batch, since), campaign.pk)
            contacts.insert_contacts(new_contacts, campaign.pk, None)
            campaign_ids.add(campaign.pk)


def set_complete_until(campaign: Campaign, at: float) -> None:
    """Declare the simulated sales complete up to the Unix time `at`. By default they end at the last sale."""
    with locks.lock_sales() as campaign_ids:
        Summary.objects.update_or_create(campaign=campaign, defaults={"simulated_until": at})
        campaign_ids.add(campaign.pk)
