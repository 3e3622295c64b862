"""The `stages` endpoint."""

from datetime import date, datetime, time
from typing import Annotated, Any

from django.utils import timezone
from pydantic import Field

from landing.api import limits
from landing.api.authorization import KeyGrant
from landing.api.inputs import SLUG, Input, define_text_field
from landing.api.responses import build_validation_error
from landing.api.sales import parse_date
from landing.leads.models import Lead, StageChange, StageName
from landing.leads.stages import matching, names
from landing.leads.stages.services import StageUpdate, report_stages


class StageRequest(Input):
    id: Annotated[str, define_text_field(100)] = Field("", description="The lead's id. Give it, or `email`.")
    email: Annotated[str, define_text_field(254)] = Field("", examples=["ann@example.com"])
    campaign: Annotated[str, Field(pattern=SLUG)] | None = Field(None, description="By default, every campaign.")
    stage: Annotated[str, define_text_field(names.MAX_NAME_LENGTH, 1)] = Field(
        description="new, qualified, disqualified, won, lost, or your CRM's own name.", examples=["qualified"]
    )
    date: Annotated[str, define_text_field(50)] | None = Field(
        None, description="When it changed, in ISO 8601. By default, now.", examples=["2027-03-01T14:30:00+01:00"]
    )


class StagesRequest(Input):
    stages: list[StageRequest] = Field(max_length=limits.MAX_STAGES)


def record_stages(grant: KeyGrant, payload: StagesRequest) -> dict[str, Any]:
    """Validate every entry first: one invalid entry rejects the whole request."""
    entries, times = payload.stages, _validate_entries(payload.stages)
    references = [matching.LeadReference(entry.id, entry.email, entry.campaign or "") for entry in entries]
    lead_ids = [
        [match.lead_id for match in matches if grant.allows_campaign(match.campaign_id)]
        for matches in matching.find_leads(references)
    ]
    updates = [
        StageUpdate(pk, entry.stage, at) for entry, at, pks in zip(entries, times, lead_ids, strict=True) for pk in pks
    ]
    change_count = report_stages(updates, StageChange.Source.API)
    leads = Lead.objects.filter(pk__in={update.lead_id for update in updates}).values_list("pk", "key", "stage")
    results = {pk: {"id": key, "stage": stage} for pk, key, stage in leads}
    unmapped = StageName.objects.filter(stage="", key__in={names.normalize_stage_name(e.stage) for e in entries})
    return {
        "changed": change_count,
        "stages": [{"leads": [results[pk] for pk in pks if pk in results]} for pks in lead_ids],
        "unmapped": sorted(unmapped.values_list("label", flat=True)),
    }


def _validate_entries(entries: list[StageRequest]) -> list[datetime | None]:
    """Return each entry's time, or raise a validation error."""
    errors, times = [], []
    for index, entry in enumerate(entries):
        if not entry.id and "@" not in entry.email:
            errors.append((f"stages.{index}.email", "Give the lead's id or its email address."))
        if not names.normalize_stage_name(entry.stage):
            errors.append((f"stages.{index}.stage", "Give the name of a stage."))
        try:
            times.append(_to_aware_datetime(parse_date(entry.date)) if entry.date else None)
        except ValueError as error:
            errors.append((f"stages.{index}.date", error.args[0]))
    if len({entry.stage for entry in entries}) > names.MAX_NAMES_PER_IMPORT:
        errors.append(("stages", f"One call may use {names.MAX_NAMES_PER_IMPORT} different stage names."))
    if errors:
        raise build_validation_error(errors)
    return times


def _to_aware_datetime(value: date) -> datetime:
    at = value if isinstance(value, datetime) else datetime.combine(value, time())
    return timezone.make_aware(at) if timezone.is_naive(at) else at
