from landing.campaigns.models import Brand, Campaign, Variant
from landing.campaigns.services import lock_campaign
from landing.pages.phrases import DEFAULT_CONSENT_TEXT, translate_text
from landing.pages.starters import set_footer_links


def apply_brand(brand: Brand, campaign: Campaign, author: str, previous: Brand | None) -> None:
    """Give each unarchived variant a revision in the brand's design, which keeps its results.

    The company name, consent text and privacy policy are replaced only if they are empty or came from `previous`.
    """
    with lock_campaign(campaign):
        default_values = ("", DEFAULT_CONSENT_TEXT, translate_text(DEFAULT_CONSENT_TEXT, campaign.language))
        for name, value in brand.get_campaign_defaults().items():
            if getattr(campaign, name) in (*default_values, getattr(previous, name, "")):
                setattr(campaign, name, value)
                campaign.save(update_fields=[name])
        for variant in campaign.variants.exclude(status=Variant.Status.ARCHIVED).select_related("revision"):
            if revision := variant.revision:
                sections = set_footer_links(revision.sections, brand.footer_links)
                if (revision.get_design(), revision.sections) != (brand.get_design(), sections):
                    for name, content in (brand.get_design() | {"sections": sections, "author": author}).items():
                        setattr(revision, name, content)
                    variant.add_revision(revision, reset_baseline=False)
