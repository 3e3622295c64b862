"""The screens of stage rules and of CRM stage names."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from landing.campaigns.selection import build_campaign_choice
from landing.core.views import render_admin_page, validate_ids
from landing.leads import jobs
from landing.leads.models import Stage, StageName
from landing.leads.stages.forms import StageRuleForm
from landing.leads.views.lead_list import redirect_to_job

MAX_NAMES_SHOWN = 500
NAME_CHOICES = {"": "Not mapped yet"} | dict(Stage.choices) | {StageName.IGNORED: "Ignore"}


def manage_rules(request: HttpRequest) -> HttpResponse:
    context: dict[str, Any] = {"title": "Stages", "tab": "rules"} | build_campaign_choice(request)
    if not (campaign := context["campaign"]):
        return render_admin_page(request, "leads/stage_rules.html", context)
    form = StageRuleForm(campaign)
    if request.method == "POST":
        if not request.user.has_perm("leads.change_lead"):
            raise PermissionDenied
        own_url = f"{request.path}?campaign={campaign.pk}"
        if "apply" in request.POST:
            return redirect_to_job(request, jobs.reapply_stage_rules, "Apply stage rules", campaign_id=campaign.pk)
        if "delete" in request.POST:
            validate_ids([request.POST["delete"]])
            campaign.stage_rules.filter(pk=request.POST["delete"]).delete()
            messages.success(request, "The rule is deleted. Existing leads keep their stage until you apply the rules.")
            return redirect(own_url)
        if (form := StageRuleForm(campaign, request.POST)).is_valid():
            campaign.stage_rules.get_or_create(**form.cleaned_data)
            messages.success(request, "The rule is saved, and applies to new leads.")
            return redirect(own_url)
    rules = [(rule, form.specs.get(rule.field, {}).get("label", rule.field)) for rule in campaign.stage_rules.all()]
    return render_admin_page(request, "leads/stage_rules.html", context | {"form": form, "rules": rules})


def manage_names(request: HttpRequest) -> HttpResponse:
    names = StageName.objects.exclude(key__in=Stage.values).annotate(lead_count=Count("reports"))
    shown = list(names.order_by("stage", "key")[:MAX_NAMES_SHOWN])
    if request.method == "POST":
        if not request.user.has_perm("leads.change_lead"):
            raise PermissionDenied
        posted = {name: request.POST.get(f"name-{name.pk}", name.stage) for name in shown}
        if changes := [(name.pk, s) for name, s in posted.items() if s != name.stage and s in NAME_CHOICES]:
            return redirect_to_job(request, jobs.map_stage_names, "Map stage names", changes=changes)
        messages.info(request, "No mapping was changed.")
        return redirect(request.path)
    context = {"title": "Stages", "tab": "names", "names": shown, "choices": NAME_CHOICES}
    return render_admin_page(request, "leads/stage_names.html", context)
