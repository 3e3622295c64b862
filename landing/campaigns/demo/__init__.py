"""The demo campaign, `whitepaper`, built from the files in this directory."""

import tomllib
from pathlib import Path

from django.core.files.base import ContentFile
from django.db import transaction

from landing.campaigns.models import Campaign, Revision
from landing.campaigns.uploads import store_upload

_DIRECTORY = Path(__file__).parent


@transaction.atomic
def create_demo_campaign() -> Campaign:
    content = tomllib.loads((_DIRECTORY / "campaign.toml").read_text(encoding="utf-8"))
    campaign = Campaign.objects.create(
        slug="whitepaper",
        status=Campaign.Status.LIVE,
        is_demo=True,
        file=_load_file("whitepaper.pdf"),
        **content["campaign"],
    )
    images = {name: store_upload("image", _load_file(file_name)).name for name, file_name in content["images"].items()}
    for page in content["variants"]:
        variant = campaign.variants.create(key=page.pop("key"), name=page.pop("name"), status="live")
        revision = Revision(**page, **images, sections=content["sections"])
        revision.update_image_dimensions()
        variant.add_revision(revision, reset_baseline=True)
    return campaign


def _load_file(name: str) -> ContentFile[bytes]:
    return ContentFile((_DIRECTORY / name).read_bytes(), name)
