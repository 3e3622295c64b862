import threading
import time

from landing.core.celery import periodic_task
from landing.delivery.lead_mails import LEAD_MAIL_LABELS
from landing.delivery.transports import TRANSPORTS
lazy from landing.delivery.dispatcher import reschedule_future_deliveries, send_next_delivery

TIME_SLICE_SECONDS = 5  # after which a task returns its thread to the worker

# SMTP and HTTP each get some of the worker's eight threads, so neither can block the other or the periodic tasks.
_smtp_threads, _http_threads = threading.Semaphore(2), threading.Semaphore(4)


@periodic_task(seconds=1)
def send_due_deliveries() -> None:
    smtp_kinds = {*LEAD_MAIL_LABELS, *(kind for kind, transport in TRANSPORTS.items() if transport.uses_smtp)}
    for kinds, semaphore in ((smtp_kinds, _smtp_threads), (TRANSPORTS.keys() - smtp_kinds, _http_threads)):
        if semaphore.acquire(blocking=False):
            try:
                deadline = time.monotonic() + TIME_SLICE_SECONDS
                while send_next_delivery(kinds) and time.monotonic() < deadline:
                    pass
            finally:
                semaphore.release()


@periodic_task(seconds=5)
def recover_from_clock_step() -> None:
    reschedule_future_deliveries()
