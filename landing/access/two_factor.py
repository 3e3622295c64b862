"""Two-factor sign-in with django-otp: an authenticator app, and single-use recovery codes."""

from typing import Any

from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin
from django_otp.plugins.otp_static.models import StaticDevice, StaticToken
from django_otp.plugins.otp_totp.models import TOTPDevice

from landing.access.models import TeamSettings

VERIFY_URL, SETUP_URL = "/admin/account/verify/", "/admin/account/two-factor/"
RECOVERY_CODE_COUNT = 10

_EXEMPT_PREFIXES = ("/admin/login/", "/admin/logout/", "/admin/password_reset/")


class TwoFactorMiddleware(MiddlewareMixin):
    """It acts in `process_view`, after the CSRF check, so that `resume_forms` may keep a form that it turns away."""

    def process_view(self, request: HttpRequest, *args: Any) -> HttpResponse | None:
        if not request.path_info.startswith("/admin/") or request.path_info.startswith(_EXEMPT_PREFIXES):
            return None
        url = get_pending_step_url(request)
        return redirect_to_login(request.get_full_path(), url) if url and url != request.path_info else None


def get_pending_step_url(request: Any) -> str | None:
    """Return the URL of the step that the signed-in user must complete before using the admin, if any."""
    if not request.user.is_authenticated or request.user.is_verified():
        return None
    if is_enrolled(request.user):
        return VERIFY_URL
    return SETUP_URL if is_required() else None


def is_required() -> bool:
    return TeamSettings.objects.filter(require_two_factor=True).exists()


def is_enrolled(user: User) -> bool:
    return bool(TOTPDevice.objects.filter(user=user.pk, confirmed=True).exists())


@transaction.atomic
def enroll_user(user: User, key: str, code: str) -> TOTPDevice | None:
    """Store an authenticator with the hexadecimal `key`, if `code` shows that the user's app has it."""
    device: TOTPDevice = TOTPDevice.objects.create(user_id=user.pk, name="Authenticator app", key=key)
    if device.verify_token(code):
        return device
    transaction.set_rollback(True)
    return None


@transaction.atomic
def verify_code(user: User, code: str) -> TOTPDevice | None:
    """Return the user's authenticator if `code` is its current code or a recovery code. Either works once.

    After each failure, django-otp doubles the time for which it rejects every code of that kind.
    """
    authenticator: TOTPDevice | None = TOTPDevice.objects.select_for_update().filter(user=user.pk).first()
    is_app_code = len(code) == 6 and code.isdecimal()
    device = authenticator if is_app_code else StaticDevice.objects.filter(user=user.pk).first()
    return authenticator if device and device.verify_token(code) else None


@transaction.atomic
def replace_recovery_codes(user: User) -> list[str]:
    StaticDevice.objects.filter(user=user.pk).delete()
    device = StaticDevice.objects.create(user_id=user.pk, name="Recovery codes")
    return [device.token_set.create(token=StaticToken.random_token()).token for _ in range(RECOVERY_CODE_COUNT)]


def count_recovery_codes(user: User) -> int:
    return int(StaticToken.objects.filter(device__user=user.pk).count())


def reset_user(user: User) -> None:
    for model in (TOTPDevice, StaticDevice):
        model.objects.filter(user=user.pk).delete()
