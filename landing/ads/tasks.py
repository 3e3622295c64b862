from landing.ads import services
from landing.core.celery import periodic_task


@periodic_task(seconds=60)
def queue_meta_conversions() -> None:
    services.queue_meta_conversions()
