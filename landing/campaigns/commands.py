from django.core.management.base import CommandError

from landing.campaigns.models import Campaign


def get_campaign_by_slug(slug: str) -> Campaign:
    if campaign := Campaign.objects.filter(slug__iexact=slug).first():
        return campaign
    slugs = ", ".join(Campaign.objects.order_by("slug").values_list("slug", flat=True)) or "none"
    raise CommandError(f"There is no campaign {slug!r}. The campaigns are: {slugs}.")
