"""The assets of uploaded pages."""

import mimetypes

from django.core.files.storage import default_storage
from django.http import Http404, HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.utils.encoding import escape_uri_path
from django.views.decorators.clickjacking import xframe_options_sameorigin
from django.views.decorators.http import require_safe

from landing.campaigns.models import Campaign
from landing.core.file_responses import build_range_response
from landing.pages.uploaded.archive import normalize_path
from landing.pages.uploaded.references import find_asset
from landing.pages.uploaded.services import COMPRESSED_SUFFIXES
from landing.serving import cookies
from landing.serving.cache import campaign_cache

_HEADERS = {
    "Cache-Control": "public, max-age=31536000, immutable",
    # An asset that is opened as a document or a worker has no origin, runs no script and fetches nothing.
    "Content-Security-Policy": "default-src 'none'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "font-src 'self'; media-src 'self'; form-action 'none'; sandbox allow-popups allow-downloads",
    "Access-Control-Allow-Origin": "*",  # for fonts and modules in a sandboxed preview
    "Vary": "Accept-Encoding",
    "X-Robots-Tag": "noindex",
}


@require_safe
@xframe_options_sameorigin
def serve_asset(request: HttpRequest, key: str, path: str) -> HttpResponseBase:
    path = normalize_path(path)
    name, headers = f"assets/pages/{key}/{path}", _HEADERS
    content_type, encoding = mimetypes.guess_file_type(path)
    if path.startswith((".", "/")) or not path.isprintable() or encoding or "." not in path:
        raise Http404
    if path.endswith(COMPRESSED_SUFFIXES) and "gzip" in request.headers.get("Accept-Encoding", ""):
        name, headers = f"{name}.gz", headers | {"Content-Encoding": "gzip"}
    try:
        if default_storage.exists(name):
            return build_range_response(
                request,
                name,
                f'W/"{key}"' if "Content-Encoding" in headers else f'"{key}"',
                headers,
                content_type=content_type,
            )
    except IsADirectoryError:
        pass
    raise Http404


def redirect_to_asset(request: HttpRequest, campaign: Campaign) -> HttpResponseRedirect | None:
    """Find a file that a page's script requests by a relative URL, which no rewriting could have seen."""
    cached_campaign = campaign_cache.by_path.get(f"/{campaign.slug}/")
    if cached_campaign is None:
        return None
    token = cookies.read_token(request.META, campaign)
    assigned = cached_campaign.get_sticky_page(token.action) if token else None
    reference = request.path_info.removeprefix("/embed").removeprefix(f"/{campaign.slug}")
    for cached_page in [assigned] if assigned else cached_campaign.pages.values():
        page = cached_page.revision.uploaded_page
        if page and (path := find_asset(reference, page.entry, page.entry, page.paths)):
            return HttpResponseRedirect(escape_uri_path(f"/{page.asset_prefix}{path}"))
    return None
