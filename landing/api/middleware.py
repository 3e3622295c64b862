"""Send requests under /api/ straight to the API, which uses neither sessions nor CSRF tokens."""

from django.http import HttpRequest, HttpResponseBase

from landing.core.views import View
lazy from landing.api.dispatch import dispatch_request


def route_api_requests(get_response: View) -> View:
    def handle_request(request: HttpRequest) -> HttpResponseBase:
        return dispatch_request(request) if request.path_info.startswith("/api/") else get_response(request)

    return handle_request
