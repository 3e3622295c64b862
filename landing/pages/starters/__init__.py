"""The pages that a new variant can start from, one TOML file each. The admin calls them templates."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from landing.campaigns.models import Brand, Campaign, Revision, Variant
from landing.campaigns.models.variant import get_default_fields
from landing.pages.sections.fields import Errors
from landing.pages.sections.validation import SectionData, clean_sections

BLANK = "blank"
STARTER_NAMES = ("white-paper", "demo-request", "webinar", "free-trial", "waiting-list", "quote-request", BLANK)

_FILE_COPY = {
    "eyebrow": "Free download",
    "subheadline": "Tell us who you are, and your copy is ready on the next page.",
    "text": "- **Free.** There is nothing to pay.\n- **Instant.** Download it right away.\n- **Yours to keep.** "
    "Read it when it suits you.",
    "form_heading": "Get your copy",
    "button": "Get it now",
    "thanks_headline": "Thank you. Your copy is ready.",
}
_BOOKING_COPY = {
    "eyebrow": "Let’s talk",
    "subheadline": "Leave your details, then pick a time that suits you.",
    "form_heading": "Book a call",
    "button": "Pick a time",
}
_CONTACT_COPY = {"subheadline": "Leave your details, and we will be in touch.", "button": "Send"}


class Starter(NamedTuple):
    name: str
    title: str
    description: str
    revision: dict[str, Any]  # values of Revision's fields


@cache
def list_starters() -> dict[str, Starter]:
    directory = Path(__file__).parent
    return {
        name: Starter(name, **tomllib.loads((directory / f"{name}.toml").read_text(encoding="utf-8")))
        for name in STARTER_NAMES
    }


def build_starter_revision(campaign: Campaign, name: str = BLANK) -> Revision:
    """Return an unsaved revision of an unsaved variant.

    Its design is that of the campaign's newest variant, or else the brand's, or else the starter's own.
    """
    values, brand = dict(list_starters()[name].revision), Brand.objects.first()
    if name == BLANK:
        values |= _FILE_COPY if campaign.file else _BOOKING_COPY if campaign.next_url else _CONTACT_COPY
        name_field = {"name": "name", "label": "Full name", "kind": "text", "required": True}
        values |= {"headline": campaign.title or campaign.name, "fields": [name_field, *get_default_fields()]}
    if design_source := Revision.objects.filter(current_of__campaign=campaign).last() or brand:
        values |= design_source.get_design()
    revision = build_revision(values)
    revision.variant = Variant(campaign=campaign)
    revision.sections = set_footer_links(revision.sections, brand.footer_links if brand else [])
    return revision


def build_revision(values: dict[str, Any]) -> Revision:
    """Return an unsaved revision whose sections have ids, and all their fields. `values` must be valid."""
    errors: Errors = {}
    sections = {
        name: clean_sections(values.get(name, []), errors, stored=[], is_thank_you_page=name != "sections")
        for name in ("sections", "thanks_sections")
    }
    if errors:
        raise ValueError(f"Invalid sections: {errors}")
    return Revision(**values | sections)


def set_footer_links(sections: list[SectionData], links: list[dict[str, str]]) -> list[SectionData]:
    """Return `sections` with `links` in its footer, which is added if missing. Empty `links` change nothing."""
    if not links:
        return sections
    if not any(section["type"] == "footer" for section in sections):
        sections = [*sections, *clean_sections([{"type": "footer"}], {}, stored=[])]
    return [section | {"items": links} if section["type"] == "footer" else section for section in sections]
