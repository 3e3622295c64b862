import secrets

from django.conf import settings
from django.db import models
from django.urls import reverse


def private_path(instance: object, filename: str) -> str:
    return f"jobs/{secrets.token_hex(12)}/{filename}"


class Job(models.Model):
    """An operator's long job. This row is the record; RQ only carries its id to a worker."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    UNFINISHED = (State.QUEUED, State.RUNNING)

    title = models.CharField(max_length=300)
    kind = models.CharField(max_length=200)  # a name in landing.jobs.registry
    arguments = models.JSONField(default=dict)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    # "summary" is shown to the owner, and "url" with "link" leads on. A failure leaves its reason as the summary.
    result = models.JSONField(default=dict)
    file = models.FileField(upload_to=private_path, max_length=255, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.pk])
