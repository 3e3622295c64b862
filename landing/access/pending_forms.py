"""Keep an admin form that is submitted after the session has ended, and submit it after the next sign-in."""

import secrets
import time
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.contrib.sessions.models import Session
from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import redirect, render
from django.utils.datastructures import MultiValueDict

from landing.access.two_factor import SETUP_URL, VERIFY_URL, get_pending_step_url
from landing.core.views import View

USER_COOKIE = "leadgen_user"  # the signed id of the last user to sign in with this browser
USER_COOKIE_SECONDS = 365 * 86_400
RESUME_PARAMETER = "resume_form"
MAX_PENDING_FORMS = 3  # in one session
MAX_PENDING_SECONDS = 86_400
MAX_SESSIONS = 300  # Past this, only browsers with USER_COOKIE store a form, so that strangers cannot fill the disk.

_SIGN_IN_URLS = ("/admin/login/", VERIFY_URL, SETUP_URL)
_SESSION_KEY = "pending_forms"


def get_previous_user_id(request: HttpRequest) -> int | None:
    """Return the id of the user who last signed in with this browser, if they may still sign in."""
    user_id = request.get_signed_cookie(USER_COOKIE, None)
    return int(user_id) if user_id and User.objects.filter(pk=user_id, is_active=True).exists() else None


def resume_forms(get_response: View) -> View:
    def handle_request(request: HttpRequest) -> HttpResponseBase:
        if not request.path_info.startswith("/admin/"):
            return get_response(request)
        can_resume = RESUME_PARAMETER in request.GET and request.user.is_authenticated
        key = _pop_resume_key(request) if can_resume and not get_pending_step_url(request) else None
        if key and request.method == "GET":
            _restore_form(request, key)
        response = get_response(request)
        sign_in_url, _, query = response.get("Location", "").partition("?")
        if request.method == "POST" and query and sign_in_url in _SIGN_IN_URLS and request.path not in _SIGN_IN_URLS:
            # The CSRF check has passed, or the response would be a 403.
            return _store_form(request, sign_in_url) or response
        if request.user.is_authenticated:
            if key and response.status_code == 405:  # The form was submitted before, and its URL has no page.
                response = redirect("admin:index")
            _set_user_cookie(request, response)
        return response

    return handle_request


def show_csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """A sign-in in another tab changes the CSRF token. Offer to send a form from this site again with the new one."""
    is_same_origin = request.headers.get("Origin") in (settings.SITE_URL, f"{request.scheme}://{request.get_host()}")
    fields = [(name, value) for name, values in _get_fields(request) for value in values]
    context = {"can_resubmit": is_same_origin, "fields": fields, "has_files": bool(request.FILES)}
    return render(request, "403_csrf.html", context, status=403)


def _get_fields(request: HttpRequest) -> list[tuple[str, list[str]]]:
    """The posted fields that may be stored or shown again."""
    return [item for item in request.POST.lists() if item[0] != "csrfmiddlewaretoken" and "password" not in item[0]]


def _store_form(request: HttpRequest, sign_in_url: str) -> HttpResponse | None:
    """Return the redirect to the sign-in page, or None if the form is not kept."""
    if request.headers.get("Sec-Fetch-Dest", "document") != "document" or "csrfmiddlewaretoken" not in request.POST:
        return None  # It is for a preview frame or a script.
    user_id = get_previous_user_id(request)
    if user_id is None and Session.objects.count() >= MAX_SESSIONS:
        return None
    key, query = secrets.token_urlsafe(16), request.GET.copy()
    form = {
        "key": key,
        "path": request.path,
        "fields": _get_fields(request),
        "file_names": [file.name for _, files in request.FILES.lists() for file in files],
        "user_id": user_id,
        "stored_at": time.time(),
    }
    request.session[_SESSION_KEY] = [*request.session.get(_SESSION_KEY, []), form][-MAX_PENDING_FORMS:]
    query[RESUME_PARAMETER] = key
    messages.info(request, "You need to sign in again. What you just sent is kept, and then saved.")
    return redirect_to_login(f"{request.path}?{query.urlencode()}", sign_in_url)


def _pop_resume_key(request: Any) -> str:
    query = request.GET.copy()
    key: str = query.pop(RESUME_PARAMETER)[-1]
    request.META["QUERY_STRING"] = query.urlencode()
    request.GET = QueryDict(request.META["QUERY_STRING"])
    return key


def _restore_form(request: Any, key: str) -> None:
    """Turn `request` into the POST that was stored under `key`, once, and only for the user who sent it."""
    forms = request.session.get(_SESSION_KEY, [])
    form = next((form for form in forms if form["key"] == key and form["path"] == request.path), None)
    if form is None:
        return
    request.session[_SESSION_KEY] = [other for other in forms if other is not form]
    if form["user_id"] not in (None, request.user.pk) or time.time() > form["stored_at"] + MAX_PENDING_SECONDS:
        messages.warning(request, "The form from before this sign-in was not saved.")
        return
    request.POST = QueryDict(mutable=True)
    for name, values in form["fields"]:
        request.POST.setlist(name, values)
    request.method, request._files, request.csrf_processing_done = "POST", MultiValueDict(), True
    if form["file_names"]:
        messages.warning(request, f"Files are not kept across a sign-in. Upload again: {', '.join(form['file_names'])}")


def _set_user_cookie(request: HttpRequest, response: HttpResponseBase) -> None:
    if request.get_signed_cookie(USER_COOKIE, None) != str(request.user.pk):
        response.set_signed_cookie(
            USER_COOKIE,
            str(request.user.pk),
            max_age=USER_COOKIE_SECONDS,
            path="/admin/",
            secure=settings.HTTPS,
            httponly=True,
            samesite="Lax",
        )
