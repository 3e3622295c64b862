"""Helpers for admin views that belong to no ModelAdmin."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.contrib.auth.decorators import permission_required
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

View = Callable[[HttpRequest], HttpResponseBase]


def require_staff(view: Callable[..., Any], permission: str) -> Callable[..., Any]:
    """Redirect anonymous users to the login page, and answer 403 to staff who lack `permission`."""
    return admin.site.admin_view(permission_required(permission, raise_exception=True)(view))


def render_admin_page(request: HttpRequest, template: str, context: dict[str, Any]) -> HttpResponse:
    return render(request, template, admin.site.each_context(request) | context)


def validate_ids(texts: list[str]) -> None:
    """Raise BadRequest unless each text fits a 64-bit id. Django's `__in` lookup does not check for overflow."""
    if not all(text.isdecimal() and len(text) < 19 for text in texts):
        raise BadRequest("Not an id.")
