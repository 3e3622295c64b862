"""Parses a file of leads' stages."""

from datetime import datetime
from typing import NamedTuple

from .cells import extract_emails, get_values
from .dates import DateParser
from .exceptions import CellError, ParseError, quote_value
from .options import ParseOptions
from .results import SkippedRow
from .schemas import SCHEMAS
from .tables import open_table

_DISQUALIFYING_STATUSES = {"unqualified", "disqualified"}


class StageRow(NamedTuple):
    line: int
    id: str
    email: str
    campaign: str
    stage: str  # as the file names it
    at: datetime | None


def parse_stages(data: bytes, options: ParseOptions) -> tuple[list[StageRow], list[SkippedRow]]:
    table = open_table(data, SCHEMAS["stages"], options)
    columns = table.columns
    columns.validate()
    get_id, get_email, get_campaign, get_stage, get_status, get_date = map(
        columns.make_getter, ("id", "email", "campaign", "stage", "lead_status", "date")
    )
    rows, date_texts, skipped = [], [], []
    for line, cells in table.rows:
        if not get_values(cells):
            continue
        stage, emails, lead_id = get_stage(cells), extract_emails(get_email(cells)), get_id(cells).lower()
        if "stage" not in options.columns and get_status(cells).lower() in _DISQUALIFYING_STATUSES:
            stage = get_status(cells)
        if not (emails or lead_id):
            skipped.append(SkippedRow(line, "No email address."))
        elif not stage:
            skipped.append(SkippedRow(line, "No stage."))
        else:
            rows += [
                StageRow(line, lead_id, email, get_campaign(cells).lower(), stage, None) for email in emails or [""]
            ]
            date_texts += [get_date(cells)] * max(len(emails), 1)
    if skipped and not rows:
        message = f"No row has both an email address and a stage in {quote_value(columns.mapping['stage'])}."
        raise ParseError(message, option="columns")

    dates = DateParser(date_texts, options, is_utc=columns.get_heading("date").is_utc)
    for index, text in enumerate(date_texts):
        try:
            rows[index] = rows[index]._replace(at=dates.parse_cell(text)) if text else rows[index]
        except CellError as error:
            raise error.with_location(rows[index].line, text) from None
    return rows, skipped
