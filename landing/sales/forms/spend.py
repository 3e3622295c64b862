from decimal import Decimal
from typing import Any

from django import forms
from django.db.models import QuerySet

from landing.campaigns.models import Campaign
from landing.core.forms import build_search_field
from landing.sales import selectors
from landing.sales.forms.mapping import PLATFORM_CHOICES
from landing.sales.models import Spend
from landing.sales.parsers import SpendKey
from landing.sales.parsers.currencies import is_currency_code
from landing.sales.parsers.limits import MAX_AMOUNT, MAX_VALUE_LENGTH
from landing.sales.parsers.spend import split_by_day

MAX_PERIOD_DAYS = 1_100


def _make_date_field(label: str, **kwargs: Any) -> forms.DateField:
    return forms.DateField(label=label, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"), **kwargs)


class CurrencyField(forms.CharField):
    def clean(self, value: Any) -> str:
        code: str = super().clean(value).upper()
        if not is_currency_code(code):
            raise forms.ValidationError("Enter a currency code such as USD.")
        return code


class SpendFilterForm(forms.Form):
    campaign = forms.ModelChoiceField(Campaign.objects, empty_label=None)
    q = build_search_field("Ad campaign")
    start = _make_date_field("From", required=False)
    end = _make_date_field("To", required=False)

    def filter_spend(self) -> QuerySet[Spend]:
        if not self.is_valid():
            return Spend.objects.none()
        values = self.cleaned_data
        rows = selectors.filter_spend(values["campaign"].pk, values["start"], values["end"])
        return rows.filter(utm_campaign__icontains=values["q"]) if values["q"] else rows


class SpendForm(forms.Form):
    date = _make_date_field("Date")
    end_date = _make_date_field("Until", required=False, help_text="Optional. The amount is split evenly by day.")
    platform = forms.CharField(
        max_length=MAX_VALUE_LENGTH, required=False, widget=forms.Select(choices=[("", "Other"), *PLATFORM_CHOICES])
    )
    utm_campaign = forms.CharField(
        label="Ad campaign", max_length=MAX_VALUE_LENGTH, required=False, help_text="The utm_campaign of its links."
    )
    amount = forms.DecimalField(min_value=0, max_value=MAX_AMOUNT - 1, decimal_places=4)
    currency = CurrencyField()

    def clean(self) -> None:
        start, end = self.cleaned_data.get("date"), self.cleaned_data.get("end_date")
        if start and end and not 0 <= (end - start).days < MAX_PERIOD_DAYS:
            self.add_error("end_date", f"It must be within {MAX_PERIOD_DAYS:,} days after the first date.")

    def get_daily_spend(self) -> dict[SpendKey, Decimal]:
        values = self.cleaned_data
        shares = split_by_day(values["amount"], values["date"], values["end_date"] or values["date"])
        key = (values["platform"], values["utm_campaign"], values["currency"])
        return {SpendKey(day, *key): share for day, share in shares}
