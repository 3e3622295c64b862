from operator import itemgetter
from typing import Any

from landing.core import prepared
from landing.rewards.models import Visit


def load_first_visits(visitors: list[str], *fields: str) -> dict[tuple[int, str], tuple[Any, ...]]:
    """Return the Unix time and then the `fields` of each visitor's first visit, by campaign id and visitor.

    The query names no campaign, so that it uses the index of visitors.
    """
    rows = prepared.select_rows(Visit, ("campaign", "visitor", "at", *fields), visitor__in=visitors)
    return {row[:2]: row[2:] for row in sorted(rows, key=itemgetter(2), reverse=True)}
