from django.utils import timezone

from landing.core.celery import periodic_task
lazy from landing.pages.uploaded import services


@periodic_task(seconds=3600)
def delete_unused_pages() -> None:
    services.delete_unused_pages(timezone.now())
