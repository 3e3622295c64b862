"""Screens for admins: a colleague's link, the two-factor requirement, and the activity log."""

from auditlog.models import LogEntry
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST, require_safe

from landing.access import password_links, sessions, two_factor
from landing.access.models import TeamSettings
from landing.core.mail import is_mail_configured
from landing.core.views import render_admin_page

PAGE_SIZE = 50


def show_password_link(request: HttpRequest, pk: int) -> HttpResponse:
    user = get_object_or_404(User, pk=pk)
    can_send = is_mail_configured() and bool(user.email)
    if request.method == "POST" and can_send:
        mail_password_link(request, user)
        return redirect("password-link", pk)
    context = {
        "title": f"{'Password link' if user.has_usable_password() else 'Invitation'} for {user}",
        "account": user,
        "url": password_links.build_password_url(user),
        "can_send": can_send,
        "valid_days": settings.PASSWORD_RESET_TIMEOUT // 86_400,
    }
    return render_admin_page(request, "access/password_link.html", context)


def mail_password_link(request: HttpRequest, user: User) -> None:
    try:
        password_links.send_password_link(user)
    except (OSError, ValueError) as error:
        messages.warning(request, f"The email was not sent, so pass the link on yourself. The mail server: {error}")
    else:
        messages.success(request, f"The link was sent to {user.email}.")


@require_POST
def reset_two_factor(request: HttpRequest, pk: int) -> HttpResponse:
    """For a colleague who has lost their phone, which may hold a session too."""
    user = get_object_or_404(User.objects.exclude(pk=request.user.pk or 0), pk=pk)
    two_factor.reset_user(user)
    sessions.delete_user_sessions(user)
    messages.success(request, "Two-factor sign-in was switched off for this user.")
    return redirect("admin:auth_user_changelist")


@require_POST
def set_two_factor_requirement(request: HttpRequest) -> HttpResponse:
    is_required = request.POST.get("required") == "1"
    TeamSettings.objects.update_or_create(pk=1, defaults={"require_two_factor": is_required})
    messages.success(request, f"Two-factor sign-in is now {'required of everyone' if is_required else 'optional'}.")
    return redirect("admin:auth_user_changelist")


@require_safe
def list_activity(request: HttpRequest) -> HttpResponse:
    entries, search = LogEntry.objects.order_by("-pk"), request.GET.get("q", "").strip()[:200]
    for word in search.split()[:10]:
        fields = ("changes_text", "object_repr", "additional_data__username", "additional_data__details")
        entries = entries.filter(Q(*[(f"{field}__icontains", word) for field in fields], _connector=Q.OR))
    page = Paginator(entries, PAGE_SIZE).get_page(request.GET.get("page"))
    return render_admin_page(request, "access/activity.html", {"title": "Activity", "page": page, "search": search})
