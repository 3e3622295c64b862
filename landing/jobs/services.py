"""Start a job, run it in the RQ worker, and requeue it if that worker dies.

A job is a function of a `Progress` and of JSON arguments. It may be run again after a crash, so it must be repeatable.
"""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.contrib.auth.models import AnonymousUser, User
from django.db import OperationalError, transaction
from redis import RedisError
lazy import django_rq

from landing.core import redis_store
from landing.jobs import registry
from landing.jobs.exceptions import JobError
from landing.jobs.models import Job

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 0.5
HEARTBEAT_TIMEOUT_SECONDS = 15  # A job without a heartbeat for this long is requeued.
MAX_ATTEMPTS = 3
ATTEMPTS_EXHAUSTED = "Every attempt was interrupted: the worker died, or the database or Redis failed."


class Progress:
    """Call it with the work done and the total. It goes to Redis, so it shows even from inside a transaction."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._share = 0.0

    def __call__(self, done: float, total: float) -> None:
        self._share = min(done / total, 1.0) if total else 0.0

    def publish_share(self) -> None:
        with suppress(RedisError):
            redis_store.get_client().set(
                redis_store.get_progress_key(self.job.pk), self._share, ex=HEARTBEAT_TIMEOUT_SECONDS
            )


def get_progress(job: Job) -> float | None:
    """From 0 to 1, or None if no worker is running the job."""
    report: Any = redis_store.get_client().get(redis_store.get_progress_key(job.pk))
    return None if report is None else float(report)


def start_job(
    function: registry.JobFunction,
    title: str,
    owner: User | AnonymousUser | None = None,
    leads_to: tuple[str, str] | None = None,
    **arguments: Any,
) -> Job:
    """`leads_to` is the text and URL of a link that the job's page shows from the start."""
    job = Job.objects.create(
        title=title,
        kind=registry.get_job_kind(function),
        arguments=arguments,
        owner_id=owner.pk if owner else None,
        result=_build_link(leads_to),
    )
    transaction.on_commit(lambda: _enqueue_job(job), robust=True)  # If Redis is down, `requeue_stalled_jobs` does it.
    return job


def _build_link(leads_to: tuple[str, str] | None) -> dict[str, str]:
    return {"link": leads_to[0], "url": leads_to[1]} if leads_to else {}


def _enqueue_job(job: Job) -> None:
    """Put the job on RQ's queue, unless it is waiting there."""
    queue = django_rq.get_queue("jobs", connection=redis_store.get_client(text=False), commit_mode="auto")
    if (name := f"job-{job.pk}-{job.attempts}") not in queue.get_job_ids():
        queue.enqueue(run_job, job.pk, job.attempts, job_id=name, result_ttl=0, failure_ttl=3600)


def run_job(job_id: int, attempts: int) -> None:
    job = Job.objects.filter(pk=job_id, state=Job.State.QUEUED, attempts=attempts).first()
    if job is None:
        return
    current_attempt = Job.objects.filter(pk=job_id, attempts=attempts + 1)
    with _report_progress(Progress(job)) as progress:
        # A job that was enqueued twice may reach two workers. Only one wins this update.
        if not Job.objects.filter(pk=job_id, attempts=attempts).update(state=Job.State.RUNNING, attempts=attempts + 1):
            return
        try:
            result = registry.get_job_function(job.kind)(progress, **job.arguments)
        except JobError as error:
            current_attempt.update(
                state=Job.State.FAILED, result={"summary": str(error), **_build_link(error.leads_to)}
            )
        except OperationalError, RedisError:
            logger.exception("Job %s was interrupted, and will be requeued", job_id)
        except Exception as error:
            logger.exception("Job %s failed", job_id)
            summary = f"The job stopped on an unexpected {type(error).__name__}. The server's log has the details."
            current_attempt.update(state=Job.State.FAILED, result={"summary": summary})
        else:
            current_attempt.update(state=Job.State.DONE, result={**job.result, **result}, file=job.file.name or "")


@contextmanager
def _report_progress(progress: Progress) -> Iterator[Progress]:
    finished = threading.Event()

    def send_heartbeats() -> None:
        while not finished.wait(HEARTBEAT_SECONDS):
            progress.publish_share()

    progress.publish_share()
    threading.Thread(target=send_heartbeats, daemon=True).start()
    try:
        yield progress
    finally:
        finished.set()


def requeue_stalled_jobs() -> None:
    """Queue again the jobs whose worker died, and those that Redis never got or has lost."""
    for job in Job.objects.filter(state=Job.State.RUNNING):
        if get_progress(job) is None:
            stalled = Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, attempts=job.attempts)
            if job.attempts < MAX_ATTEMPTS:
                stalled.update(state=Job.State.QUEUED)
            else:
                stalled.update(state=Job.State.FAILED, result={"summary": ATTEMPTS_EXHAUSTED})
    for job in Job.objects.filter(state=Job.State.QUEUED).order_by("pk"):
        _enqueue_job(job)
