"""Imports leads' stages from a file."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from landing.core.formatting import format_count
from landing.leads.models import StageName
from landing.leads.stages import matching, names
from landing.leads.stages.services import StageUpdate
from landing.sales import parsers
from landing.sales.parsers.exceptions import quote_values


class StageImport(NamedTuple):
    updates: list[StageUpdate]
    notes: list[str]


def plan_stage_import(data: bytes, options: parsers.ParseOptions, campaign_slug: str = "") -> StageImport:
    """Return one update for each lead that the file names, or raise ParseError. Nothing is written.

    The updates are in the order of the lead ids, in which a batch changes few pages of the indexes.
    """
    rows, skipped = parsers.parse_stages(data, options)
    if len({names.normalize_stage_name(name) for name in {row.stage for row in rows}}) > names.MAX_NAMES_PER_IMPORT:
        raise parsers.ParseError(f"The stage column has over {names.MAX_NAMES_PER_IMPORT} values.", option="columns")
    matches = matching.find_leads(
        [matching.LeadReference(row.id, row.email, campaign_slug or row.campaign) for row in rows]
    )
    latest: dict[int, parsers.StageRow] = {}
    for row, leads in zip(rows, matches, strict=True):
        for lead in leads:
            latest[lead.lead_id] = _select_later_row(latest[lead.lead_id], row) if lead.lead_id in latest else row
    matched_lines = {row.line for row, leads in zip(rows, matches, strict=True) if leads}
    notes = [f"The file names {format_count(len(latest), 'lead')}."]
    if unmatched_count := len({row.line for row in rows} - matched_lines):
        notes.append(f"Matched no lead: {format_count(unmatched_count, 'row')}.")
    for reason, count in Counter(row.reason for row in skipped).items():
        notes.append(f"Skipped {format_count(count, 'row')}: {reason}")
    return StageImport([StageUpdate(pk, row.stage, row.at) for pk, row in sorted(latest.items())], notes)


def describe_unmapped_names(updates: Iterable[StageUpdate]) -> list[str]:
    stored = dict(StageName.objects.values_list("key", "stage"))
    labels = {names.normalize_stage_name(name): name for name in sorted({update.stage for update in updates})}
    unmapped = [name for key, name in labels.items() if key and not stored.get(key, names.get_default_stage(name))]
    hint = "They take effect once you map them under Leads, Stage rules and import, CRM stage names."
    return [f"Not mapped to a stage yet: {quote_values(unmapped)}. {hint}"] if unmapped else []


def _select_later_row(first: parsers.StageRow, second: parsers.StageRow) -> parsers.StageRow:
    if first.at and second.at and first.at != second.at:
        return first if first.at > second.at else second
    if names.normalize_stage_name(first.stage) != names.normalize_stage_name(second.stage):
        message = f"differs from the stage of the same lead on line {first.line}, and no date says which is later."
        raise parsers.ParseError(message, line=second.line, value=second.stage)
    return first
