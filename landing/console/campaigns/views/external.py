"""The screens of variants whose page was made elsewhere."""

from typing import cast

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from landing.campaigns.models import Campaign, Revision
from landing.console.campaigns.forms.external import PageUploadForm, UploadedPageForm, UrlVariantForm
from landing.console.campaigns.views.common import get_form_arguments, render_campaign_page
from landing.pages.embed_snippet import build_tracking_snippet
from landing.pages.external import build_external_revision
from landing.pages.uploaded.services import describe_findings


def create_url_variant(request: HttpRequest, pk: int) -> HttpResponse:
    return _edit_url(request, build_external_revision(get_object_or_404(Campaign, pk=pk)))


def upload_page(request: HttpRequest, pk: int, variant_pk: int | None = None) -> HttpResponse:
    """Make a new variant from an upload, or with `variant_pk` the next revision of one."""
    start = build_external_revision(get_object_or_404(Campaign, pk=pk))
    if variant_pk is not None:
        start = get_object_or_404(Revision, current_of=variant_pk, variant__campaign=pk, uploaded_page__isnull=False)
    form = PageUploadForm(start, cast(User, request.user), *get_form_arguments(request))
    if variant := form.save_if_valid():
        messages.success(request, f"{variant.name} is uploaded. Please check what was found.")
        return redirect(variant)
    return render_campaign_page(request, "campaigns/external/upload.html", form.variant.campaign, form=form)


def edit_external_variant(request: HttpRequest, revision: Revision) -> HttpResponse:
    if revision.url:
        return _edit_url(request, revision)
    form = UploadedPageForm(revision, cast(User, request.user), *get_form_arguments(request))
    if variant := form.save_if_valid():
        messages.success(request, f"{variant.name} is saved.")
        return redirect(variant.campaign)
    return render_campaign_page(
        request,
        "campaigns/external/page.html",
        revision.variant.campaign,
        form=form,
        revision=revision,
        findings=list(describe_findings(revision)),
        revisions=revision.variant.revisions.reverse().select_related("uploaded_page").defer("uploaded_page__html"),
    )


def download_original(request: HttpRequest, pk: int, revision_pk: int) -> FileResponse:
    page = get_object_or_404(Revision, pk=revision_pk, variant__campaign=pk).uploaded_page
    if page is None:
        raise Http404
    file = default_storage.open(page.original_name)
    return FileResponse(file, as_attachment=True, filename=page.filename, content_type="application/octet-stream")


def _edit_url(request: HttpRequest, start: Revision) -> HttpResponse:
    form = UrlVariantForm(start, cast(User, request.user), *get_form_arguments(request))
    if variant := form.save_if_valid():
        messages.success(request, f"{variant.name} is saved.")
        return redirect(variant)
    campaign = start.variant.campaign
    urls = filter(None, [start.url, start.external.get("thanks_url")])
    return render_campaign_page(
        request,
        "campaigns/external/url.html",
        campaign,
        form=form,
        snippet=build_tracking_snippet(campaign),
        checks=[(url, start.get_tag_seen_at(url)) for url in urls],
    )
