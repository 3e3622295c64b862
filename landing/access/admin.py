from importlib import import_module
from typing import Any

from auditlog.models import LogEntry
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin as DjangoUserAdmin
from django.contrib.auth.models import Group, User
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html
from django_otp.plugins.otp_static.models import StaticDevice
from django_otp.plugins.otp_totp.models import TOTPDevice
from unfold.admin import ModelAdmin
from unfold.forms import AdminPasswordChangeForm

from landing.access import roles, two_factor
from landing.access.forms import NewUserForm, UserForm
from landing.access.views.team import mail_password_link
from landing.core.mail import is_mail_configured

# The roles are set in code, and `migrate` would undo a change to them. The libraries' own screens would show secrets.
for _library in ("auditlog", "django_otp.plugins.otp_static", "django_otp.plugins.otp_totp"):
    import_module(f"{_library}.admin")
admin.site.unregister([Group, LogEntry, StaticDevice, TOTPDevice, User])


@admin.register(User)
class UserAdmin(DjangoUserAdmin, ModelAdmin):  # type: ignore[type-arg]
    form, add_form, change_password_form = UserForm, NewUserForm, AdminPasswordChangeForm
    add_form_template = None
    list_display = ["username", "first_name", "last_name", "role_name", "is_active", "has_two_factor", "last_sign_in"]
    list_before_template = "access/two_factor_requirement.html"  # type: ignore[assignment]
    change_form_outer_after_template = "access/two_factor_reset.html"  # type: ignore[assignment]
    list_filter = ()
    actions = None

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).prefetch_related("groups")

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        if obj is None:
            return [
                (None, {"fields": ["email", "first_name", "last_name", "role"]}),
                ("Optional", {"fields": ["username", "password1", "password2"]}),
            ]
        # Nobody changes their own role or switches themselves off.
        access = ["role_name", "new_password"] if obj == request.user else ["role", "is_active", "new_password"]
        return [(None, {"fields": ["username", "first_name", "last_name", "email", *access]})]

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        return ["role_name", "new_password"]

    def get_form(self, request: HttpRequest, obj: User | None = None, change: bool = False, **options: Any) -> Any:
        form = super().get_form(request, obj, change=change, **options)
        return type(form.__name__, (form,), {"role": None}) if obj == request.user else form

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        if role := form.cleaned_data.get("role"):
            roles.assign_role(form.instance, role)

    def response_add(self, request: HttpRequest, obj: User, post_url_continue: str | None = None) -> Any:
        """To the invitation or the list. Django would go on to a second form, but the first asks for everything."""
        if obj.has_usable_password():
            return ModelAdmin.response_add(self, request, obj, post_url_continue)
        if is_mail_configured() and obj.email:
            # After the commit, so that a slow mail server does not hold the SQLite write lock.
            transaction.on_commit(lambda: mail_password_link(request, obj))
        return redirect("password-link", obj.pk)

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        return super().changelist_view(request, {"title": "Users", "is_required": two_factor.is_required()})

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        if not super().has_delete_permission(request, obj) or obj == request.user:
            return False
        return obj is None or request.method != "POST" or not roles.is_last_admin(obj)

    @admin.display(description="Role")
    def role_name(self, user: User) -> str:
        return roles.get_role(user) or "None"

    @admin.display(description="Password")
    def new_password(self, user: User) -> str:
        url = reverse("admin:auth_user_password_change", args=[user.pk])
        link = '<a class="text-primary-600 dark:text-primary-500" href="{}">{}</a>'
        link_text = "Get a reset link" if user.has_usable_password() else "Get the invitation link"
        link_url = reverse("password-link", args=[user.pk])
        return format_html(f"{link} · {link}", link_url, link_text, url, "Set a new password")

    @admin.display(description="Two-factor", boolean=True)
    def has_two_factor(self, user: User) -> bool:
        return two_factor.is_enrolled(user)

    @admin.display(description="Last sign-in", ordering="last_login")
    def last_sign_in(self, user: User) -> Any:
        return user.last_login or ("Never" if user.has_usable_password() else "Invited")
