"""Money is stored as a whole number of ten-thousandths, because SQLite adds decimals as floats."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from django.db.models import Count, F, QuerySet, Sum

UNITS_PER_AMOUNT = 10_000
_CENT = Decimal("0.01")


def to_units(amount: Decimal) -> int:
    return round(amount * UNITS_PER_AMOUNT)


def from_units(units: int) -> Decimal:
    """Return an amount with two decimals, or up to four if needed."""
    amount = Decimal(units) / UNITS_PER_AMOUNT
    return amount if units % 100 else amount.quantize(_CENT)


def sum_by_currency(sales: QuerySet[Any]) -> dict[str, int]:
    """Return the units by currency."""
    return {currency: units for currency, _, units in aggregate_sales(sales, "currency")}


def aggregate_sales(sales: QuerySet[Any], *fields: str) -> list[tuple[Any, ...]]:
    """Return each group's `fields`, row count and units. Sums are split, since SQLite fails past 64 bits."""
    half = 10**9
    sums = sales.values_list(*fields).annotate(n=Count("*"), high=Sum(F("units") / half), low=Sum(F("units") % half))
    return [(*group, int(high) * half + int(low)) for *group, high, low in sums.order_by()]


def format_amounts(units_by_currency: Mapping[str, int]) -> str:
    return " and ".join(f"{from_units(units):,} {code}" for code, units in sorted(units_by_currency.items()))


def serialize_amounts(units_by_currency: Mapping[str, int]) -> dict[str, str]:
    return {code: str(from_units(units)) for code, units in sorted(units_by_currency.items())}
