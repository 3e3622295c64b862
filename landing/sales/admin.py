from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.urls import URLPattern, path
from unfold.admin import ModelAdmin

from landing.core.views import require_staff
from landing.sales.models import Sale
from landing.sales.views import sales


@admin.register(Sale)
class SaleAdmin(ModelAdmin):
    """A sale is corrected by its source, never manually, so there is only the list. A lead's page links to it."""

    def get_urls(self) -> list[URLPattern]:
        return [path("", require_staff(sales.list_sales, "sales.view_sale"), name="sales_sale_changelist")]

    def has_add_permission(self, request: HttpRequest, *args: Any) -> bool:
        return False
