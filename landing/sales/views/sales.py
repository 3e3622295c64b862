"""The list of sales, matched or not."""

from typing import NamedTuple

from django import forms
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from landing.campaigns.models import Campaign, Revision
from landing.core import emails
from landing.core.forms import build_search_field
from landing.core.views import render_admin_page
from landing.sales import money
from landing.sales.models import Buyer, Sale
from landing.sales.selectors import get_unmatched_reasons

PAGE_SIZE = 50
_WON = Q(status=Sale.Status.WON)
TABS = {"": _WON, "unmatched": _WON & Q(campaign=None), "not-won": ~_WON, "all": Q(), "simulated": Q()}


def _make_hidden_id_field() -> forms.IntegerField:
    return forms.IntegerField(min_value=1, max_value=2**63 - 1, required=False, widget=forms.HiddenInput)


class SaleFilterForm(forms.Form):
    q = build_search_field("Address, domain, deal id or visitor id")
    campaign__id__exact = forms.ModelChoiceField(Campaign.objects, label="Campaign", empty_label="All", required=False)
    show = forms.ChoiceField(choices=[(tab, tab) for tab in TABS], required=False, widget=forms.HiddenInput)
    lead__id__exact = _make_hidden_id_field()
    imported = _make_hidden_id_field()

    def get_tab(self) -> str:
        """A link from a lead or an import means all of its deals."""
        values = self.cleaned_data
        return values.get("show") or ("all" if values.get("lead__id__exact") or values.get("imported") else "")

    def filter_sales(self) -> QuerySet[Sale]:
        if not self.is_valid():
            return Sale.objects.none()
        values = self.cleaned_data
        exact = {name: values[name] for name in ("lead__id__exact", "imported") if values[name]}
        sales = Sale.objects.filter(TABS[self.get_tab()], **exact)
        if not exact:
            sales = sales.filter(demo__isnull=self.get_tab() != "simulated")
        if campaign := values["campaign__id__exact"]:
            sales = sales.filter(campaign=campaign)
        if query := values["q"]:
            buyers = Buyer.objects.filter(address__contains=emails.normalize_email(query)).values("sale")
            sales = sales.filter(Q(pk__in=buyers) | Q(deal_id=query) | Q(visitor=query))
        return sales


class SaleRow(NamedTuple):
    sale: Sale
    buyers: list[str]
    variant: str
    reason: str  # why the sale is unmatched


@require_safe
def list_sales(request: HttpRequest) -> HttpResponse:
    filters = SaleFilterForm(request.GET)
    sales = filters.filter_sales()
    page = Paginator(sales.order_by("-pk").values_list("pk", flat=True), PAGE_SIZE).get_page(request.GET.get("p"))
    context = {
        "title": "Sales",
        "tab": filters.get_tab(),
        "filters": filters,
        "shown": page,
        "rows": _build_rows(list(page)),
        "revenue": money.format_amounts(money.sum_by_currency(sales.filter(_WON))),
        "has_sales": filters.get_tab() == "simulated" or Sale.objects.filter(demo=None).exists(),
        "has_simulated_sales": Sale.objects.filter(demo__isnull=False).exists(),
    }
    return render_admin_page(request, "sales/list.html", context)


def _build_rows(pks: list[int]) -> list[SaleRow]:
    sales = Sale.objects.filter(pk__in=pks).select_related("campaign").prefetch_related("buyers").order_by("-pk")
    revisions = Revision.objects.filter(variant__campaign__in={sale.campaign_id for sale in sales})
    variants = {revision.action: revision.variant.name for revision in revisions.select_related("variant")}
    reasons = get_unmatched_reasons(pks)
    return [
        SaleRow(
            sale,
            [buyer.address for buyer in sale.buyers.all()],
            variants.get(".".join(sale.action.split(".")[:2]), ""),
            reasons.get(sale.pk, ""),
        )
        for sale in sales
    ]
