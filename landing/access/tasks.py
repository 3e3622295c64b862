from datetime import timedelta

from auditlog.models import LogEntry
from axes.models import AccessAttempt
from django.conf import settings
from django.core.management import call_command
from django.utils import timezone

from landing.core.celery import periodic_task

ACTIVITY_RETENTION = timedelta(days=730)


@periodic_task(seconds=3600)
def delete_expired_sessions() -> None:
    """Delete expired sessions, and expired sign-in failures, which hold whatever was typed as a username."""
    call_command("clearsessions", skip_checks=True)
    AccessAttempt.objects.filter(attempt_time__lt=timezone.now() - settings.AXES_COOLOFF_TIME).delete()


@periodic_task(seconds=3600)
def delete_expired_activity() -> None:
    LogEntry.objects.filter(timestamp__lt=timezone.now() - ACTIVITY_RETENTION).delete()
