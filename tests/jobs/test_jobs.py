import django_rq
import pytest
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.db import OperationalError
from django.test import Client
from rq import SimpleWorker

from landing.jobs.exceptions import JobError
from landing.jobs.models import Job
from landing.jobs.registry import register_job
from landing.jobs.services import MAX_ATTEMPTS, requeue_stalled_jobs, start_job

pytestmark = pytest.mark.django_db(transaction=True)


@register_job("tests.write")
def write_text(progress, text):
    if not text:
        raise JobError("Nothing to write.")
    progress.job.file.save("out.txt", ContentFile(text), save=False)
    return {"summary": "Written."}


@pytest.fixture
def run_worker(redis):
    queue = django_rq.get_queue("jobs")
    worker = type(
        "Quiet", (SimpleWorker,), {"subscribe": lambda self: None, "_install_signal_handlers": lambda self: None}
    )
    return lambda: worker([queue], connection=queue.connection).work(burst=True)


def test_a_job_runs_and_only_its_owner_gets_the_file(run_worker, admin_user, admin_client):
    job = start_job(write_text, "Write", admin_user, text="hello")
    assert "Starting soon" in admin_client.get(job.get_absolute_url()).text
    run_worker()
    assert "Written." in admin_client.get(job.get_absolute_url()).text
    assert admin_client.get(f"{job.get_absolute_url()}file/").getvalue() == b"hello"

    other = Client()
    other.force_login(User.objects.create_superuser("other"))
    assert other.get(f"{job.get_absolute_url()}file/").status_code == 404


def test_a_failure_keeps_its_reason(run_worker):
    start_job(write_text, "Write", text="")
    run_worker()
    assert Job.objects.values_list("state", "result").get() == ("failed", {"summary": "Nothing to write."})


@pytest.mark.parametrize("state", ["queued", "running"])
def test_a_job_that_redis_or_a_worker_lost_is_run_once(run_worker, redis, state):
    start_job(write_text, "Write", text="hello")
    Job.objects.update(state=state)
    redis.flushall()
    requeue_stalled_jobs()
    requeue_stalled_jobs()
    assert django_rq.get_queue("jobs").count == 1
    run_worker()
    assert Job.objects.values_list("state", "attempts").get() == ("done", 1)


@pytest.mark.parametrize(("outages", "end"), [(1, ("done", 2)), (9, ("failed", MAX_ATTEMPTS))])
def test_a_job_that_the_database_failed_is_run_again(run_worker, redis, outages, end):
    @register_job("tests.flaky")
    def fail_during_outage(progress):
        if progress.job.attempts < outages:
            raise OperationalError("database is locked")
        return {}

    start_job(fail_during_outage, "Write")
    for _ in range(MAX_ATTEMPTS):
        run_worker()
        redis.flushall()  # Its heartbeat expires.
        requeue_stalled_jobs()
    assert Job.objects.values_list("state", "attempts").get() == end
