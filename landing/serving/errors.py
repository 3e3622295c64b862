"""The pages that replace Django's bare error responses, in the language of the campaign that the URL belongs to."""

import re

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.encoding import escape_uri_path

from landing.campaigns.models import Campaign
from landing.pages.phrases import render_error_page
from landing.serving import page_assets
from landing.serving.cache import campaign_cache

# A link at the end of a sentence, or in brackets or quotes, takes that punctuation along.
_TRAILING_PUNCTUATION = re.compile(r"""[\s.,;:!)\]>"'”’*\u200b]{1,10}/?\Z""")


def show_bad_request(request: HttpRequest, exception: Exception | None = None) -> HttpResponse:
    return _render_error(request, "bad_request", 400)


def show_not_found(request: HttpRequest, exception: Exception | None = None) -> HttpResponse:
    path = _TRAILING_PUNCTUATION.sub("", request.path)
    if path != request.path and request.method in ("GET", "HEAD") and not path.startswith(("//", "/\\")):
        query = request.META.get("QUERY_STRING")
        return HttpResponseRedirect(escape_uri_path(path) + (f"?{query}" if query else ""))
    campaign = _find_campaign(request)
    return (campaign and page_assets.redirect_to_asset(request, campaign)) or _render_error(request, "not_found", 404)


def show_server_error(request: HttpRequest) -> HttpResponse:
    return _render_error(request, "server_error", 500)


def _render_error(request: HttpRequest, key: str, status: int) -> HttpResponse:
    return render_error_page(key, request, _find_campaign(request)).to_response(status)


def _find_campaign(request: HttpRequest) -> Campaign | None:
    slug = request.path_info.removeprefix("/embed").lstrip("/").partition("/")[0]
    return campaign_cache.get_host_owner(request.META) or campaign_cache.published_by_slug.get(slug)
