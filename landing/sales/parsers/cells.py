"""Normalization of single cells."""

import re
from collections.abc import Iterator
from decimal import Decimal
from unicodedata import normalize

from landing.core.emails import normalize_email

from .exceptions import ParseError
from .limits import MAX_VALUE_LENGTH

# A workbook's fractions stay floats, so that no decimal mark applies to them.
Cell = str | float
NumberedRow = tuple[int, list[Cell]]  # with its line number
Rows = Iterator[NumberedRow]

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_TOTAL_LABEL = re.compile(r"(?:grand |sub ?)?(?:totals?|sum|summe|gesamt|count|average|avg)(?: \d+(?: \w+)?)?")
_WORD = re.compile(r"[^\W_]+")
_PLAIN_EMAIL = re.compile(r"[\w.+-]++@[\w.-]+\w")
_EMAIL_TOKEN = re.compile(r'[^\s;,:<>()\[\]"|]+')
_FLOAT_ID = re.compile(r"(\d+)[.,]0", re.ASCII)
_SCIENTIFIC_ID = re.compile(r"\d(?:[.,](\d+))?[eE]\+(\d\d)", re.ASCII)


def get_text(cell: Cell) -> str:
    if isinstance(cell, str):
        return (cell if cell.isprintable() else _INVISIBLE.sub("", cell)).strip()
    return f"{cell:.15g}"  # Spreadsheets keep 15 digits; the rest is binary noise.


def get_values(row: list[Cell]) -> list[str]:
    """Return the text of the non-empty cells."""
    return [value for value in map(get_text, row) if value]


def is_total_label(value: str) -> bool:
    return bool(_TOTAL_LABEL.fullmatch(normalize_words(value)))


def normalize_width(value: str) -> str:
    """Convert full-width characters and no-break spaces to ASCII."""
    return value if value.isascii() else normalize("NFKC", value)


def normalize_words(value: str) -> str:
    """Return a header or status as lowercase words without punctuation."""
    return " ".join(_WORD.findall(normalize_width(value[:MAX_VALUE_LENGTH]).casefold()))


def extract_emails(value: str) -> tuple[str, ...]:
    """Return the normalized addresses in a cell such as "Ann (ann@example.com); Bo <bo@example.org>"."""
    if "@" not in value:
        return ()
    if _PLAIN_EMAIL.fullmatch(value):
        return (normalize_email(value),) if len(value) <= 320 else ()
    parts = (part.strip("'.‘’“”") for part in _EMAIL_TOKEN.findall(value))
    return tuple(dict.fromkeys(normalize_email(part) for part in parts if "@" in part[1:-1] and len(part) <= 320))


def parse_id(value: str, line: int) -> str:
    """Undo a spreadsheet's conversion of an id to a number."""
    if len(value) > MAX_VALUE_LENGTH:
        raise ParseError(f"is too long for an id (over {MAX_VALUE_LENGTH} characters).", line=line, value=value)
    if (value := normalize_width(value)).isalnum():
        return value
    if as_float := _FLOAT_ID.fullmatch(value):
        return as_float[1]
    if scientific := _SCIENTIFIC_ID.fullmatch(value):
        if len(scientific[1] or "") != int(scientific[2]):
            message = "is an id that a spreadsheet has rounded. Use the original export, or map id to another column."
            raise ParseError(message, line=line, value=value, option="columns")
        return f"{Decimal(value.replace(',', '.')):f}"
    return value
