"""The files that a page loads. Their URLs change with their content, so they are cached as immutable."""

import re

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from landing.pages import fonts, images

DEFAULT_ACCENT = "4f46e5"
HEADERS = {
    "Cache-Control": "public, max-age=31536000, immutable",
    # An SVG that is opened as a document can run no script and load nothing.
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox",
}


@require_safe
def serve_image(request: HttpRequest, name: str) -> FileResponse:
    return _serve_stored_file(f"images/{name}")


@require_safe
def serve_font(request: HttpRequest, name: str) -> FileResponse:
    path = fonts.BUNDLED_DIRECTORY / name
    response = (
        FileResponse(path.open("rb"), headers=HEADERS) if path.exists() else _serve_stored_file(f"assets/fonts/{name}")
    )
    response["Content-Type"] = "font/woff2"
    return response


@require_safe
def serve_illustration(request: HttpRequest, key: str) -> HttpResponse:
    accent = request.GET.get("accent", DEFAULT_ACCENT)
    if key not in images.ILLUSTRATIONS or not re.fullmatch(r"[0-9a-fA-F]{6}", accent):
        raise Http404
    return HttpResponse(images.render_illustration(key, f"#{accent}"), "image/svg+xml", headers=HEADERS)


def _serve_stored_file(name: str) -> FileResponse:
    if not default_storage.exists(name):
        raise Http404
    return FileResponse(default_storage.open(name), headers=HEADERS)
