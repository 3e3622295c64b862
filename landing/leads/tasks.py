from landing.core import clock
from landing.core.celery import periodic_task
from landing.leads import erasure, retention, services, spam


@periodic_task(seconds=600)
def delete_expired_spam_signals() -> None:
    spam.delete_expired_signals(clock.get_datetime())


@periodic_task(seconds=60)
def announce_abandoned_leads() -> None:
    services.announce_abandoned_leads(clock.get_datetime())


@periodic_task(seconds=600)
def apply_retention() -> None:
    retention.delete_expired_leads(clock.get_datetime(), seconds=500)
    erasure.truncate_write_ahead_log()
