"""Group the digits of a plain international phone number, by the metadata of `phonenumbers`.

That library takes 50 µs to parse and format a number, which would be three quarters of an export.
"""

import re
from functools import cache
from typing import NamedTuple

lazy import phonenumbers

_PLAIN_NUMBER = re.compile(r"\+[1-9][\d ()./-]{5,30}\d", re.ASCII)
_SEPARATORS = str.maketrans("", "", "+ ()./-")


class _Rules(NamedTuple):
    lengths: frozenset[int]
    prefix: re.Pattern[str]  # a trunk prefix, which only the library can remove
    formats: re.Pattern[str]  # one alternative for each of `templates`
    templates: dict[int, str]  # by the number of the alternative's last group


def group_international_number(text: str) -> str | None:
    """Return the library's international format, or None if `text` needs the library."""
    if not _PLAIN_NUMBER.fullmatch(text):
        return None
    digits = text.translate(_SEPARATORS)
    code, rules = _find_country(digits[:3])
    number = digits[len(code) :]
    if rules is None or len(number) not in rules.lengths or rules.prefix.match(number):
        return None
    match = rules.formats.fullmatch(number)
    return f"+{code} {match.expand(rules.templates[match.lastindex or 0]) if match else number}"


@cache
def _find_country(first_digits: str) -> tuple[str, _Rules | None]:
    for code in (first_digits[:1], first_digits[:2], first_digits):
        region = phonenumbers.region_code_for_country_code(int(code))
        if metadata := phonenumbers.PhoneMetadata.metadata_for_region(region):
            return code, _compile_rules(metadata)
    return "", None


def _compile_rules(metadata: phonenumbers.PhoneMetadata) -> _Rules:
    alternatives, templates, group_count = [], {}, 0
    for number_format in metadata.intl_number_format or metadata.number_format:
        pattern, template = number_format.pattern or "", number_format.format or ""
        leading_digits = number_format.leading_digits_pattern[-1] if number_format.leading_digits_pattern else ""
        alternatives.append(f"(?={leading_digits}){pattern}()")
        offset, group_count = group_count, re.compile("|".join(alternatives)).groups
        parts = template.split("\\")  # Each but the first starts with the number of a group.
        templates[group_count] = parts[0] + "".join(f"\\g<{offset + int(part[0])}>{part[1:]}" for part in parts[1:])
    return _Rules(
        frozenset(metadata.general_desc.possible_length if metadata.general_desc else ()),
        re.compile(f"0|{metadata.national_prefix_for_parsing or 0}"),
        re.compile("|".join(alternatives)),
        templates,
    )
