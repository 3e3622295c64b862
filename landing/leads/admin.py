from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.urls import URLPattern, path
from unfold.admin import ModelAdmin

from landing.core.views import require_staff
from landing.leads.models import Lead
from landing.leads.views import detail, lead_list, person, stages


@admin.register(Lead)
class LeadAdmin(ModelAdmin):
    """A lead is never edited, so these screens replace Django's. They keep its names, for links from other models."""

    def get_urls(self) -> list[URLPattern]:
        return [
            path("", require_staff(lead_list.list_leads, "leads.view_lead"), name="leads_lead_changelist"),
            path("export/", require_staff(lead_list.start_export, "leads.view_lead"), name="leads_lead_export"),
            path("review/", require_staff(lead_list.review_leads, "leads.change_lead"), name="leads_lead_review"),
            path(
                "submissions/<int:pk>/release/",
                require_staff(detail.release_held_submission, "leads.change_lead"),
                name="leads_submission_release",
            ),
            path("stages/", require_staff(stages.manage_rules, "leads.view_lead"), name="leads_stage_rules"),
            path("stages/names/", require_staff(stages.manage_names, "leads.view_lead"), name="leads_stage_names"),
            path("person/", require_staff(person.manage_person, "leads.delete_lead"), name="leads_lead_person"),
            path("<int:pk>/change/", require_staff(detail.show_lead, "leads.view_lead"), name="leads_lead_change"),
        ]

    def has_add_permission(self, request: HttpRequest, *args: Any) -> bool:
        return False
