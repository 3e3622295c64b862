"""Screens before a sign-in: the lockout, a forgotten password, and the link that sets one."""

from datetime import timedelta
from typing import Any

from django.contrib import admin
from django.contrib.auth.models import User
from django.contrib.auth.views import PasswordResetConfirmView
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.urls import reverse_lazy
from django.views.decorators.cache import never_cache

from landing.access.activity import record_activity
from landing.access.forms import ChoosePasswordForm, ForgottenPasswordForm
from landing.access.jobs import send_reset_link
from landing.core import clock
from landing.core.mail import is_mail_configured
from landing.core.views import render_admin_page
from landing.jobs.models import Job
from landing.jobs.registry import get_job_kind
from landing.jobs.services import start_job

MAX_RESET_MAILS = 3  # for one user, in RESET_WINDOW
RESET_WINDOW = timedelta(hours=1)


def show_lockout(request: HttpRequest, *details: Any) -> HttpResponse:
    response = render_admin_page(request, "access/locked_out.html", {})
    response.status_code = 429
    return response


@never_cache
def request_password_reset(request: HttpRequest) -> HttpResponse:
    form, has_mail = ForgottenPasswordForm(request.POST if request.method == "POST" else None), is_mail_configured()
    if is_sent := has_mail and form.is_valid():
        account = form.cleaned_data["account"]
        users = User.objects.filter(Q(username__iexact=account) | Q(email__iexact=account), is_active=True)
        recent = Job.objects.filter(
            kind=get_job_kind(send_reset_link), created_at__gt=clock.get_datetime() - RESET_WINDOW
        )
        for user in users.exclude(email=""):
            if recent.filter(arguments__user_id=user.pk).count() < MAX_RESET_MAILS:
                start_job(send_reset_link, "Send a password reset link", user_id=user.pk)
    context = {"title": "Forgotten password", "form": form, "has_mail": has_mail, "is_sent": is_sent}
    return render_admin_page(request, "access/forgotten_password.html", context)


class SetPasswordView(PasswordResetConfirmView):
    """It signs the user in. A second factor is still asked for, as after any sign-in."""

    template_name = "access/set_password.html"
    title = "Choose a password"
    form_class = ChoosePasswordForm
    success_url = reverse_lazy("admin:index")
    post_reset_login, post_reset_login_backend = True, "django.contrib.auth.backends.ModelBackend"

    def get_user(self, uidb64: str) -> Any:
        user = super().get_user(uidb64) if len(uidb64) < 20 else None
        return user if user and user.is_active else None

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return admin.site.each_context(self.request) | super().get_context_data(**kwargs) | {"account": self.user}

    def form_valid(self, form: Any) -> HttpResponse:
        summary = "Reset their password" if form.had_password else "Accepted their invitation"
        record_activity(form.user, summary)
        return super().form_valid(form)
