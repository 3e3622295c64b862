"""The list of leads, and what can be done with a selection from it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models import Max
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from landing.core.views import render_admin_page, validate_ids
from landing.jobs.services import start_job
from landing.leads import export, review, serializers
from landing.leads.forms import STATUS, VARIANT, LeadFilterForm
from landing.leads.jobs import export_leads, review_matching_leads
from landing.leads.models import Lead, Stage

PER_PAGE = 50
TABS = {"": "All but spam"} | dict(Lead.Status.choices)


@require_safe
def list_leads(request: HttpRequest) -> HttpResponse:
    newest = Lead.objects.aggregate(newest=Max("pk"))["newest"] or 0
    filter_form = LeadFilterForm(request.GET)
    leads = filter_form.filter_leads()
    campaign = filter_form.campaign
    if (variant := filter_form.cleaned_data.get(VARIANT)) and variant.campaign != campaign:
        query = request.GET.copy()  # They chose another campaign, and the form still had the last one's variant.
        del query[VARIANT]
        return redirect(f"{request.path}?{query.urlencode()}")
    filter_form.limit_variant_choices()

    # The ids come from an index alone. Only the leads that are shown are read.
    ids = leads.order_by("-created_at", "-pk").values_list("pk", flat=True)
    first_ids = list(ids[: PER_PAGE + 1])  # If they are all, a search need not run again for the count.
    page = Paginator(ids if len(first_ids) > PER_PAGE else first_ids, PER_PAGE).get_page(request.GET.get("p"))
    rows = (
        Lead.objects.filter(pk__in=list(page))
        .select_related(*serializers.RELATED_FIELDS)
        .order_by("-created_at", "-pk")
    )
    held = Lead.objects.filter(status=Lead.Status.HELD)
    context = {
        "title": "Leads",
        "selection": filter_form,
        "tabs": TABS,
        "stages": Stage.choices,
        "status": filter_form.cleaned_data.get(STATUS),
        "held": (held.filter(campaign=campaign) if campaign else held).count(),
        "rows": [(lead, _summarize_answers(lead)) for lead in rows],
        "shown": page,
        "newest": newest,
    }
    return render_admin_page(request, "leads/list.html", context)


def _summarize_answers(lead: Lead) -> str:
    """The first answers, in the form's order. PostgreSQL does not keep the order of `answers` itself."""
    answers = (lead.answers.get(field["name"]) for field in lead.revision.fields)
    return " · ".join([answer for answer in answers if answer and isinstance(answer, str)][:2])


@require_POST
def start_export(request: HttpRequest) -> HttpResponse:
    format = request.POST.get("format")
    if format not in export.FORMATS or not LeadFilterForm(request.GET).is_valid():
        messages.error(request, "Nothing was exported. Please check the filters, and choose CSV or Excel.")
        return _redirect_to_list(request.GET)
    return redirect_to_job(request, export_leads, "Export leads", query=request.GET.dict(), format=format)


class ReviewForm(forms.Form):
    decision = forms.ChoiceField(choices=[(name, name) for name in (*review.DECISIONS, "stage")])
    stage = forms.ChoiceField(choices=Stage, required=False)
    lead = forms.ModelMultipleChoiceField(Lead.objects, required=False)
    all_up_to = forms.IntegerField(required=False)  # All that match are meant, up to the lead with this id.


@require_POST
def review_leads(request: HttpRequest) -> HttpResponse:
    validate_ids(request.POST.getlist("lead"))
    form = ReviewForm(request.POST)
    if not form.is_valid() or not LeadFilterForm(request.GET).is_valid():
        messages.error(request, "Nothing was changed, because the list was out of date. Please try again.")
        return _redirect_to_list(request.GET)
    decision, leads, newest = (form.cleaned_data[name] for name in ("decision", "lead", "all_up_to"))
    if decision == "stage" and not (decision := form.cleaned_data["stage"]):
        messages.warning(request, "Choose a stage first.")
        return _redirect_to_list(request.GET)
    if newest is not None:
        query = request.GET.dict() | {"newest": newest}
        return redirect_to_job(request, review_matching_leads, "Review leads", query=query, decision=decision)
    if leads:
        messages.success(request, review.review_leads(decision, leads, request.user.pk))
    else:
        messages.warning(request, "Tick the leads that you mean first.")
    return redirect(leads[0]) if leads and "stay" in request.POST else _redirect_to_list(request.GET)


def redirect_to_job(request: HttpRequest, function: Any, title: str, **arguments: Any) -> HttpResponse:
    assert isinstance(request.user, User)
    return redirect(start_job(function, title, request.user, **arguments))


def _redirect_to_list(query: QueryDict) -> HttpResponse:
    return redirect(f"{reverse('admin:leads_lead_changelist')}?{query.urlencode()}")
