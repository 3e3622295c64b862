"""The first revision of a variant whose page was made elsewhere."""

from landing.campaigns.models import Campaign, Revision, Variant
from landing.pages.phrases import get_phrases


def build_external_revision(campaign: Campaign) -> Revision:
    """It is unsaved, like its variant. Its thank-you page takes the colours of the campaign's newest variant."""
    newest = Revision.objects.filter(current_of__campaign=campaign).last()
    colours = {"accent": newest.accent, "background": newest.background} if newest else {}
    phrases = get_phrases(campaign)
    return Revision(
        variant=Variant(campaign=campaign),
        headline=campaign.name,
        button=phrases["continue"],
        thanks_headline=phrases["thank_you"],
        **colours,
    )
