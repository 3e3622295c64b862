"""The UTM values that are stored with a visit. Their number is bounded, whatever visitors put in the URL."""

import re
from collections import defaultdict
from datetime import date, timedelta
from functools import lru_cache
from urllib.parse import parse_qsl

from landing.rewards.models import DailyAggregate

NAMES = ("utm_source", "utm_medium", "utm_campaign")
UNTAGGED, OVERFLOW, NOT_RECORDED = "(none)", "(other)", "(not recorded)"  # the keys that stand for no single value
MAX_VALUE_LENGTH = 100
# For one tag of one campaign. Twice as many are accepted if they also occurred on the previous day, so a flood of
# random values does not displace a running ad campaign.
MAX_VALUES_PER_DAY = 250

_TAG_PATTERN = re.compile(r"(?:^|&)utm_(?:source|medium|campaign)=[^&]*")
_EMAIL_PATTERN = re.compile(r"\S@\S+\.\S")

type TagValues = tuple[str | None, ...]  # in the order of NAMES


@lru_cache(maxsize=1024)
def select_tags(tags: str) -> str:
    """Return the parameters of the query string `tags` that are in NAMES."""
    return "".join(_TAG_PATTERN.findall(tags)) if tags else ""


def normalize_value(value: str) -> str:
    """Return `value` in lower case with single spaces. An email address is personal data, so it is not kept."""
    value = " ".join(value.replace("\0", "").lower().split())[:MAX_VALUE_LENGTH]
    return OVERFLOW if _EMAIL_PATTERN.search(value) else value


def get_report_key(value: str | None) -> str:
    return NOT_RECORDED if value is None else value or UNTAGGED


@lru_cache(maxsize=4096)
def _parse_values(tags: str) -> tuple[str, ...]:
    values = dict(parse_qsl(tags))
    return tuple(normalize_value(values.get(name, "")) for name in NAMES)


class TagLimiter:
    """Applies MAX_VALUES_PER_DAY to one campaign. Use it only while the campaign's aggregates are locked."""

    def __init__(self, campaign_id: int) -> None:
        self._campaign_id = campaign_id
        self._values_by_date: dict[str, defaultdict[str, set[str]]] = {}
        self._results: dict[tuple[str, str], TagValues] = {}

    def get_values(self, tags: str, iso_date: str) -> TagValues:
        if (values := self._results.get((tags, iso_date))) is None:
            pairs = zip(NAMES, _parse_values(tags), strict=True)
            values = tuple(value and self._limit_value(name, value, iso_date) for name, value in pairs)
            self._results[tags, iso_date] = values
        return values

    def _limit_value(self, name: str, value: str, iso_date: str) -> str:
        known = self._load_values(iso_date)[name]
        if value not in known and len(known) >= MAX_VALUES_PER_DAY:
            previous_date = (date.fromisoformat(iso_date) - timedelta(1)).isoformat()
            if len(known) >= 2 * MAX_VALUES_PER_DAY or value not in self._load_values(previous_date)[name]:
                return OVERFLOW
        known.add(value)
        return value

    def _load_values(self, iso_date: str) -> defaultdict[str, set[str]]:
        if iso_date not in self._values_by_date:
            values = self._values_by_date[iso_date] = defaultdict(set)
            rows = DailyAggregate.objects.filter(
                campaign=self._campaign_id, dimension__in=NAMES, date=iso_date, event=DailyAggregate.VISIT
            )
            for name, key in rows.values_list("dimension", "key"):
                if key not in (UNTAGGED, OVERFLOW, NOT_RECORDED):
                    values[name].add(key)
        return self._values_by_date[iso_date]
