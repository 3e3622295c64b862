from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

from .currencies import is_currency_code
from .exceptions import ParseError

DATE_ORDERS = ("dmy", "mdy", "ymd")
DECIMAL_MARKS = (".", ",")
AMOUNT_UNITS = ("major", "minor")


@dataclass(frozen=True, kw_only=True)
class ParseOptions:
    """The user's settings for one file, stored as JSON in job arguments. None or "" means automatic detection."""

    columns: Mapping[str, str] = field(default_factory=dict)  # field to header; "" disables the field
    ignored_columns: Sequence[str] = ()  # headers that are neither mapped automatically nor checked for statuses
    won: Sequence[str] = ()  # additional statuses that mean won; with any given, unknown statuses mean open
    currency: str = "USD"  # for amounts without a currency
    amount_unit: str | None = None
    date_order: str | None = None
    decimal_mark: str | None = None
    time_zone: str = "UTC"  # for dates without a time zone
    encoding: str | None = None
    sheet: str | None = None
    header_line: int | None = None

    def validate(self) -> None:
        if not is_currency_code(self.currency.upper()):
            raise ParseError("is not a currency code such as USD.", value=self.currency, option="currency")
        choices = {"date_order": DATE_ORDERS, "decimal_mark": DECIMAL_MARKS, "amount_unit": AMOUNT_UNITS}
        for option, allowed in choices.items():
            if (value := getattr(self, option)) and value not in allowed:
                raise ParseError(f"is not {' or '.join(map(repr, allowed))}.", value=value, option=option)
        try:
            ZoneInfo(self.time_zone)
        except KeyError, ValueError, OSError:
            message = "is not a time zone such as Europe/Berlin."
            raise ParseError(message, value=self.time_zone, option="time_zone") from None
