"""Identifiers derived from user input: slugs, variant keys and form field names."""

import re
import zlib
from collections.abc import Container
from itertools import chain, count
from string import ascii_uppercase

from django.core.exceptions import ValidationError
from django.utils.text import slugify

from landing.campaigns.models import Campaign, Variant

MAX_SLUG_LENGTH = 50  # characters, excluding a numeric suffix
# Latin letters that have no Unicode decomposition, which slugify would drop. Case folding turns ß into ss.
_TRANSLITERATIONS = str.maketrans({"æ": "ae", "œ": "oe", "þ": "th"} | dict(zip("øłđðıħ", "olddih", strict=True)))

_STANDARD_FIELD_LABELS = {
    "name": "name|full name",
    "first_name": "first name|given name|forename",
    "last_name": "last name|family name|surname",
    "company": "company|company name|organisation|organization|employer|business name",
    "company_size": "company size|employees|number of employees",
    "job_title": "job title|role|job role|position",
    "phone": "(work |business |mobile )?(phone|telephone|mobile)( number)?",
    "country": "country|country or region",
    "website": "(company )?website",
}


def find_unused_name(name: str, used_names: Container[str], separator: str = "-") -> str:
    return next(
        option for option in chain([name], (f"{name}{separator}{n}" for n in count(2))) if option not in used_names
    )


def make_slug(text: str) -> str:
    return slugify(text.casefold().translate(_TRANSLITERATIONS))[:MAX_SLUG_LENGTH].strip("-_")


def get_next_variant_name(campaign: Campaign) -> str:
    used_names = {name.casefold() for name in campaign.variants.values_list("name", flat=True)}
    names = (
        f"Variant {suffix}" for suffix in chain(ascii_uppercase[len(used_names) :], count(max(len(used_names), 26) + 1))
    )
    return next(name for name in names if name.casefold() not in used_names)


def make_variant_key(variant: Variant) -> str:
    others = variant.campaign.variants.exclude(pk=variant.pk)
    return find_unused_name(make_slug(variant.name) or "variant", set(others.values_list("key", flat=True)))


def get_standard_field_name(label: str) -> str | None:
    """Return the name that browser autofill and CRMs expect for `label`, if there is one."""
    words = slugify(label).replace("-", " ").removeprefix("your ")
    return next((name for name, labels in _STANDARD_FIELD_LABELS.items() if re.fullmatch(labels, words)), None)


def make_field_name(label: str) -> str:
    """The same label gets the same name in every variant, so that its answers share a column."""
    if any(letter.isalpha() and not make_slug(letter) for letter in label) or not make_slug(label):
        # Slugs of non-ASCII labels can collide, so append a checksum.
        return f"{make_slug(label).replace('-', '_')[:40] or 'field'}_{zlib.crc32(label.casefold().encode()):08x}"
    return get_standard_field_name(label) or make_slug(label).replace("-", "_")


def validate_variant_name(variant: Variant, name: str) -> str:
    """Return `name`, or raise ValidationError if it is new and another variant of the campaign has it."""
    others = variant.campaign.variants.exclude(pk=variant.pk).values_list("name", flat=True)
    if name != variant.name and name.casefold() in map(str.casefold, others):
        raise ValidationError("Another variant has this name.")
    return name
