"""Stores ad spend. New spend replaces what is stored for the same day, platform and `utm_campaign`."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

from django.db import transaction

from landing.campaigns.models import Campaign
from landing.core.bulk import insert_rows
from landing.core.formatting import format_count
from landing.core.throttling import iterate_throttled_batches
from landing.sales import locks, money, signals
from landing.sales.import_report import format_skipped_rows
from landing.sales.models import Spend
from landing.sales.parsers import SpendFile, SpendKey
from landing.sales.spend_renames import find_renamed_campaigns

ROWS_PER_TRANSACTION = 2_000
# Each platform's label, its traffic source in reports, and its other names in files.
PLATFORMS = {
    "google": ("Google Ads", "ads", ("googleads", "adwords", "youtube")),
    "meta": ("Meta", "meta", ("metaads", "facebook", "facebookads", "fb", "instagram", "ig")),
    "linkedin": ("LinkedIn", "linkedin", ("linkedinads",)),
    "microsoft": ("Microsoft Ads", "ads", ("microsoftads", "bing", "bingads")),
}
_PLATFORM_BY_NAME = {name: platform for platform, (*_, names) in PLATFORMS.items() for name in (platform, *names)}
_COLUMNS = ("date", "platform", "utm_campaign", "currency", "units", "source", "campaign")


@dataclass
class SpendChange:
    """Units by currency."""

    entered: Counter[str] = field(default_factory=Counter)
    replaced: Counter[str] = field(default_factory=Counter)
    new_names: dict[tuple[str, str], str] = field(default_factory=dict)  # by platform and former name

    def format_lines(self, first_day: date, last_day: date) -> list[str]:
        period = f"on {first_day}" if first_day == last_day else f"from {first_day} to {last_day}"
        lines = [f"Spend of {money.format_amounts(self.entered)} {period}."]
        if self.replaced:
            lines.append(f"It replaces {money.format_amounts(self.replaced)} that was stored for those days.")
        renamed = (f"{old} is now called {new}: their amounts agree." for (_, old), new in self.new_names.items())
        return [*lines, *renamed]


def import_spend(campaign: Campaign, file: SpendFile, platform: str = "", *, dry_run: bool = False) -> list[str]:
    """Return the lines of the report. `platform` overrides that of the rows."""
    lines = ["The file has no spend."]
    if days := [key.date for key in file.daily_spend]:
        change = save_spend(campaign, file.daily_spend, platform, dry_run=dry_run)
        lines = change.format_lines(min(days), max(days))
    if file.period_row_count:
        lines.append(f"Split evenly over their days: {format_count(file.period_row_count, 'row')} for a period.")
    return lines + format_skipped_rows(file.skipped)


def save_spend(
    campaign: Campaign, daily_spend: Mapping[SpendKey, Decimal], platform: str = "", *, dry_run: bool = False
) -> SpendChange:
    """Each day is replaced atomically, so an interrupted call can be repeated."""
    units_by_day: dict[date, Counter[SpendKey]] = defaultdict(Counter)
    for key, amount in daily_spend.items():
        key = key._replace(platform=_normalize_platform(platform or key.platform))
        units_by_day[key.date][key] += money.to_units(amount)
    change, stored = SpendChange(), Spend.objects.filter(campaign=campaign)
    days_per_batch = max(ROWS_PER_TRANSACTION // max(map(len, units_by_day.values()), default=1), 1)
    with locks.acquire_lock("spend", wait=True):
        change.new_names = find_renamed_campaigns(stored, units_by_day)
        for days in iterate_throttled_batches(units_by_day, days_per_batch):
            new_units = {key: units for day in days for key, units in units_by_day[day].items()}
            scopes = {scope for key in new_units for scope in _get_replaced_scopes(key)}
            replaced_pks = []
            rows = stored.filter(date__in=days).values_list("pk", *_COLUMNS[:5])
            for pk, day, stored_platform, name, currency, units in rows:
                name = change.new_names.get((stored_platform, name), name)
                if not scopes.isdisjoint(_get_own_scopes(day, stored_platform, name)):
                    replaced_pks.append(pk)
                    change.replaced[currency] += units
            for key, units in new_units.items():
                change.entered[key.currency] += units
            if not dry_run:
                _replace_rows(campaign, replaced_pks, new_units)
    if not dry_run:
        signals.spend_changed.send(Spend, campaign_id=campaign.pk)
    return change


@transaction.atomic
def _replace_rows(campaign: Campaign, replaced_pks: list[int], new_units: Mapping[SpendKey, int]) -> None:
    for pks in locks.iterate_batches(replaced_pks):
        Spend.objects.filter(pk__in=pks).delete()
    rows = [
        (key.date.isoformat(), *key[1:], units, PLATFORMS.get(key.platform, ("", ""))[1], campaign.pk)
        for key, units in new_units.items()
        if units
    ]
    insert_rows(Spend, _COLUMNS, rows, "")


def _normalize_platform(name: str) -> str:
    return _PLATFORM_BY_NAME.get("".join(filter(str.isalnum, name.lower())), name.strip().lower()[:200])


# A scope is (day, platform, utm_campaign), with None for "any". Spend without a platform overlaps the same
# `utm_campaign` on every platform, and a platform's spend without a `utm_campaign` overlaps all its campaigns.
type Scope = tuple[date, str | None, str | None]


def _get_replaced_scopes(key: SpendKey) -> list[Scope]:
    day, platform, name = key.date, key.platform, key.utm_campaign.lower()
    if not name:
        return [(day, platform, None if platform else "")]
    return [(day, platform, name), (day, "", name), (day, platform, "")] if platform else [(day, None, name)]


def _get_own_scopes(day: date, platform: str, utm_campaign: str) -> list[Scope]:
    name = utm_campaign.lower()
    return [(day, platform, name), (day, None, name), (day, platform, None)]
