"""Parses monetary amounts. An ambiguous decimal mark is inferred from the whole column."""

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import cached_property, lru_cache

from .cells import Cell, get_text, normalize_width
from .currencies import find_currencies, get_precision
from .exceptions import CellError
from .limits import MAX_AMOUNT, MAX_VALUE_LENGTH

ZERO = Decimal("0.00")
_PRECISION = Decimal("0.0001")
_PLAIN = re.compile(r"-?\d{1,12}(?:\.\d\d?)?", re.ASCII)
_PARTS = re.compile(r"(\D*?)((?:(?<![^\s$€£-])[.,])?\d(?:[\d.,'’ ]*\d)?)([eE][-+]?\d\d?)?(\D*)", re.ASCII)
# Western or Indian digit grouping, then the decimals.
_NUMBER = {
    ".": re.compile(r"(?:\d*|[1-9]\d{0,2}([,'’ ])(?:\d{3}\1)*\d{3}|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d+)?"),
    ",": re.compile(r"(?:\d*|[1-9]\d{0,2}([.'’ ])(?:\d{3}\1)*\d{3})(?:,\d+)?"),
}
_TO_PLAIN = {".": str.maketrans("", "", ",'’ "), ",": str.maketrans(",", ".", ".'’ ")}
_NOT_AN_AMOUNT = "is not an amount."


class AmountParser:
    def __init__(self, cells: Iterable[Cell], decimal_mark: str | None):
        self._cells = cells
        self._decimal_mark = decimal_mark

    def parse_cell(self, cell: Cell, currency: str = "") -> tuple[Decimal | None, str]:
        """Return the amount, or None for an empty cell, and the cell's currency symbol."""
        if not isinstance(cell, str):
            return round_amount(Decimal(get_text(cell))), ""
        if not cell:
            return None, ""
        if self._decimal_mark != "," and _PLAIN.fullmatch(cell):
            return Decimal(cell) + ZERO, ""
        if cell.strip("$€£ ") in ("-", "–", "—"):  # Zero, in a spreadsheet's accounting format.
            return ZERO, ""
        number, exponent, is_negative, symbol = _split_amount(cell)
        marks = _find_decimal_marks(number)
        if self._decimal_mark:
            if self._decimal_mark not in marks:
                raise CellError(f"is not an amount with the decimal mark {self._decimal_mark!r}.", "decimal_mark")
            marks = self._decimal_mark
        elif len(marks) == 2 and ("." in number or "," in number):
            marks = (
                ("," if "," in number else ".") if exponent else self._resolve_decimal_mark(number, symbol or currency)
            )
        amount = round_amount(Decimal(number.translate(_TO_PLAIN[marks[0]]) + exponent))
        return -amount if is_negative else amount, symbol

    def _resolve_decimal_mark(self, number: str, currency: str) -> str:
        """Return the decimal mark of an ambiguous number such as 1,200 or 1.200."""
        if len(self._column_marks) == 1:
            return min(self._column_marks)
        has_no_decimals = any(get_precision(code) == 0 for code in find_currencies(currency)[:1])
        if has_no_decimals or (currency in ("$", "£") and "," in number):
            return "." if "," in number else ","
        as_integer, decimal = re.sub("[.,]", "", number), number.replace(",", ".").rstrip("0").rstrip(".")
        raise CellError(f"could be {as_integer} or {decimal}: is the decimal mark a point or a comma?", "decimal_mark")

    @cached_property
    def _column_marks(self) -> set[str]:
        """The decimal marks of the cells that are unambiguous."""
        marks = set()
        for cell in set(self._cells):
            if isinstance(cell, str):
                try:
                    marks.add(_find_decimal_marks(_split_amount(cell)[0]))
                except CellError:
                    continue  # `parse_cell` reports it, with its line.
        return marks - {".,"}


def round_amount(amount: Decimal) -> Decimal:
    """Round to four decimals, and drop trailing zeros beyond the second."""
    if not amount.is_finite() or abs(amount) >= MAX_AMOUNT:
        raise CellError("is too large for an amount.")
    rounded = amount.quantize(ZERO)
    return rounded if rounded == amount else amount.quantize(_PRECISION).normalize() + ZERO


def _split_amount(cell: str) -> tuple[str, str, bool, str]:
    parts = _PARTS.fullmatch(normalize_width(cell)) if len(cell) <= MAX_VALUE_LENGTH else None
    if not parts:
        raise CellError(_NOT_AN_AMOUNT)
    prefix, number, exponent, suffix = parts.groups("")
    return number, exponent, *_parse_affixes(prefix, suffix)


def _find_decimal_marks(number: str) -> str:
    """Return the decimal marks with which `number` is well-formed."""
    marks = ("." if _NUMBER["."].fullmatch(number) else "") + ("," if _NUMBER[","].fullmatch(number) else "")
    if not marks:
        raise CellError(_NOT_AN_AMOUNT)
    return marks


@lru_cache(maxsize=256)
def _parse_affixes(prefix: str, suffix: str) -> tuple[bool, str]:
    """Return whether the text around a number makes it negative, and its currency symbol."""
    suffix = re.sub(r"^[.,][-–—]+", "", suffix)  # "1200,-" is a round amount, not a negative one.
    affixes = re.sub("[−–]", "-", f"{prefix} {suffix}").strip("' ")
    has_parentheses = "(" in prefix and ")" in suffix
    symbol = re.sub(r"[-+()]", "", affixes).strip()
    if affixes.count("-") + has_parentheses > 1 or (symbol and not find_currencies(symbol)):
        raise CellError(_NOT_AN_AMOUNT)
    return has_parentheses or "-" in affixes, symbol
