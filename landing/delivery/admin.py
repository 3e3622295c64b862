"""The delivery log."""

from typing import Any, cast

from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.admin.options import ActionLocation
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import format_html
from django.views.decorators.http import require_POST
from unfold.admin import ModelAdmin
from unfold.decorators import display

from landing.core import emails
from landing.core.mail import is_mail_configured
from landing.core.views import render_admin_page, require_staff, validate_ids
from landing.delivery import services
from landing.delivery.models import Delivery

NO_MAIL_MESSAGE = "No mail server is set, so only the thank-you page gives the file. Set one under Email."


class DeliveryPaginator(Paginator):  # type: ignore[type-arg]
    """Finds a page's ids first. Otherwise SQLite sorts every delivery of a campaign together with its whole lead."""

    def page(self, number: int | str) -> Any:
        page, deliveries = super().page(number), cast("QuerySet[Delivery]", self.object_list)
        ids = cast("QuerySet[Delivery]", page.object_list).values_list("pk", flat=True)
        page.object_list = deliveries.filter(pk__in=list(ids))
        return page


@admin.register(Delivery)
class DeliveryAdmin(ModelAdmin):
    list_display = ("display_title", "display_created", "display_lead", "display_campaign", "display_status", "outcome")
    list_filter = ("state", "kind", "destination", "lead__campaign")
    list_select_related = ("lead__campaign", "destination")
    search_fields = ("lead__normalized_email",)
    search_help_text = "A lead's email address"
    ordering = ("-pk",)
    paginator = DeliveryPaginator
    list_per_page = 50
    show_full_result_count = False
    actions = ("resend_selected",)

    @display(description="message", ordering="kind")
    def display_title(self, delivery: Delivery) -> str:
        return format_html('<span class="text-primary-600 dark:text-primary-500">{}</span>', delivery.title)

    @display(description="created", ordering="pk")
    def display_created(self, delivery: Delivery) -> str:
        return date_format(timezone.localtime(delivery.created_at), "j M Y, H:i T")

    @display(description="lead")
    def display_lead(self, delivery: Delivery) -> str:
        return format_html('<a href="/admin/leads/lead/{}/change/">{}</a>', delivery.lead_id, delivery.lead.email)

    @display(description="campaign")
    def display_campaign(self, delivery: Delivery) -> str:
        return delivery.lead.campaign.name

    @display(
        description="status",
        label={"Sent": "success", "Waiting": "info", "Retrying": "danger", "Failed": "danger", "Withheld": "warning"},
    )
    def display_status(self, delivery: Delivery) -> str:
        return delivery.status

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Delivery], search_term: str
    ) -> tuple[QuerySet[Delivery], bool]:
        if search_term:
            queryset = queryset.filter(lead__normalized_email=emails.normalize_email(search_term))
        return queryset, False

    @admin.action(description="Send again", permissions=["change"])
    def resend_selected(self, request: HttpRequest, deliveries: QuerySet[Delivery]) -> None:
        selected_count, queued_count = deliveries.count(), services.resend_deliveries(deliveries)
        if queued_count:
            messages.success(request, f"Queued again: {queued_count:,}.")
        if skipped_count := selected_count - queued_count:
            reason = "A message is not repeated while it is on its way, its lead is held or its destination is off."
            messages.warning(request, f"Skipped: {skipped_count:,}. {reason}")

    def show_delivery(self, request: HttpRequest, pk: int) -> HttpResponse:
        delivery = get_object_or_404(Delivery, pk=pk)
        title, attempts = f"{delivery.title} for {delivery.lead.email}", delivery.attempts.order_by("-pk")[:100]
        context = {"title": title, "delivery": delivery, "attempts": attempts}
        return render_admin_page(request, "delivery/delivery.html", context)

    def resend_delivery(self, request: HttpRequest, pk: int) -> HttpResponse:
        self.resend_selected(request, Delivery.objects.filter(pk=pk))
        return redirect("admin:delivery_delivery_change", pk)

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        validate_ids(request.POST.getlist(ACTION_CHECKBOX_NAME))
        if not is_mail_configured() and request.method == "GET" and self.has_view_permission(request):
            messages.info(request, NO_MAIL_MESSAGE)
        return super().changelist_view(request, {"title": "Deliveries"})

    def get_urls(self) -> list[URLPattern]:
        resend_view = require_staff(require_POST(self.resend_delivery), "delivery.change_delivery")
        detail_view = require_staff(self.show_delivery, "delivery.view_delivery")
        return [
            path("<int:pk>/resend/", resend_view, name="delivery_resend"),
            path("<int:pk>/change/", detail_view, name="delivery_delivery_change"),
            *(url for url in super().get_urls() if url.name == "delivery_delivery_changelist"),
        ]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest) -> bool:
        return lookup == "lead__id__exact" or bool(super().lookup_allowed(lookup, value, request))

    def get_actions(
        self, request: HttpRequest, action_location: ActionLocation = ActionLocation.CHANGE_LIST
    ) -> dict[str, Any]:
        """A delivery is deleted only with its lead."""
        return {
            name: action
            for name, action in super().get_actions(request, action_location).items()
            if name != "delete_selected"
        }
