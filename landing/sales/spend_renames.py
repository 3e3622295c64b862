"""Recognize an ad campaign that was renamed on its platform. Exports show the new name for past days too."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import date

from django.db.models import QuerySet

from landing.sales.models import Spend
from landing.sales.money import UNITS_PER_AMOUNT
from landing.sales.parsers import SpendKey

type Name = tuple[str, str]  # the platform and the ad campaign
type DailyAmount = tuple[str, date, str, int]  # platform, day, currency and units


def find_renamed_campaigns(
    stored: QuerySet[Spend], units_by_day: Mapping[date, Mapping[SpendKey, int]]
) -> dict[Name, str]:
    """Return the new name of each stored ad campaign whose amounts `units_by_day` has under a name not stored yet."""
    stored_amounts: defaultdict[Name, list[DailyAmount]] = defaultdict(list)
    rows = stored.filter(date__range=(min(units_by_day), max(units_by_day))).exclude(platform="")
    for platform, name, day, currency, units in rows.values_list(
        "platform", "utm_campaign", "date", "currency", "units"
    ):
        if day in units_by_day:
            stored_amounts[platform, name].append((platform, day, currency, units))
    stored_names = {(platform, name.lower()) for platform, name in stored_amounts}
    file_names: set[Name] = set()
    new_names: dict[DailyAmount, str] = {}
    for units_by_key in units_by_day.values():
        for key, units in units_by_key.items():
            file_names.add((key.platform, key.utm_campaign.lower()))
            if (key.platform, key.utm_campaign.lower()) not in stored_names:
                new_names[key.platform, key.date, key.currency, units] = key.utm_campaign

    renamed = {}
    for (platform, name), amounts in stored_amounts.items():
        if (platform, name.lower()) not in file_names:
            matches = defaultdict(list)
            for daily_amount in amounts:
                if new_name := new_names.get(daily_amount):
                    matches[new_name].append(daily_amount[3])
            for new_name, matching_units in matches.items():
                if _is_same_spend(matching_units, len(amounts)):
                    renamed[platform, name] = new_name
    return renamed


def _is_same_spend(matching_units: list[int], day_count: int) -> bool:
    """Platforms revise recent days, so some may differ. Two ad campaigns can have equal budgets, which are round."""
    if len(matching_units) < max(2, day_count / 2):
        return False
    distinct_count = len(set(matching_units))
    return distinct_count > 2 or (distinct_count == 2 and sum(matching_units) % UNITS_PER_AMOUNT != 0)
