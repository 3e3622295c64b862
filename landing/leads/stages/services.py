"""Sets leads' stages. Every source comes through `set_stages`, which decides between sources that disagree."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from django.db import connection, transaction

from landing.core import bulk, clock
from landing.core.throttling import iterate_throttled_batches
from landing.leads.models import ReportedStage, Stage, StageChange, StageName
from landing.leads.stages import names, records, reviews
from landing.leads.stages.records import ChangeRecord

Source = StageChange.Source

BATCH_SIZE = 200  # leads in one transaction
_STAGE_VALUES = frozenset(Stage.values)
_UPDATE_REPORT_ON_CONFLICT = "ON CONFLICT (lead_id, source) DO UPDATE SET name_id = excluded.name_id, at = excluded.at"


class StageUpdate(NamedTuple):
    lead_id: int
    stage: str  # a Stage for `set_stages`, and any name for `report_stages`
    at: datetime | None = None  # when it changed in the source, if that is known
    detail: str = ""


def set_stages(updates: Iterable[StageUpdate], source: str, user_id: int | None = None) -> int:
    """Apply `updates` in order, and return the number of changes. Unknown lead ids are skipped."""
    return sum(_apply_batch(batch, source, user_id) for batch in iterate_throttled_batches(updates, BATCH_SIZE))


def report_stages(updates: Iterable[StageUpdate], source: str, user_id: int | None = None) -> int:
    """Like `set_stages`, for a CRM's own stage names.

    A name that a file or a sync reported last time too changes nothing, so a repeat does not undo an edit.
    An unmapped name is stored, and applied once `map_stage_name` maps it.
    """
    change_count = 0
    for batch in iterate_throttled_batches(updates, BATCH_SIZE):
        with transaction.atomic():
            change_count += _apply_batch(_store_reports(batch, source), source, user_id)
    return change_count


def map_stage_name(name: StageName, stage: str, user_id: int | None = None) -> int:
    """Save the mapping, apply it to the leads that were last reported with `name`, and return the number of changes."""
    name.stage = stage
    name.save(update_fields=["stage"])
    updates = defaultdict(list)
    for source, lead_id, at in name.reports.values_list("source", "lead", "at"):
        updates[source].append(StageUpdate(lead_id, stage if stage in _STAGE_VALUES else Stage.NEW, at, name.label))
    return sum(set_stages(group, source, user_id) for source, group in updates.items())


def _store_reports(updates: Sequence[StageUpdate], source: str) -> list[StageUpdate]:
    """Return the updates that differ from the source's last report, with their names mapped to stages."""
    mappings = names.register_stage_names(filter(names.normalize_stage_name, {update.stage for update in updates}))
    updates = [update for update in updates if update.stage in mappings]
    lead_ids = records.lock_leads(update.lead_id for update in updates).keys()
    stored = bulk.filter_by_ids(ReportedStage.objects.filter(source=source), "lead", lead_ids)
    reports = {lead_id: (name_id, at) for lead_id, name_id, at in stored.values_list("lead", "name", "at")}
    rows, mapped, now = {}, [], clock.get_datetime()
    for update in updates:
        name, at = mappings[update.stage], min(update.at or now, now)
        previous_name_id, previous_at = reports.get(update.lead_id, (None, at))
        is_repeat = previous_name_id == name.pk and source != Source.API
        if update.lead_id not in lead_ids or is_repeat or at < previous_at:
            continue
        reports[update.lead_id] = name.pk, at
        rows[update.lead_id] = update.lead_id, str(source), name.pk, connection.ops.adapt_datetimefield_value(at)
        if name.stage in _STAGE_VALUES:
            mapped.append(StageUpdate(update.lead_id, name.stage, update.at, name.label))
    bulk.insert_rows(ReportedStage, ("lead", "source", "name", "at"), list(rows.values()), _UPDATE_REPORT_ON_CONFLICT)
    return mapped


@transaction.atomic
def _apply_batch(updates: Sequence[StageUpdate], source: str, user_id: int | None) -> int:
    leads, now = records.lock_leads(update.lead_id for update in updates), clock.get_datetime()
    histories, changes = records.load_histories(leads), []
    for update in updates:
        if not (lead := leads.get(update.lead_id)):
            continue
        at = max(min(update.at or now, now), lead.created_at)
        resolved = _resolve_stage(Stage(update.stage), source, at, histories[lead.pk])
        if resolved is not None:
            change = ChangeRecord(lead.pk, resolved, source, at, update.detail[:300], user_id)
            histories[lead.pk].append(change)
            changes.append(change)
    if changes:
        records.store_changes(changes)
        reviews.store_reviews(list({change.lead_id: leads[change.lead_id] for change in changes}.values()), histories)
    return len(changes)


def _resolve_stage(stage: Stage, source: str, at: datetime, history: Sequence[ChangeRecord]) -> Stage | None:
    """Return the stage to record, or None if the update is redundant or outranked. docs/stages.md has the rules."""
    if not history:
        return None if stage == Stage.NEW else stage
    last = history[-1]
    if source == Source.DEAL:
        stage = _resolve_deal_stage(stage, history)
    elif source == Source.RULE:
        if last.source != Source.RULE:
            return None
    elif source != Source.ADMIN:
        if stage == Stage.NEW and last.source != source:  # A CRM's initial stage is not a review.
            return None
        if last.source == Source.DEAL and last.stage in (Stage.WON, Stage.LOST) and stage != Stage.WON:
            return None
        if last.source not in (Source.RULE, Source.DEAL, source) and at < last.at:
            return None
    # A confirmation of a rule's or a deal's stage is recorded, so that it outlasts that rule or deal.
    is_confirmation = last.source in (Source.RULE, Source.DEAL) and source not in (Source.RULE, Source.DEAL)
    return stage if stage != last.stage or is_confirmation else None


def _resolve_deal_stage(stage: Stage, history: Sequence[ChangeRecord]) -> Stage:
    """`stage` is NEW if the lead has no deal any more, which restores the stage from before its deals."""
    last = history[-1]
    if stage == Stage.NEW:
        return Stage(next((change.stage for change in reversed(history) if change.source != Source.DEAL), Stage.NEW))
    previous = next((change.stage for change in reversed(history) if change.source == Source.DEAL), None)
    is_superseded = last.source != Source.DEAL and (
        stage == previous or (stage, last.stage) == (Stage.QUALIFIED, Stage.WON)
    )
    return Stage(last.stage) if is_superseded else stage
