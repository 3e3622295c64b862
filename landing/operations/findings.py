"""What the status page reports. It is green only if there is no finding."""

from collections.abc import Iterator
from typing import NamedTuple

from django.urls import reverse

from landing.alerts import deliveries, selectors
from landing.alerts.models import Alert
from landing.alerts.services import START_DELAYS
from landing.core import clock
from landing.core.formatting import format_count
from landing.operations.status import Status
from landing.optimization.services import IDLE_UPDATE_INTERVAL_SECONDS

MAX_LAG_SECONDS = 30  # how long work may wait before it is an error
WORKERS_URL = "#workers"
_QUEUE_URLS = {"deliveries": f"{deliveries.LOG_URL}?state__exact=waiting"}


class Finding(NamedTuple):
    text: str
    url: str  # of the cause
    is_error: bool = True  # otherwise a warning


def list_findings(status: Status) -> list[Finding]:
    return sorted([*_check_processes(status), *_check_deliveries()], key=lambda finding: not finding.is_error)


def _check_processes(status: Status) -> Iterator[Finding]:
    if not status.redis_up:
        yield Finding("Redis does not answer. Pages are still served, and leads kept.", WORKERS_URL)
    for queue, lag in status.lag.items():
        if lag > MAX_LAG_SECONDS:
            yield Finding(f"The {queue} queue is behind. Is its worker running?", _QUEUE_URLS.get(queue, WORKERS_URL))
    if any(age > IDLE_UPDATE_INTERVAL_SECONDS + MAX_LAG_SECONDS for age in status.weights_age.values()):
        yield Finding("Some weights are out of date. Are the counting worker and the scheduler running?", WORKERS_URL)
    for host in status.failing_hosts:
        yield Finding(f"{host} has no working HTTPS.", reverse("domains"))
    for alert in selectors.get_active_alerts().exclude(kind=Alert.Kind.DESTINATION):
        if alert.is_failure:
            yield Finding(f"{alert.title}. {alert.detail}", alert.url, alert.kind == Alert.Kind.WORKERS)


def _check_deliveries() -> Iterator[Finding]:
    """Read from the deliveries and not from the alerts, which start later and need a worker."""
    now = clock.get_datetime()
    for health in deliveries.list_unhealthy_destinations(now):
        count = f"{format_count(health.unsent_count, 'message')} could not be delivered."
        if health.is_failing:
            is_lasting = not health.since or now - health.since >= START_DELAYS[Alert.Kind.DESTINATION]
            yield Finding(f"{health.name} is failing. {count * bool(health.unsent_count)}", health.url, is_lasting)
        else:
            yield Finding(f"{health.name}: {count}", health.url, is_error=False)
