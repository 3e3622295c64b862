"""Makes leads' stages follow their deals.

Writers only queue the lead: they hold the sales lock, and an erasure takes that lock while it holds the lead's.
"""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from landing.core import bulk
from landing.leads.models import Stage, StageChange
from landing.leads.stages.services import StageUpdate, set_stages
from landing.sales import locks
from landing.sales.models import PendingStage, Sale
from landing.sales.records import SaleRecord

# In order of precedence, for a lead with several deals.
_STAGES: dict[str, Stage] = {
    Sale.Status.WON: Stage.WON,
    Sale.Status.OPEN: Stage.QUALIFIED,
    Sale.Status.LOST: Stage.LOST,
    Sale.Status.REFUNDED: Stage.LOST,
}


def queue_stage_updates(records: Iterable[SaleRecord]) -> None:
    if lead_ids := {record.attribution.lead_id for record in records} - {None}:
        bulk.insert_rows(PendingStage, ["lead"], [(lead_id,) for lead_id in lead_ids], "")


def apply_stage_updates() -> None:
    """Stop early if an import starts, which would otherwise share the write lock. The rest stays queued."""
    with locks.acquire_lock("stages", wait=False) as is_acquired:
        pending = PendingStage.objects.order_by("lead")  # In this order, a batch changes few pages of the indexes.
        for batch in locks.iterate_batches(list(pending.values_list("pk", "lead")) if is_acquired else ()):
            if locks.is_locked("import"):
                return
            _apply_batch(batch)


def _apply_batch(batch: Sequence[tuple[int, int]]) -> None:
    """`batch` holds pairs of a PendingStage's id and its lead's."""
    precedence = list(_STAGES)
    updates = {lead_id: StageUpdate(lead_id, Stage.NEW) for _, lead_id in batch}
    sales = bulk.filter_by_ids(Sale.objects.all(), "lead", updates)
    deals = [row for row in sales.values_list("lead", "status", "moment") if row[1] in _STAGES]
    # The deal that takes precedence comes last.
    for lead_id, status, moment in sorted(deals, key=lambda row: (precedence.index(row[1]), row[2] or 0), reverse=True):
        at = datetime.fromtimestamp(moment, UTC) if moment else None
        updates[lead_id] = StageUpdate(lead_id, _STAGES[status], at, status)
    set_stages(updates.values(), StageChange.Source.DEAL)
    bulk.filter_by_ids(PendingStage.objects.all(), "pk", (pk for pk, _ in batch)).delete()
