"""A revision as staff or a reviewer see it: the real page and form, with nothing counted, stored or sent."""

from datetime import timedelta

from django.conf import settings
from django.core import signing
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path, reverse
from django.views.decorators.clickjacking import xframe_options_sameorigin
from django.views.decorators.csrf import csrf_exempt

from landing.campaigns import combinations
from landing.campaigns.models import Campaign, Revision, Variant
from landing.core.documents import render_message
from landing.core.views import require_staff
from landing.pages import rendering
from landing.pages.forms import LeadForm
from landing.serving import downloads

NOTICE = "Preview: nothing is counted, and a submit makes no lead."
SHARE_LINK_LIFETIME = timedelta(days=7)


@csrf_exempt  # A submit here changes nothing.
@xframe_options_sameorigin
def show_preview(request: HttpRequest, pk: int) -> HttpResponse:
    """With `?bare` there is no notice, for thumbnails. With `?thanks` it is the thank-you page."""
    revision = get_object_or_404(Revision.objects.select_related("variant__campaign"), pk=pk)
    download_url = reverse("preview-file", args=[revision.variant.campaign_id])
    return _render_preview(request, revision, "" if "bare" in request.GET else NOTICE, download_url)


def build_share_url(variant: Variant) -> str:
    return settings.SITE_URL + reverse("shared-preview", args=[_build_signer().sign(str(variant.pk))])


@csrf_exempt
def show_shared_preview(request: HttpRequest, token: str) -> HttpResponse:
    """Show a variant's current revision to whoever has the link. Its download button leads nowhere."""
    try:
        variant_id = _build_signer().unsign(token, max_age=SHARE_LINK_LIFETIME)
    except signing.SignatureExpired:
        return render_message("This preview link has expired", "Please ask for a new one.").to_response(410)
    except signing.BadSignature:
        raise Http404 from None
    revision = get_object_or_404(Revision.objects.select_related("variant__campaign"), current_of=variant_id)
    response = _render_preview(request, revision, NOTICE, "#")
    response["Referrer-Policy"] = "same-origin"
    return response


def _build_signer() -> signing.TimestampSigner:
    return signing.TimestampSigner(salt="shared-preview", sep="~")


def _render_preview(request: HttpRequest, revision: Revision, notice: str, download_url: str) -> HttpResponse:
    """`?combination=` picks one. The form carries it in place of a token, since its action drops the query."""
    combination = request.POST.get("ticket", request.GET.get("combination"))
    if combination is None or not combinations.is_combination(revision, combination):
        combination = combinations.encode_combination(revision, {})
    revision = combinations.apply_combination(revision, combination)
    form = LeadForm(revision, request.POST if request.method == "POST" else None)
    if form.is_valid() and not form.is_last_step:
        form = form.build_next_step()
    if form.is_valid() or "thanks" in request.GET:
        download_url = download_url if revision.variant.campaign.file else ""
        return rendering.render_thank_you_page(
            revision, download_url=download_url, tags="", notice=notice
        ).to_response()
    return rendering.render_landing_page(
        revision, combination, form, tags="", notice=notice, noindex=True, query=request.META.get("QUERY_STRING", "")
    ).to_response()


def download_preview_file(request: HttpRequest, pk: int) -> FileResponse | HttpResponse:
    return downloads.build_file_response(request, get_object_or_404(Campaign, pk=pk))


urlpatterns = [
    path("preview/<str:token>/", show_shared_preview, name="shared-preview"),
    path("admin/preview/<int:pk>/", require_staff(show_preview, "campaigns.view_campaign"), name="preview"),
    path(
        "admin/preview/file/<int:pk>/",
        require_staff(download_preview_file, "campaigns.view_campaign"),
        name="preview-file",
    ),
]
