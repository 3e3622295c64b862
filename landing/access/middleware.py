"""Security headers for every response, and limits on the requests that are not for a landing page or the API."""

import re
from contextlib import suppress
from urllib.parse import unquote

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.core.exceptions import BadRequest
from django.db import DatabaseError
from django.http import Http404, HttpRequest, HttpResponseBase

from landing.access.pending_forms import get_previous_user_id
from landing.core.documents import render_message
from landing.core.views import View

MAX_ANONYMOUS_BODY_BYTES = 2**20
MAX_STAFF_BODY_BYTES = 520 * 2**20  # The largest upload, a sales file, fits. Each form has its own, lower limit.
BODY_TOO_LARGE = (
    "The upload is too large, or you are no longer signed in. Nothing was saved. Please go back and try again."
)


def add_security_headers(get_response: View) -> View:
    defaults = list(settings.SECURITY_HEADERS.items())

    def handle_request(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        for name, value in defaults:
            if name not in response.headers:
                response.headers[name] = value
        return response

    return handle_request


def protect_requests(get_response: View) -> View:
    def handle_request(request: HttpRequest) -> HttpResponseBase:
        if request.path_info.startswith("/admin/"):
            request.get_host()  # Refuses a host that is not ours, such as a campaign's.
            _validate_url(request)
        if _is_too_large(request):
            return render_message("That was too much", BODY_TOO_LARGE).to_response(413)
        return get_response(request)

    return handle_request


def get_body_limit(request: HttpRequest) -> int:
    """Return the most bytes that the server buffers for `request`. It needs no middleware to have run."""
    if request.path_info.startswith("/admin/"):
        session = SessionStore(request.COOKIES.get(settings.SESSION_COOKIE_NAME))
        with suppress(DatabaseError):
            if get_previous_user_id(request) or SESSION_KEY in session:
                return MAX_STAFF_BODY_BYTES
    return MAX_ANONYMOUS_BODY_BYTES


def _validate_url(request: HttpRequest) -> None:
    """Refuse values that Django would pass to the database, which would fail on them."""
    if "\0" in unquote(request.get_full_path()):
        raise BadRequest("The URL contains a NUL character.")
    if re.search(r"/\d{19,}(/|$)", request.path_info):
        raise Http404


def _is_too_large(request: HttpRequest) -> bool:
    try:
        length = int(request.META.get("CONTENT_LENGTH", ""))
    except ValueError:  # Django then reads no body.
        return False
    return length > MAX_ANONYMOUS_BODY_BYTES and length > get_body_limit(request)
