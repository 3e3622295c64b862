"""A user's own two-factor sign-in."""

from base64 import b32encode
from typing import Any

import django_otp
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django_otp.plugins.otp_totp.models import TOTPDevice, default_key
lazy import segno

from landing.access import two_factor
from landing.access.activity import record_activity
from landing.access.forms import CodeForm, ConfirmPasswordForm
from landing.core.views import render_admin_page

WRONG_CODE = "That code is wrong or was used already. Wait for the next one, and try again."
_SETUP_KEY = "two_factor_key"  # in the session, until the first code confirms it


def verify_code(request: Any) -> HttpResponse:
    if two_factor.get_pending_step_url(request) != two_factor.VERIFY_URL:
        return redirect(_get_next_url(request))
    form = CodeForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        if device := two_factor.verify_code(request.user, form.cleaned_data["code"]):
            _mark_verified(request, device)
            return redirect(_get_next_url(request))
        form.add_error("code", WRONG_CODE)
    return render_admin_page(request, "access/verify_code.html", {"title": "Two-factor sign-in", "form": form})


def manage_two_factor(request: Any) -> HttpResponse:
    if not two_factor.is_enrolled(request.user):
        return _enroll_user(request)
    # A repeated submit of the setup form has neither button.
    is_submitted = request.method == "POST" and ("new_codes" in request.POST or "switch_off" in request.POST)
    form = ConfirmPasswordForm(request.user, request.POST if is_submitted else None)
    if form.is_valid():
        if "new_codes" in request.POST:
            return _show_new_codes(request, "Made new recovery codes")
        two_factor.reset_user(request.user)
        messages.success(request, "Two-factor sign-in is off.")
        return redirect("two-factor")
    context = {
        "title": "Two-factor sign-in",
        "form": form,
        "code_count": two_factor.count_recovery_codes(request.user),
        "is_required": two_factor.is_required(),
    }
    return render_admin_page(request, "access/two_factor.html", context)


def _enroll_user(request: Any) -> HttpResponse:
    key = request.session.setdefault(_SETUP_KEY, default_key())
    form = CodeForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        if device := two_factor.enroll_user(request.user, key, form.cleaned_data["code"]):
            del request.session[_SETUP_KEY]
            _mark_verified(request, device)
            return _show_new_codes(request, "Switched on two-factor sign-in")
        form.add_error("code", WRONG_CODE)
    draft = TOTPDevice(user_id=request.user.pk, key=key)
    context = {
        "title": "Set up two-factor sign-in",
        "form": form,
        "qr_code": segno.make(draft.config_url).svg_data_uri(scale=4, light="white"),
        "secret": b32encode(draft.bin_key).decode(),
        "is_required": two_factor.is_required(),
    }
    return render_admin_page(request, "access/two_factor_setup.html", context)


def _mark_verified(request: Any, device: TOTPDevice) -> None:
    request.session.cycle_key()
    django_otp.login(request, device)


def _show_new_codes(request: Any, summary: str) -> HttpResponse:
    codes = two_factor.replace_recovery_codes(request.user)
    record_activity(request.user, summary)
    context = {"title": "Your recovery codes", "codes": codes, "next_url": _get_next_url(request)}
    return render_admin_page(request, "access/recovery_codes.html", context)


def _get_next_url(request: Any) -> str:
    url: str = request.GET.get("next", "")
    return url if url.startswith("/admin/") and url_has_allowed_host_and_scheme(url, None) else "/admin/"
