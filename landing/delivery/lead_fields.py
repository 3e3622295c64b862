"""A lead as flat fields, such as "answers.company", for destinations' filters and field mappings."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from landing.campaigns.models import Revision
from landing.leads.models import Lead, Submission
from landing.leads.serializers import serialize_lead

_STANDARD_FIELDS = {"email": "Email", "campaign": "Campaign", "variant": "Variant", "source": "Latest source"} | {
    f"tags.{name}": name for name in ("utm_source", "utm_medium", "utm_campaign", "utm_content", "utm_term")
}


def parse_first_number(text: str) -> float | None:
    """Return 51 for "51–200", and 1000 for "More than 1,000"."""
    match = re.search(r"\d+(?:\.\d+)?", re.sub(r"(?<=\d)[,.' \xa0\u202f](?=\d{3}(?!\d))", "", text).replace(",", "."))
    return float(match[0]) if match else None


def _is_less(first: str, second: str) -> bool:
    left, right = parse_first_number(first), parse_first_number(second)
    return left is not None and right is not None and left < right


# Each operator's label, and its test of the lead's value against the expected one. Both are lowercase.
OPERATORS: dict[str, tuple[str, Callable[[str, str], bool]]] = {
    "equals": ("is", lambda value, expected: value == expected),
    "not_equals": ("is not", lambda value, expected: value != expected),
    "contains": ("contains", lambda value, expected: expected in value),
    "not_contains": ("does not contain", lambda value, expected: expected not in value),
    "greater": ("is more than", lambda value, expected: _is_less(expected, value)),
    "less": ("is less than", _is_less),
    "filled": ("is filled in", lambda value, expected: bool(value)),
}


def get_field_labels() -> dict[str, str]:
    """Return the standard fields, and the questions of all current forms."""
    forms = Revision.objects.filter(current_of__isnull=False).order_by("pk").values_list("fields", flat=True)
    answers = {f"answers.{field['name']}": field["label"] for form in forms for field in form}
    answers.pop("answers.email", None)
    return _STANDARD_FIELDS | answers


def get_field_values(lead: Lead, submission: Submission | None = None) -> dict[str, Any]:
    """The answers of `submission` take precedence."""
    data = serialize_lead(lead)
    answers = data["answers"] | ({k: v for k, v in submission.answers.items() if v != ""} if submission else {})
    nested = {"answers": answers, "tags": data["tags"]}
    return data | {f"{group}.{name}": value for group, values in nested.items() for name, value in values.items()}


def map_fields(field_mapping: Mapping[str, str], lead: Lead) -> dict[str, Any]:
    """Return the lead's values under the receiver's field names. Fields that its form lacks are omitted."""
    values = get_field_values(lead)
    return {target: values[key] for key, target in field_mapping.items() if key in values}


def matches_filters(filters: Mapping[str, Any], lead: Lead, submission: Submission | None = None) -> bool:
    """`filters` can have "sources", of which one must match, and "conditions", which must all hold."""
    if filters.get("sources") and lead.latest_source not in filters["sources"]:
        return False
    values = get_field_values(lead, submission) if filters.get("conditions") else {}
    return all(_matches_condition(values.get(item["field"], ""), item) for item in filters.get("conditions", ()))


def _matches_condition(value: str | bool, condition: Mapping[str, str]) -> bool:
    if isinstance(value, bool):
        value = "yes" if value else "" if condition["operator"] == "filled" else "no"
    return OPERATORS[condition["operator"]][1](str(value).strip().casefold(), condition["value"].casefold())
