"""The screen that starts a simulation."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path
from unfold.widgets import UnfoldAdminDecimalFieldWidget, UnfoldAdminIntegerFieldWidget, UnfoldAdminSelectWidget

from landing.campaigns.models import Campaign, Variant
from landing.core.views import render_admin_page, require_staff
from landing.jobs.services import start_job
from landing.traffic import demos, populations
from landing.traffic.jobs import simulate_traffic
lazy from landing.traffic import multivariate, three_winners
lazy from landing.traffic.client import SimulationError


class SimulationForm(forms.Form):
    visitors = forms.IntegerField(min_value=1, max_value=100_000, initial=6000, widget=UnfoldAdminIntegerFieldWidget)

    def __init__(self, variants: list[Variant], data: Any) -> None:
        super().__init__(data)
        rates = populations.parse_rates([variant.key for variant in variants], [])
        for variant in variants:
            self.fields[f"rate-{variant.key}"] = forms.FloatField(
                label=f"True conversion rate of {variant.name}, in %",
                min_value=0,
                max_value=100,
                initial=round(100 * rates[variant.key], 1),
                widget=UnfoldAdminDecimalFieldWidget,
            )


class ThreeWinnersForm(forms.Form):
    prefix = "winners"
    visitors = forms.IntegerField(min_value=1, max_value=100_000, widget=UnfoldAdminIntegerFieldWidget)
    goal = forms.ChoiceField(
        choices=[choice for choice in Campaign.Goal.choices if choice[0] != Campaign.Goal.QUALIFIED],
        initial=Campaign.Goal.SALES,
        widget=UnfoldAdminSelectWidget,
    )


class MultivariateForm(forms.Form):
    prefix = "elements"
    visitors = forms.IntegerField(min_value=1, max_value=100_000, widget=UnfoldAdminIntegerFieldWidget)


def show_simulation_form(request: HttpRequest, pk: int) -> HttpResponse:
    campaign = get_object_or_404(Campaign, pk=pk)
    variants = demos.list_simulated_variants(campaign)
    form = SimulationForm(variants, request.POST if "visitors" in request.POST else None)
    winners_form, elements_form = (
        form_class(
            request.POST if f"{form_class.prefix}-visitors" in request.POST else None, initial={"visitors": count}
        )
        for form_class, count in [
            (ThreeWinnersForm, three_winners.DEFAULT_VISITOR_COUNT),
            (MultivariateForm, multivariate.DEFAULT_VISITOR_COUNT),
        ]
    )
    try:
        if variants and form.is_valid():
            rates = [f"{variant.key}={form.cleaned_data[f'rate-{variant.key}']}%" for variant in variants]
            return _start_simulation(request, demos.get_or_create_demo(campaign), form, rates=rates)
        if variants and winners_form.is_valid():
            demo = three_winners.create_demo(campaign, winners_form.cleaned_data["goal"])
            return _start_simulation(request, demo, winners_form, rates=None)
        if variants and elements_form.is_valid():
            demo = multivariate.create_demo(campaign)
            return _start_simulation(request, demo, elements_form, rates=None, is_multivariate=True)
    except SimulationError as error:
        messages.error(request, str(error))
    context = {"title": f"Simulate traffic: {campaign.name}", "campaign": campaign, "variants": variants}
    forms_by_name = {"form": form, "winners": winners_form, "elements": elements_form}
    return render_admin_page(request, "traffic/simulate.html", context | forms_by_name)


def _start_simulation(request: HttpRequest, demo: Campaign, form: forms.Form, **arguments: Any) -> HttpResponse:
    job = start_job(
        simulate_traffic,
        f"Simulate traffic: {demo.name}",
        request.user,
        leads_to=("Watch the results", f"/admin/dashboard/{demo.pk}/"),
        campaign_id=demo.pk,
        visitors=form.cleaned_data["visitors"],
        **arguments,
    )
    return redirect(job)


urlpatterns = [
    path("simulate/<int:pk>/", require_staff(show_simulation_form, "campaigns.change_campaign"), name="simulate")
]
