"""Uploads a file, previews it with its mapping form, and starts its import job."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from landing.core.views import render_admin_page
from landing.jobs.models import Job
from landing.jobs.services import start_job
from landing.sales import jobs, parsers, saved_mappings
from landing.sales.forms.mapping import FIELD_LABELS, MAPPING_FORMS, MappingForm
from landing.sales.import_report import sanitize_filename
from landing.sales.models import Upload


class UploadForm(forms.Form):
    file = forms.FileField(label="CSV or Excel file", widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx"}))

    def clean_file(self) -> Any:
        if self.cleaned_data["file"].size > parsers.MAX_BYTES:
            raise forms.ValidationError(parsers.TOO_LARGE_MESSAGE)
        return self.cleaned_data["file"]


def upload_file(request: HttpRequest, kind: Upload.Kind) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if not form.is_valid():
        return render_admin_page(request, "sales/upload.html", {"title": f"Import {kind}", "kind": kind, "form": form})
    file = form.cleaned_data["file"]
    upload = Upload(kind=kind, name=sanitize_filename(file.name), owner_id=request.user.pk)
    upload.file.save("", file)
    return redirect(reverse("sales-mapping", args=[upload.pk], query=request.GET))


def map_columns(request: HttpRequest, pk: int) -> HttpResponse:
    """The sheet, encoding and header line are query parameters, because the form's choices depend on them."""
    upload = Upload.objects.filter(pk=pk, owner=request.user.pk).first()
    if upload is None:
        messages.info(request, jobs.UPLOAD_EXPIRED_MESSAGE)
        return redirect("sales-imports")
    if "discard" in request.POST:
        upload.delete_with_file()
        return redirect(f"sales-upload-{upload.kind}")

    header_line = request.GET.get("header_line", "")[:9]
    options = parsers.ParseOptions(
        sheet=request.GET.get("sheet"),
        encoding=request.GET.get("encoding", "").strip(),
        header_line=int(header_line) if header_line.isdecimal() else None,
    )
    context: dict[str, Any] = {"title": f"Import {upload.name}", "upload": upload, "options": options}
    try:
        preview = _build_preview(upload, options)
    except parsers.ParseError as error:
        return render_admin_page(request, "sales/mapping.html", context | {"error_message": error.message})

    form_class = MAPPING_FORMS[upload.kind]
    if request.method == "POST":
        form = form_class(preview, options, request.POST)
        if form.is_valid():
            return redirect(_start_import(request, upload, preview.header, form))
    elif upload.header_digest == saved_mappings.compute_header_digest(upload.kind, preview.header):
        form = form_class(preview, options, upload.form_data)
        if upload.error_option in form.fields:
            form.add_error(upload.error_option, "Please set this.")
        context["error_message"] = upload.error_message
    else:
        context["saved_mapping"] = initial = saved_mappings.find_mapping(upload.kind, preview.header, preview.mapping)
        form = form_class(preview, options, initial=initial | {"campaign": request.GET.get("campaign")})
    missing_labels = [FIELD_LABELS[name] for name in preview.missing_fields if not form[f"column_{name}"].value()]
    context |= {"preview": preview, "form": form, "missing_labels": missing_labels}
    return render_admin_page(request, "sales/mapping.html", context)


def _build_preview(upload: Upload, options: parsers.ParseOptions) -> parsers.Preview:
    try:
        with upload.file.open("rb") as file:
            data = parsers.read_preview_bytes(file)
    except FileNotFoundError:
        raise parsers.ParseError(jobs.UPLOAD_EXPIRED_MESSAGE) from None
    return parsers.build_preview(data, options, upload.kind)


def _start_import(request: HttpRequest, upload: Upload, header: list[str], form: MappingForm) -> Job:
    Upload.objects.filter(pk=upload.pk).update(
        header_digest=saved_mappings.compute_header_digest(upload.kind, header),
        column_hashes=saved_mappings.hash_columns(upload.kind, header),
        form_data=form.get_raw_data(),
        error_message="",
        error_option="",
    )
    dry_run = "check" in request.POST
    arguments = form.get_job_arguments()
    arguments.update(upload_id=upload.pk, dry_run=dry_run, back=request.get_full_path())
    if duplicate := Job.objects.filter(state__in=Job.UNFINISHED, arguments=arguments).first():  # a double click
        return duplicate
    return start_job(jobs.import_upload, f"{'Check' if dry_run else 'Import'} {upload.name}", request.user, **arguments)
