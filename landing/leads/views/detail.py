"""One lead's page."""

from collections.abc import Iterator

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from landing.core.views import render_admin_page
from landing.leads import serializers
from landing.leads.models import Lead, Stage, Submission
from landing.leads.models.lead import label_answers
from landing.leads.submissions import release_submission

MAX_SUBMISSIONS_SHOWN = 100


@require_safe
def show_lead(request: HttpRequest, pk: int) -> HttpResponse:
    lead = get_object_or_404(Lead.objects.select_related(*serializers.RELATED_FIELDS), pk=pk)
    submissions = list(lead.submissions.select_related("revision__variant").order_by("-pk")[:MAX_SUBMISSIONS_SHOWN])
    revisions = [lead.revision, *(submission.revision for submission in reversed(submissions))]
    labels = {spec["name"]: spec["label"] for revision in revisions for spec in revision.fields}
    context = {
        "title": "Lead",
        "lead": lead,
        "answers": label_answers(lead.answers, labels),
        "submissions": submissions,
        "stages": Stage.choices,
        "stage_changes": lead.stage_changes.select_related("user").order_by("-pk")[:MAX_SUBMISSIONS_SHOWN],
        "original_tags": list(lead.original_tags.items()),
        "tags": list(lead.tags.items()),
        "downloads": lead.downloads.order_by("at"),
        "elsewhere": Lead.objects.filter(normalized_email=lead.normalized_email)
        .exclude(pk=pk)
        .select_related("campaign"),
        "related": list(_list_related_records(request, lead)),
    }
    return render_admin_page(request, "leads/history.html", context)


@require_POST
def release_held_submission(request: HttpRequest, pk: int) -> HttpResponse:
    submission = get_object_or_404(Submission, pk=pk)
    release_submission(submission)
    messages.success(request, "The submission is released.")
    return redirect(submission.lead)


def _list_related_records(request: HttpRequest, lead: Lead) -> Iterator[tuple[str, int, str]]:
    """Yield the name, count and URL of each admin list with a foreign key to a lead, such as deliveries."""
    for relation in Lead._meta.related_objects:
        model = relation.related_model
        if admin.site.is_registered(model) and admin.site.get_model_admin(model).has_view_permission(request):
            listed = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
            count = model._default_manager.filter(**{relation.field.name: lead}).count()
            yield str(model._meta.verbose_name_plural), count, f"{listed}?{relation.field.name}__id__exact={lead.pk}"
