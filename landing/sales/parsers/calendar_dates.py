"""Parses the date part of a cell into the calendar dates that it can denote."""

import re
from collections import defaultdict
from contextlib import suppress
from datetime import date
from functools import cache
from itertools import product
from unicodedata import normalize

lazy from babel import Locale

ANY_ORDER = ""
_YEARS = range(1900, 2200)

_MONTH_LOCALES = ("en", "de", "de_AT", "fr", "es", "it", "pt", "nl")
_WEEKDAY_LOCALES = ("en", "de")  # In the others, a weekday's abbreviation can be a month's: "mar".
_FILLER_WORDS = {"st", "nd", "rd", "th", "of", "at", "de", "er", "a", "um", "uhr", "年", "月", "日", "년", "월", "일"}
_ACCENTS = re.compile("[\u0300-\u036f]")
_TOKEN = re.compile(r"[0-9]+|[^\W0-9_]+|[^\s,./-]")


def _tokenize_date(text: str) -> list[str]:
    return _TOKEN.findall(normalize("NFC", _ACCENTS.sub("", normalize("NFD", text.lower()))))


@cache
def _get_months() -> dict[str, int]:
    """Return the month number of each name, and of each abbreviation that is unambiguous."""
    months = defaultdict(set, mrz={3})  # German Excel's abbreviation
    for locale, width in product(_MONTH_LOCALES, ("wide", "abbreviated")):
        for month, name in Locale.parse(locale).months["format"][width].items():
            for length in (3, 4, None):
                months[_tokenize_date(name)[0][:length]].add(month)
    return {name: min(numbers) for name, numbers in months.items() if len(numbers) == 1}


@cache
def _get_ignored_words() -> set[str]:
    weekdays = [name for locale in _WEEKDAY_LOCALES for name in Locale(locale).days["format"]["wide"].values()]
    return _FILLER_WORDS | {name.lower()[:length] for name in weekdays for length in (2, 3, 4, 5, None)}


def parse_calendar_dates(text: str) -> dict[str, date]:
    """Return the date for each date order that gives a valid one, or for `ANY_ORDER` if `text` is unambiguous."""
    tokens = [token for token in _tokenize_date(text) if token.isdigit() or token not in _get_ignored_words()]
    if len(tokens) == 1 and len(digits := tokens[0]) == 8 and digits.isdigit():
        tokens = [digits[:4], digits[4:6], digits[6:]]
    numbers = [token for token in tokens if token.isascii() and token.isdigit()]
    months = [str(_get_months()[token]) for token in tokens if not token.isdigit() and token in _get_months()]
    if len(tokens) != 3 or len(numbers) + len(months) != 3 or len(months) > 1:
        return {}
    if months:
        first, last = numbers
        year, day = (first, last) if len(first) == 4 else (last, first)
        parts_by_order = {ANY_ORDER: (year, months[0], day)}
    elif len(numbers[0]) == 4:
        parts_by_order = {ANY_ORDER: (numbers[0], numbers[1], numbers[2])}
    else:
        first, middle, last = numbers
        parts_by_order = {"dmy": (last, middle, first), "mdy": (last, first, middle), "ymd": (first, middle, last)}
    dates = {}
    for order, (year, month, day) in parts_by_order.items():
        if len(year) in (2, 4) and len(month) <= 2 and len(day) <= 2:
            full_year = int(year) + (0 if len(year) == 4 else 2000 if int(year) < 70 else 1900)
            if full_year in _YEARS:
                with suppress(ValueError):
                    dates[order] = date(full_year, int(month), int(day))
    return dates
