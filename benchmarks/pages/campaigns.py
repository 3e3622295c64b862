"""The campaigns that are measured. This runs in the Django of the stack."""

from io import BytesIO
from itertools import cycle, islice

from django.core.files.base import ContentFile
from PIL import Image, ImageFilter

from landing.campaigns.models import Campaign
from landing.campaigns.uploads import store_upload
from landing.pages import phrases, starters


def create_campaign(slug: str, **values: object) -> None:
    campaign = Campaign.objects.create(
        slug=slug, name=slug, status="live", organisation="Example", consent_text=phrases.DEFAULT_CONSENT_TEXT
    )
    variant = campaign.variants.create(key="a", name="A", status="live")
    variant.add_revision(starters.build_revision(values), reset_baseline=True)
    print(slug, variant.get_absolute_url())


def create_campaigns() -> None:
    """Print each campaign's slug and the path of its editor."""
    templates = {name: starter.revision for name, starter in starters.list_starters().items() if name != starters.BLANK}
    for name, values in templates.items():
        create_campaign(name, **values)

    quote_request = templates["quote-request"]
    sections = [each | {"image": upload_photo()} if "image" in each else each for each in quote_request["sections"]]
    create_campaign("photos", **quote_request | {"image": upload_photo(), "sections": sections})

    keyword_page = templates["demo-request"] | {"headline": "See {utm_term:title|our product} at work"}
    create_campaign("keyword", **keyword_page)
    elements = [
        {"id": name, "label": name, "options": [{"key": "a"}, *({"key": key, "value": key} for key in "bcd")]}
        for name in ("hero.eyebrow", "hero.subheadline", "form.form_heading", "form.button")
    ]
    create_campaign("combinations", **keyword_page, elements=elements)
    create_campaign("redirect", url="https://www.example.com/offer")
    Campaign.objects.create(slug="uploaded", name="uploaded")

    free_trial = templates["free-trial"]
    create_campaign("long", **free_trial | {"sections": list(islice(cycle(free_trial["sections"][:-1]), 30))})


def upload_photo() -> str:
    """Blurred noise at a camera's size, which compresses about as badly as a photo."""
    channels = [Image.effect_noise((750, 500), 90).filter(ImageFilter.GaussianBlur(1.5)) for _ in range(3)]
    data = BytesIO()
    Image.merge("RGB", channels).resize((3000, 2000)).save(data, "JPEG", quality=90)
    return store_upload("image", ContentFile(data.getvalue(), "photo.jpg")).name
