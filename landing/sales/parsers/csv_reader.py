"""Reads the rows of a CSV file."""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial
from typing import cast

from bs4.dammit import UnicodeDammit

from .cells import Cell, Rows
from .exceptions import ParseError
from .limits import MAX_LINE_LENGTH, MAX_LINES

_DELIMITERS = ",;\t|"
_DELIMITER_DECLARATION = re.compile(rb'"?sep=([,;\t|:^~])', re.IGNORECASE)
# What spreadsheets and CRMs write, besides UTF-16 with a byte-order mark. Tried in this order, since statistical
# detectors can take a small UTF-8 file with one "€" in it for Windows-1252.
_ENCODINGS = ["utf-8", "windows-1252"]

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))


def convert_to_utf8(data: bytes, encoding: str | None) -> bytes:
    """Return bytes, because a `StringIO` can take four times the memory."""
    if encoding:
        try:
            return data.decode(encoding).removeprefix("\ufeff").encode()
        except LookupError, ValueError:
            raise ParseError("is not this file's encoding.", value=encoding, option="encoding") from None
    decoded = UnicodeDammit(data, user_encodings=_ENCODINGS)
    text = decoded.unicode_markup or ""
    is_supported = (decoded.original_encoding or "").startswith(("utf-", *_ENCODINGS))
    if not is_supported or decoded.contains_replacement_characters or text.count("\0", 0, 100) > 10:
        raise ParseError("The file is not XLSX, nor text as Excel saves it.", option="encoding")
    return text.encode()


def get_delimiters(content: bytes) -> str:
    """Return the candidate delimiters: only one if the file starts with Excel's `sep=` line."""
    declared = _DELIMITER_DECLARATION.match(content)
    return declared[1].decode() if declared else _DELIMITERS


def read_rows(content: bytes, delimiter: str, *, strict: bool = True) -> Rows:
    """Without `strict`, an unclosed quote consumes all following rows."""
    reader = csv.reader(_read_lines(content), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for row in reader:
            if any(row):
                yield line, cast("list[Cell]", row)
            line = reader.line_num + 1
    except csv.Error:
        message = 'A quoted cell does not end where it should. Close it, and write a quote inside it as "".'
        raise ParseError(message, line=line) from None


def _read_lines(content: bytes) -> Iterator[str]:
    stream = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", newline="")
    for number, line in enumerate(iter(partial(stream.readline, MAX_LINE_LENGTH + 1), ""), 1):
        if len(line) > MAX_LINE_LENGTH:
            raise ParseError(f"The line is longer than {MAX_LINE_LENGTH:,} characters.", line=number)
        if number > MAX_LINES:
            raise ParseError(f"The file has more than {MAX_LINES:,} lines. Split it.")
        yield line
