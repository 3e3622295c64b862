"""Phone numbers, however they were typed, in one format for exports and as digits for search."""

import re
from collections.abc import Mapping
from typing import Any
from unicodedata import normalize

lazy import phonenumbers

from landing.leads.phone_grouping import group_international_number
lazy from landing.pages.fields import get_country_codes

_PHONE_LIKE = re.compile(r"(?=(?:\D*\d){5})[\s(]*\+?[\d\s()./‐-―-]{5,40}")
_WORD = re.compile(r"[\w+]+")
_EXIT_CODE = re.compile(r"\A[\s(]*00(?=[1-9])")


def format_phone(text: str, answers: Mapping[str, Any]) -> str:
    """Return the international format with spaces, as in "+49 30 1234567", which a spreadsheet keeps as text.

    A national number needs the answer `country`. Without it, only its separators become spaces.
    """
    if grouped := group_international_number(text):
        text = grouped
    elif number := _parse_phone(text, get_country_codes().get(answers.get("country", ""))):
        text = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.INTERNATIONAL)
    elif not _PHONE_LIKE.fullmatch(text):
        return text
    spaced = " ".join(_WORD.findall(text))
    return spaced if " " in spaced else f"{spaced[:3]} {spaced[3:]}"  # Digits alone would lose their leading zero.


def get_search_digits(text: str, *, with_country_code: bool) -> str:
    """Return the digits of `text` without a trunk prefix, or "" if it is no phone number."""
    if not _PHONE_LIKE.fullmatch(normalize("NFKC", text)):
        return ""
    if number := _parse_phone(text, None):
        return f"{number.country_code if with_country_code else ''}{phonenumbers.national_significant_number(number)}"
    return str(phonenumbers.normalize_digits_only(text))


def _parse_phone(text: str, region: str | None) -> phonenumbers.PhoneNumber | None:
    text = _EXIT_CODE.sub("+", text)
    if region is None and "+" not in text and "＋" not in text:
        return None
    try:
        number = phonenumbers.parse(text, region)
    except phonenumbers.NumberParseException:
        return None
    return number if phonenumbers.is_possible_number(number) else None
