"""Text formats that several apps share."""

from django.template.defaultfilters import pluralize


def format_count(count: int, noun: str) -> str:
    """Return, for example, "1 lead" or "1,200 leads"."""
    return f"{count:,} {noun}{pluralize(count)}"
