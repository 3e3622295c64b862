import threading

from django.conf import settings

from landing.core.celery import periodic_task
from landing.operations import domains

_check_lock = threading.Lock()  # A check can outlast the interval.


@periodic_task(seconds=5)
def check_domains() -> None:
    if settings.MANAGED_HTTPS and _check_lock.acquire(blocking=False):
        try:
            domains.check_due_hosts()
        finally:
            _check_lock.release()
