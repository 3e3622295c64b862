from datetime import timedelta

from landing.core import clock
from landing.core.celery import periodic_task
from landing.sales import deal_stages, locks, reattribution, rollback
from landing.sales.models import Upload
lazy from landing.sales import summaries

UPLOAD_RETENTION = timedelta(days=1)  # They hold personal data.


@periodic_task(seconds=2)
def refresh_attribution() -> None:
    """Apply pending changes of attribution and stages, and rebuild the stale summaries."""
    if locks.is_locked("import"):  # This task would compete for the write lock, and repeat its work after each batch.
        return
    reattribution.apply_pending_changes(wait=False)
    deal_stages.apply_stage_updates()
    with locks.acquire_lock("summaries", wait=False) as is_acquired:
        if is_acquired:
            summaries.refresh_stale_summaries(wait=True)


@periodic_task(seconds=5)
def roll_back_interrupted_imports() -> None:
    if rollback.get_unfinished_imports().exists():
        with rollback.acquire_import_lock(wait=False):
            pass


@periodic_task(seconds=600)
def delete_expired_uploads() -> None:
    for upload in Upload.objects.filter(created_at__lt=clock.get_datetime() - UPLOAD_RETENTION):
        upload.delete_with_file()
