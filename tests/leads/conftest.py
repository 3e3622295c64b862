import pytest

from harness.campaigns import make_campaign
from landing.jobs.models import Job
from landing.jobs.services import run_job
from tests.support.staff import signed_in

FIELDS = [
    {"name": "email", "label": "Work email", "kind": "email", "required": True},
    {"name": "name", "label": "Your name", "kind": "text", "required": False},
    {"name": "company", "label": "Where you work", "kind": "text", "required": False},
    {"name": "phone", "label": "Phone", "kind": "phone", "required": False},
    {"name": "news", "label": "Send me news", "kind": "checkbox", "required": False},
]


@pytest.fixture
def campaign(db, redis):
    return make_campaign(fields=FIELDS, consent_text="You may write to me.")


@pytest.fixture
def editor(db):
    return signed_in("Editor")


@pytest.fixture
def finish():
    """Run the job that a response leads to, as the RQ worker would."""

    def run(response):
        job = Job.objects.latest("pk")
        assert response.url == job.get_absolute_url()
        run_job(job.pk, 0)
        job.refresh_from_db()
        assert job.state == Job.State.DONE, job.result
        return job

    return run
