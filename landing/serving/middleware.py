"""Sends a request for a landing page straight to its view.

Sessions, CSRF, sign-in and URL patterns would cost several times what the page does, and it uses none of them.
"""

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase

from landing.core.views import View
from landing.pages.third_party_tags import OPENER_POLICY
from landing.serving import errors, views
from landing.serving.cache import campaign_cache


def route_landing_pages(get_response: View) -> View:
    def handle_request(request: HttpRequest) -> HttpResponseBase:
        path = request.path_info
        if owner := campaign_cache.get_host_owner(request.META):
            if path == "/":
                path = request.path_info = f"/{owner.slug}/"
            elif (slug := path.strip("/").lower()) != owner.slug and slug in campaign_cache.published_by_slug:
                return errors.show_not_found(request)
        cached_campaign = campaign_cache.by_path.get(path)
        response = views.serve_landing_page(request, cached_campaign) if cached_campaign else get_response(request)
        if (
            (cookie := request.META.get("HTTP_COOKIE"))
            and settings.SESSION_COOKIE_NAME in cookie
            and not settings.HTTPS
        ):
            _sandbox_tags(request, response)
        return response

    return handle_request


def _sandbox_tags(request: HttpRequest, response: HttpResponseBase) -> None:
    """Browsers ignore the opener policy over plain HTTP, except on loopback. There staff get an opaque origin."""
    is_loopback = request.META.get("HTTP_HOST", "").startswith(("127.0.0.1", "localhost", "[::1]"))
    if response.get("Cross-Origin-Opener-Policy") == OPENER_POLICY and not is_loopback:
        response["Content-Security-Policy"] += "; sandbox allow-scripts allow-forms allow-popups allow-downloads"
