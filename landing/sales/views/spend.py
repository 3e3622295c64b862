"""Lists, enters and deletes a campaign's ad spend."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from landing.campaigns.models import Campaign
from landing.core.formatting import format_count
from landing.core.views import render_admin_page, validate_ids
from landing.sales import locks, money, signals, spend
from landing.sales.forms.spend import SpendFilterForm, SpendForm
from landing.sales.models import Spend

PAGE_SIZE = 50


def manage_spend(request: HttpRequest) -> HttpResponse:
    query = request.GET.copy()
    latest = Spend.objects.order_by("pk").last()
    newest_campaign = Campaign.objects.order_by("is_demo", "-pk").first()
    query.setdefault("campaign", str(latest.campaign_id if latest else newest_campaign and newest_campaign.pk))
    filters = SpendFilterForm(query)
    rows = filters.filter_spend()
    campaign = filters.cleaned_data.get("campaign")
    currency = latest.currency if latest else "USD"
    form = SpendForm(initial={"date": timezone.localdate(timezone=campaign and campaign.zone), "currency": currency})
    if request.method == "POST" and campaign:
        if not request.user.has_perm("sales.change_spend"):
            raise PermissionDenied
        query.pop("p", None)
        if "delete" in request.POST:
            _delete_spend(request, campaign, rows)
            return redirect(f"{request.path}?{query.urlencode()}")
        if (form := SpendForm(request.POST)).is_valid():
            daily_spend = form.get_daily_spend()
            lines = spend.save_spend(campaign, daily_spend).format_lines(min(daily_spend).date, max(daily_spend).date)
            messages.success(request, f"Saved. {' '.join(lines)}")
            return redirect(f"{request.path}?{query.urlencode()}")
    page = Paginator(rows.order_by("-date", "platform", "utm_campaign"), PAGE_SIZE).get_page(query.get("p"))
    context = {
        "title": "Ad spend",
        "tab": "spend",
        "has_campaigns": newest_campaign is not None,
        "campaign": campaign,
        "filters": filters,
        "form": form,
        "shown": page,
        "rows": [(row, spend.PLATFORMS.get(row.platform, (row.platform,))[0]) for row in page],
        "total": money.format_amounts(money.sum_by_currency(rows)),
        "action_url": f"{request.path}?{query.urlencode()}",
    }
    return render_admin_page(request, "sales/spend.html", context)


def _delete_spend(request: HttpRequest, campaign: Campaign, rows: QuerySet[Spend]) -> None:
    """Delete the row whose pk was posted, or all `rows`."""
    if (pk := request.POST["delete"]) != "all":
        validate_ids([pk])
        rows = rows.filter(pk=pk)
    pks = list(rows.values_list("pk", flat=True))
    for batch in locks.iterate_write_batches(pks):
        Spend.objects.filter(pk__in=batch).delete()
    signals.spend_changed.send(Spend, campaign_id=campaign.pk)
    messages.success(request, f"Deleted {format_count(len(pks), 'row')}.")
