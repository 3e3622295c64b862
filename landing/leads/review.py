"""Release leads, mark them as spam or set their stage: a few in a request or any number in a job."""

from collections.abc import Callable, Iterator, Sequence

from django.db import transaction
from django.db.models import QuerySet

from landing.core.formatting import format_count
from landing.core.throttling import iterate_throttled_batches
from landing.leads import serializers
from landing.leads.models import Lead, Stage, StageChange
from landing.leads.selectors import get_leads, list_lead_ids
from landing.leads.services import mark_as_spam, release_lead
from landing.leads.stages.services import StageUpdate, set_stages

BATCH_SIZE = 10  # leads in one transaction

# By decision: its function, the resulting status, and the message template.
DECISIONS = {
    "release": (release_lead, Lead.Status.ACCEPTED, "Released {}."),
    "spam": (mark_as_spam, Lead.Status.SPAM, "Marked {} as spam."),
}


def review_leads(
    decision: str,
    leads: QuerySet[Lead],
    user_id: int | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> str:
    """`decision` is a stage or a key of DECISIONS. Return a sentence that says how many leads changed."""
    if decision in Stage.values:
        updates = _iterate_stage_updates(list_lead_ids(leads), decision, progress)
        return f"Set {format_count(set_stages(updates, StageChange.Source.ADMIN, user_id), 'lead')} to {decision}."
    change, status, report = DECISIONS[decision]
    ids, changed = list_lead_ids(leads.exclude(status=status)), 0
    for batch in iterate_throttled_batches(ids, BATCH_SIZE):
        with transaction.atomic():
            changed += sum(map(change, get_leads(batch).select_related(*serializers.RELATED_FIELDS)))
        progress(changed, len(ids))
    return report.format(format_count(changed, "lead"))


def _iterate_stage_updates(
    ids: Sequence[int], stage: str, progress: Callable[[int, int], None]
) -> Iterator[StageUpdate]:
    for index, pk in enumerate(ids):
        progress(index, len(ids))
        yield StageUpdate(pk, stage)
