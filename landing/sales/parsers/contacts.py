"""Parses a list of known contacts."""

from datetime import datetime

from .cells import extract_emails, get_values
from .dates import DateParser
from .exceptions import CellError, ParseError, quote_value
from .options import ParseOptions
from .results import ContactsFile, SkippedRow
from .schemas import SCHEMAS
from .tables import open_table


def parse_contacts(data: bytes, options: ParseOptions) -> ContactsFile:
    table = open_table(data, SCHEMAS["contacts"], options)
    columns = table.columns
    columns.validate()
    get_email, get_date = columns.make_getter("email"), columns.make_getter("date")
    rows, skipped = [], []
    for line, cells in table.rows:
        if emails := extract_emails(get_email(cells)):
            rows.append((line, emails, get_date(cells)))
        elif get_values(cells):
            skipped.append(SkippedRow(line, "No email address."))
    if skipped and not rows:
        raise ParseError(f"The column {quote_value(columns.mapping['email'])} has no addresses.", option="columns")

    dates = DateParser((text for _, _, text in rows), options, is_utc=columns.get_heading("date").is_utc)
    known_since: dict[str, datetime | None] = {}
    for line, emails, text in rows:
        try:
            date = dates.parse_cell(text) if text else None
        except CellError as error:
            raise error.with_location(line, text) from None
        for email in emails:
            known_since[email] = min(filter(None, (date, known_since.get(email))), default=None)
    return ContactsFile(known_since, skipped)
