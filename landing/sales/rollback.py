"""Undoes imports.

An import is many short transactions, so that submits can write in between. It is atomic because each transaction
records how to revert it, and because the next holder of the import lock rolls back an import whose process died.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date

from django.db.models import QuerySet

from landing.sales import deal_stages, locks, writer
from landing.sales.models import Contact, Correction, Import, Sale
from landing.sales.records import SaleRecord, load_records

type ProgressCallback = Callable[[float, float], None]


class UndoError(ValueError):
    pass


def ignore_progress(done: float, total: float) -> None:
    pass


def get_unfinished_imports() -> QuerySet[Import]:
    return Import.objects.filter(state__in=[Import.State.RUNNING, Import.State.UNDOING])


@contextmanager
def acquire_import_lock(*, wait: bool = True) -> Iterator[None]:
    """Serialize imports and undos. An import that is unfinished when the lock is acquired has lost its process."""
    with locks.acquire_lock("import", wait=wait) as is_acquired:
        for interrupted in get_unfinished_imports().order_by("-pk") if is_acquired else ():
            roll_back(interrupted)
        yield


def undo_import(pk: int, progress: ProgressCallback = ignore_progress) -> str:
    """Return a message for the user. It is idempotent."""
    with acquire_import_lock():
        imported = Import.objects.filter(pk=pk).first()
        if imported is None:
            raise UndoError(f"There is no import {pk}.")
        if imported.state != Import.State.UNDONE:
            validate_undo(imported)
            imported.state = Import.State.UNDOING
            imported.save(update_fields=["state"])
            roll_back(imported, progress)
    return f"Import {pk} is undone."


def validate_undo(imported: Import) -> None:
    if imported.state != Import.State.DONE:
        raise UndoError(f"Import {imported.pk} has nothing to undo: {imported.get_state_display().lower()}.")
    if later := imported.dependents.filter(state=Import.State.DONE).order_by("pk").last():
        raise UndoError(f"Undo import {later.pk} first, since it repeats or corrects rows of import {imported.pk}.")


def roll_back(imported: Import, progress: ProgressCallback = ignore_progress) -> None:
    """Sales that the API has changed since are not reverted."""
    model = Sale if imported.kind == Import.Kind.SALES else Contact
    pks = list(model.objects.filter(imported=imported).values_list("pk", flat=True))
    for index, batch in enumerate(locks.iterate_write_batches(pks)):
        with locks.lock_sales() as campaign_ids:
            if model is Sale:
                _revert_sales(imported, batch, campaign_ids)
            else:
                Contact.objects.filter(pk__in=batch).delete()
        progress(index * locks.BATCH_SIZE + len(batch), len(pks))
    Correction.objects.filter(imported=imported).delete()
    # An import that only repeated this one is undone too; otherwise its file would count as a repeat.
    imported.dependents.filter(state=Import.State.UNCHANGED).update(state=Import.State.UNDONE)
    state = Import.State.UNDONE if imported.state == Import.State.UNDOING else Import.State.INTERRUPTED
    Import.objects.filter(pk=imported.pk).update(state=state)


def _revert_sales(imported: Import, pks: Sequence[int], campaign_ids: set[int]) -> None:
    # The import is compared in Python: in SQL, SQLite would choose the index of all the import's rows.
    records = [record for record in load_records(Sale.objects.filter(pk__in=pks)) if record.imported_id == imported.pk]
    corrections = {
        row.sale_id: row for row in Correction.objects.filter(sale__in=pks) if row.imported_id == imported.pk
    }
    corrected = [record for record in records if record.pk in corrections]
    restored = writer.reattribute_records([_restore_record(record, corrections[record.pk]) for record in corrected])
    writer.update_records(list(zip(corrected, restored, strict=True)), campaign_ids)
    Correction.objects.filter(pk__in=[correction.pk for correction in corrections.values()]).delete()

    created = [record for record in records if record.pk not in corrections]
    Sale.objects.filter(pk__in=[record.pk for record in created]).only("pk").delete()
    deal_stages.queue_stage_updates(created)
    campaign_ids.update(filter(None, (record.attribution.campaign_id for record in created)))


def _restore_record(record: SaleRecord, correction: Correction) -> SaleRecord:
    before, buyers = correction.before, correction.buyers
    day = before["facts"]["day"]
    data = record.data._replace(**before["facts"] | {"day": day and date.fromisoformat(day)})
    if buyers:
        data = data._replace(addresses=tuple(buyers["addresses"]), visitor=buyers["visitor"])
    deal_id = before.get("deal_id", record.deal_id)
    if deal_id != record.deal_id and Sale.objects.filter(demo=None, source=record.source, deal_id=deal_id).exists():
        deal_id = record.deal_id  # Another sale has taken the former id since.
    return record._replace(deal_id=deal_id, data=data, imported_id=before["imported"], moment=before["moment"])
