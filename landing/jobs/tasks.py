from datetime import timedelta

from django.utils import timezone

from landing.core.celery import periodic_task
from landing.jobs.models import Job
from landing.jobs.services import requeue_stalled_jobs

RETENTION = timedelta(days=1)  # A job's file may hold personal data, so it does not stay.


@periodic_task(seconds=5)
def requeue_stalled() -> None:
    requeue_stalled_jobs()


@periodic_task(seconds=600)
def delete_expired_jobs() -> None:
    for job in Job.objects.filter(created_at__lt=timezone.now() - RETENTION).exclude(state__in=Job.UNFINISHED):
        job.file.delete(save=False)
        job.delete()
