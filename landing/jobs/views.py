from contextlib import suppress
from pathlib import PurePath

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from redis import RedisError

from landing.core.views import render_admin_page
from landing.jobs.models import Job
from landing.jobs.services import get_progress


def show_progress(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk, owner=request.user)
    share = None
    with suppress(RedisError):
        share = get_progress(job)
    response = render_admin_page(
        request, "jobs/job.html", {"title": job.title, "job": job, "percent": int(100 * (share or 0))}
    )
    if job.state in Job.UNFINISHED:
        response["Refresh"] = "1"
    return response


def download_file(request: HttpRequest, pk: int) -> FileResponse:
    job = get_object_or_404(Job, pk=pk, owner=request.user)
    if not job.file.name:
        raise Http404
    return FileResponse(job.file.open("rb"), as_attachment=True, filename=PurePath(job.file.name).name)
