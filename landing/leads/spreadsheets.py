"""Tables as CSV, with whatever a visitor typed kept as text.

A table comes in batches of columns. One search of a whole column shows whether any of its cells needs escaping.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby, repeat
from typing import Any

type Column = Sequence[Any]  # all str, all int or all datetime
type Batch = Sequence[Column]

# Where Excel expects semicolons it ignores our quoting, so a cell can also begin after one, or after a line break.
_SEPARATOR, _FORMULA_SIGNS = r"[;\t\r\n]", "-=+@＝＋－＠"
_FORMULA_START = f'[ "]*[{_FORMULA_SIGNS}]'
_FORMULA = re.compile(f"(?:^|(?<={_SEPARATOR}))(?={_FORMULA_START})")
_FORMULA_IN_COLUMN = re.compile(_SEPARATOR + _FORMULA_START)
# No spreadsheet can compute with these. One such as +1-555-0100 is a subtraction, so it gets the apostrophe.
_PHONE = re.compile(r"\+\d+(?: [\d(][\d ().-]*)?", re.ASCII)
_PHONE_COLUMN = re.compile(f"(?:(?:{_PHONE.pattern})?\n)*+", re.ASCII)
_QUOTED_SIGNS = ',"\r\n'
_QUOTED_SIGN = re.compile(f"[{_QUOTED_SIGNS}]")


def escape_formula(cell: str) -> str:
    """Put an apostrophe before anything that a spreadsheet would take for a formula."""
    return cell if _PHONE.fullmatch(cell) else _FORMULA.sub("'", cell)


def format_csv_header(header: Sequence[str]) -> str:
    # Excel needs the byte order mark to show accents. To other readers it is part of the first column's name.
    return "\ufeff" + format_csv_rows([[name] for name in header])


def format_csv_rows(batch: Batch) -> str:
    """The `csv` module gives the same text, but examines each character of each cell, which is three times as slow."""
    parts: list[Iterable[str]] = []
    for is_constant, group in groupby(map(_format_column, batch), lambda column: isinstance(column, str)):
        columns: list[Any] = list(group)
        parts += [repeat(",".join(columns), len(batch[0]))] if is_constant else columns
    return "\r\n".join([*map(",".join, zip(*parts, strict=True)), ""])


def _format_column(column: Column) -> Column | str:
    """Return a single string if all the cells are equal, as they are in half the columns of leads."""
    if not isinstance(column[0], str):
        return list(map(str, column))
    if column[0] == column[-1] and column.count(column[0]) == len(column):
        return _quote_cell(escape_formula(column[0]))
    text = "".join(column)
    has_formula = any(sign in text for sign in _FORMULA_SIGNS) and _FORMULA_IN_COLUMN.search("\n" + "\n".join(column))
    if has_formula and "\n" not in text and _PHONE_COLUMN.fullmatch("\n".join([*column, ""])):
        return column
    if not (has_formula or any(sign in text for sign in _QUOTED_SIGNS)):
        return column
    formatted = {cell: _quote_cell(escape_formula(cell) if has_formula else cell) for cell in set(column)}
    return list(map(formatted.__getitem__, column))


def _quote_cell(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"' if _QUOTED_SIGN.search(cell) else cell
