from django.utils import timezone

from landing.campaigns import uploads
from landing.core.celery import periodic_task


@periodic_task(seconds=3600)
def remove_unused_uploads() -> None:
    uploads.delete_unused_uploads(timezone.now())
