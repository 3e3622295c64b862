"""The filter form that the lead list, its export and its bulk actions share."""

import re
from datetime import date, datetime, time, tzinfo
from typing import Any, cast

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db.models import Q, QuerySet
from django.utils import timezone

from landing.campaigns.models import Campaign, Variant
from landing.core.forms import build_search_field
from landing.leads.models import Lead, Stage
from landing.leads.search import split_query
from landing.rewards import segments
from landing.rewards.segments import SOURCE_NAMES

CAMPAIGN, VARIANT, STATUS = "campaign__id__exact", "revision__variant__id__exact", "status__exact"

_KEY = re.compile(r"[0-9a-f]{24}")


def _build_date_field(label: str) -> forms.DateField:
    sane = [MinValueValidator(date(1970, 1, 1)), MaxValueValidator(date(9000, 1, 1))]
    return forms.DateField(label=label, required=False, validators=sane, widget=forms.DateInput({"type": "date"}))


class LeadFilterForm(forms.Form):
    q = build_search_field("Address, name, company…")
    campaign__id__exact = forms.ModelChoiceField(Campaign.objects, label="Campaign", empty_label="All", required=False)
    revision__variant__id__exact = forms.ModelChoiceField(
        Variant.objects, label="Variant", empty_label="All", required=False
    )
    source = forms.ChoiceField(label="Original source", choices=[("", "All"), *SOURCE_NAMES.items()], required=False)
    latest_source = forms.ChoiceField(choices=[("", "All"), *SOURCE_NAMES.items()], required=False)
    stage = forms.ChoiceField(choices=[("", "All"), *Stage.choices], required=False)
    since = _build_date_field("From")
    until = _build_date_field("To")
    status__exact = forms.ChoiceField(
        label="Status", choices=Lead.Status.choices, required=False, widget=forms.HiddenInput
    )
    # The highest lead id when the page was rendered, so that "all matching" excludes leads that came later.
    newest = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def clean(self) -> dict[str, Any]:
        variant, campaign = self.cleaned_data.get(VARIANT), self.cleaned_data.get(CAMPAIGN)
        if variant and not campaign:
            self.cleaned_data[CAMPAIGN] = variant.campaign
        return self.cleaned_data

    @property
    def campaign(self) -> Campaign | None:
        return self.cleaned_data.get(CAMPAIGN)

    @property
    def zone(self) -> tzinfo:
        """The time zone of `since` and `until`."""
        return self.campaign.zone if self.campaign else timezone.get_default_timezone()

    def limit_variant_choices(self) -> None:
        """Prepare for rendering: select the campaign, even if only a variant was given, and list its variants."""
        self.data = dict(self.data.items()) | {CAMPAIGN: self.campaign.pk if self.campaign else ""}
        cast(Any, self.fields[VARIANT]).queryset = Variant.objects.filter(campaign=self.campaign)

    def filter_leads(self) -> QuerySet[Lead]:
        """With no status, return all but spam. An invalid form matches no lead."""
        if not self.is_valid():
            return Lead.objects.none()
        selected = self.cleaned_data
        leads = Lead.objects.all()
        leads = leads.filter(status=selected[STATUS]) if selected[STATUS] else leads.exclude(status=Lead.Status.SPAM)
        if self.campaign:
            leads = leads.filter(campaign=self.campaign)
        if variant := selected[VARIANT]:
            leads = leads.filter(revision__in=variant.revisions.values("pk"))
        if source := selected["source"]:
            leads = leads.filter(segment__in=[f"{device}/{source}" for device in segments.DEVICES])
        if source := selected["latest_source"]:
            leads = leads.filter(latest_source=source)
        if stage := selected["stage"]:
            leads = leads.filter(stage=stage)
        if since := selected["since"]:
            leads = leads.filter(created_at__gte=datetime.combine(since, time.min, self.zone))
        if until := selected["until"]:
            leads = leads.filter(created_at__lte=datetime.combine(until, time.max, self.zone))
        if selected["newest"] is not None:
            leads = leads.filter(pk__lte=selected["newest"])
        if _KEY.fullmatch(selected["q"]):
            return leads.filter(key=selected["q"])
        if not selected["q"]:
            return leads
        matches = (Q(*(("search_text__contains", word) for word in words)) for words in split_query(selected["q"]))
        return leads.filter(Q(*matches, _connector=Q.OR))
