from landing.alerts import checks, services, watchdog
from landing.core import clock
from landing.core.celery import periodic_task


@periodic_task(seconds=watchdog.HEARTBEAT_SECONDS)
def record_counting_heartbeat() -> None:
    watchdog.record_heartbeat("worker")


@periodic_task(seconds=watchdog.HEARTBEAT_SECONDS)
def record_chores_heartbeat() -> None:
    watchdog.record_heartbeat("chores")


@periodic_task(seconds=30)
def check_deliveries() -> None:
    checks.check_deliveries_and_held_leads(clock.get_datetime())
    services.send_due_notifications()


@periodic_task(seconds=300)
def check_campaigns() -> None:
    now = clock.get_datetime()
    checks.check_traffic(now)
    checks.check_recommendations(now)
    services.delete_expired_alerts(now)
