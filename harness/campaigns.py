from django.core.files.base import ContentFile

from landing.campaigns.models import Campaign, Revision
from landing.delivery.models import Destination
from landing.delivery.transports.webhook import generate_signing_secret
from landing.serving.cache import campaign_cache

FILE = b"%PDF-1.4\n" + bytes(range(256)) * 40


def make_campaign(slug="guide", keys=("a", "b"), fields=None, **settings):
    """A live campaign with a file, and one live variant for each key."""
    settings = {"name": slug.title(), "status": "live", "file": ContentFile(FILE, "guide.pdf")} | settings
    campaign = Campaign.objects.create(slug=slug, **settings)
    for key in keys:
        revision = Revision(headline=f"Headline {key}", **({"fields": fields} if fields else {}))
        campaign.variants.create(key=key, name=f"Variant {key}", status="live").add_revision(
            revision, reset_baseline=True
        )
    campaign.refresh_from_db()
    campaign_cache.refresh()
    return campaign


def make_destination(campaign, kind="webhook", url="https://crm.example.com/", recipients="", **fields):
    """Attach a new destination to `campaign`."""
    destination = Destination.objects.create(
        name=f"Destination {Destination.objects.count() + 1}",
        kind=kind,
        config={"recipients": recipients} if recipients else {},
        secrets={"url": url, "signing_secret": generate_signing_secret()},
        **fields,
    )
    destination.campaigns.add(campaign)
    return destination
