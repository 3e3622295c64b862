import time

from landing.core import clock
from landing.core.celery import periodic_task
from landing.delivery.models import Destination
from landing.sales.locks import acquire_lock
lazy from landing.hubspot.sync import sync_destination

TIME_SLICE_SECONDS = 30  # for each destination


@periodic_task(seconds=60)
def sync_hubspot() -> None:
    destinations = Destination.objects.filter(kind="hubspot", is_active=True)
    with acquire_lock("hubspot", wait=False) as is_acquired:
        for destination in destinations.exclude(paused_until__gt=clock.get_datetime()) if is_acquired else ():
            sync_destination(destination, time.monotonic() + TIME_SLICE_SECONDS)
