from django.conf import settings

from landing.alerts.models import Subscription
from landing.delivery.exceptions import DeliveryError
from landing.jobs.exceptions import JobError
from landing.jobs.registry import register_job
from landing.jobs.services import Progress


@register_job("alerts.send_test")
def send_test_alert(progress: Progress) -> dict[str, str]:
    lines, has_failed = [], False
    for subscription in Subscription.objects.select_related("destination"):
        destination = subscription.destination
        try:
            outcome = destination.transport.send_text("Test alert", f"Alerts from {settings.SITE_URL} arrive here.")
        except DeliveryError as error:
            outcome, has_failed = str(error), True
        lines.append(f"{destination.name}: {outcome}")
    if has_failed:
        raise JobError("\n".join(lines))
    return {"summary": "\n".join(lines), "url": "/admin/delivery/alerts/", "link": "Back to the alerts"}
