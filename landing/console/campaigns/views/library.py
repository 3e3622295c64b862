"""The image library, and the uploads that the editor and the brand screen send as soon as a file is chosen."""

from django.core.exceptions import ValidationError
from django.core.paginator import Page, Paginator
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.views.decorators.http import require_POST

from landing.campaigns import image_names, uploads
from landing.campaigns.models import Upload
from landing.core.views import render_admin_page
from landing.pages import fonts, images

PAGE_SIZE = 60


def show_library(request: HttpRequest) -> HttpResponse:
    page = _get_page(request)
    context = {"title": "Brand", "page": page, "images": list(map(_describe_image, page))}
    return render_admin_page(request, "campaigns/library.html", context)


def list_images(request: HttpRequest) -> JsonResponse:
    page, search = _get_page(request), request.GET.get("q", "").strip().lower()
    illustrations = [
        {"name": name, "label": key.capitalize()} for name, key in images.ILLUSTRATION_NAMES.items() if search in key
    ]
    return JsonResponse(
        {"images": list(map(_describe_image, page)), "hasNext": page.has_next(), "illustrations": illustrations}
    )


@require_POST
def upload_file(request: HttpRequest, purpose: str) -> JsonResponse:
    kind = uploads.UPLOAD_KINDS.get(purpose)
    if kind is None or not kind.is_in_library or "file" not in request.FILES:
        raise Http404
    try:
        upload = uploads.store_upload(purpose, request.FILES.getlist("file")[0])
    except ValidationError as error:
        return JsonResponse({"error": error.messages[0]}, status=429 if error.code == "busy" else 400)
    if purpose == "font":
        name = next(name for name in fonts.list_uploaded_fonts() if upload.name in name)
        return JsonResponse({"name": name, "label": upload.label})
    return JsonResponse(_describe_image(upload))


@require_POST
def remove_image(request: HttpRequest, pk: int) -> HttpResponse:
    """Pages that show the image keep it. Resetting `created_at` keeps it for editors that are open, too."""
    upload = get_object_or_404(Upload, pk=pk, purpose="image")
    Upload.objects.filter(pk=upload.pk).update(is_in_library=False, created_at=timezone.now())
    return redirect("brand-library")


def _get_page(request: HttpRequest) -> Page[Upload]:
    matches = Upload.objects.filter(
        purpose="image", is_in_library=True, label__icontains=request.GET.get("q", "").strip()
    )
    return Paginator(matches.order_by("-pk"), PAGE_SIZE).get_page(request.GET.get("page"))


def _describe_image(upload: Upload) -> dict[str, object]:
    thumbnail = image_names.list_renditions(upload.name).get(320, upload.name)
    return {"id": upload.pk, "name": upload.name, "label": upload.label, "thumbnail": f"/{thumbnail}"}
