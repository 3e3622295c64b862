"""API keys: made, shown once, and revoked. A key is never edited: make another."""

import secrets
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST
from unfold.admin import ModelAdmin
from unfold.decorators import display
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget, UnfoldAdminTextInputWidget

from landing.access.activity import record_activity
from landing.api.models import Key, Scope, derive_secret, hash_secret, validate_key_campaigns
from landing.campaigns.models import Campaign
from landing.core.views import render_admin_page, require_staff


class KeyForm(forms.Form):
    name = forms.CharField(
        max_length=100, widget=UnfoldAdminTextInputWidget, help_text="Who uses it, such as “Website” or “CRM”."
    )
    scopes = forms.MultipleChoiceField(
        label="It may", choices=Scope.choices, widget=UnfoldAdminCheckboxSelectMultipleWidget
    )
    campaigns = forms.MultipleChoiceField(
        choices=lambda: Campaign.objects.exclude(status=Campaign.Status.ARCHIVED).values_list("pk", "name"),
        label="Only for these campaigns",
        required=False,
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
        help_text="With none ticked it works for all campaigns, also future ones.",
    )

    def clean_campaigns(self) -> list[Campaign]:
        campaigns = [Campaign(pk=int(pk)) for pk in self.cleaned_data["campaigns"]]
        validate_key_campaigns(self.cleaned_data.get("scopes", []), campaigns)
        return campaigns


@admin.register(Key)
class KeyAdmin(ModelAdmin):
    list_display = ("name", "prefix", "may", "for_campaigns", "last_used_on", "status")
    actions = None
    empty_value_display = "never"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Key]:
        return Key.objects.prefetch_related("campaigns")

    @display(description="scopes")
    def may(self, key: Key) -> str:
        return ", ".join(key.scopes)

    @display(description="campaigns")
    def for_campaigns(self, key: Key) -> str:
        return key.reach

    @display(label={"Active": "success", "Revoked": "danger"})
    def status(self, key: Key) -> str:
        return "Revoked" if key.revoked_at else "Active"

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        return super().changelist_view(request, {"title": "API keys"})

    def create_key(self, request: HttpRequest) -> HttpResponse:
        form = KeyForm(request.POST if request.method == "POST" else None)
        if not form.is_valid():
            return render_admin_page(request, "api/new_key.html", {"title": "New API key", "form": form})
        # The CSRF token is random in each rendering of the form, so only a reload or a double click repeats it.
        has_token = "csrfmiddlewaretoken" in request.POST
        secret = derive_secret(request.POST.urlencode() if has_token else secrets.token_hex(32))
        with transaction.atomic():
            User.objects.select_for_update().filter(username=request.user.get_username()).exists()  # serializes repeats
            key = Key.objects.filter(digest=hash_secret(secret)).first()
            if key is None:
                key = Key(name=form.cleaned_data["name"], scopes=form.cleaned_data["scopes"])
                key.issue_secret(form.cleaned_data["campaigns"], secret)
                record_activity(request.user, "Created an API key", key)
        # Not by a redirect: the secret would have to wait in a cookie or a session.
        return self.show_key(request, key.pk, "" if key.revoked_at else secret)

    def show_key(self, request: HttpRequest, pk: int, secret: str = "") -> HttpResponse:
        key = get_object_or_404(Key, pk=pk)
        scope_labels = [label for scope, label in Scope.choices if scope in key.scopes]
        return render_admin_page(
            request, "api/key.html", {"title": key.name, "key": key, "may": scope_labels, "secret": secret}
        )

    def revoke_key(self, request: HttpRequest, pk: int) -> HttpResponse:
        key = get_object_or_404(Key, pk=pk)
        Key.objects.filter(pk=pk).revoke()
        self.message_user(request, f"“{key}” is revoked.")
        return redirect("admin:api_key_changelist")

    def get_urls(self) -> list[URLPattern]:
        return [
            path("add/", require_staff(self.create_key, "api.add_key"), name="api_key_add"),
            path("<int:pk>/change/", require_staff(self.show_key, "api.view_key"), name="api_key_change"),
            path(
                "<int:pk>/revoke/",
                require_staff(require_POST(self.revoke_key), "api.change_key"),
                name="api_key_revoke",
            ),
            *(url for url in super().get_urls() if url.name == "api_key_changelist"),
        ]
