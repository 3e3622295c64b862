"""Lists and undoes imports."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_safe

from landing.core.views import render_admin_page
from landing.jobs.services import start_job
from landing.sales import jobs, rollback
from landing.sales.models import Import, Upload


@require_safe
def list_imports(request: HttpRequest) -> HttpResponse:
    page = Paginator(Import.objects.select_related("owner").order_by("-pk"), 25).get_page(request.GET.get("p"))
    uploads = Upload.objects.filter(owner=request.user.pk).order_by("-pk")
    context = {"title": "Imports", "tab": "imports", "shown": page, "uploads": uploads}
    return render_admin_page(request, "sales/imports.html", context)


def undo_import(request: HttpRequest, pk: int) -> HttpResponse:
    imported = get_object_or_404(Import, pk=pk)
    try:
        rollback.validate_undo(imported)
    except rollback.UndoError as error:
        messages.error(request, str(error))
        return redirect("sales-imports")
    title = f"Undo import {pk}"
    if request.method != "POST":
        return render_admin_page(request, "sales/undo.html", {"title": title, "imported": imported})
    leads_to = ("See the imports", reverse("sales-imports"))
    return redirect(start_job(jobs.undo_import, title, request.user, leads_to, import_id=pk))
