"""Lists, edits and tests destinations, and attaches them to campaigns."""

from django.contrib import messages
from django.db import transaction
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST, require_safe

from landing.campaigns.models import Campaign
from landing.core.mail import is_mail_configured
from landing.core.views import render_admin_page
from landing.delivery import jobs, selectors, services
from landing.delivery.forms import DestinationForm
from landing.delivery.models import Delivery, Destination
from landing.delivery.transports import TRANSPORTS
from landing.jobs.services import start_job
from landing.leads.models import Lead


def _get_secret_session_key(destination: Destination) -> str:
    return f"signing_secret_{destination.pk}"


@require_safe
def list_destinations(request: HttpRequest) -> HttpResponse:
    unsent = Delivery.objects.filter(state__in=[Delivery.State.WAITING, Delivery.State.FAILED]).exclude(outcome="")
    failing_counts = dict(unsent.values_list("destination").annotate(Count("pk")))
    destinations = Destination.objects.order_by("name").prefetch_related("campaigns")
    context = {
        "title": "Destinations",
        "rows": [(destination, failing_counts.get(destination.pk)) for destination in destinations],
        "kinds": [(kind, transport.label) for kind, transport in TRANSPORTS.items()],
        "has_mail_server": is_mail_configured(),
    }
    return render_admin_page(request, "delivery/destinations.html", context)


@sensitive_post_parameters()
def add_destination(request: HttpRequest, kind: str) -> HttpResponse:
    if kind not in TRANSPORTS:
        raise Http404
    return _handle_form(request, Destination(kind=kind))


@sensitive_post_parameters()
def edit_destination(request: HttpRequest, pk: int) -> HttpResponse:
    return _handle_form(request, get_object_or_404(Destination, pk=pk))


def _handle_form(request: HttpRequest, destination: Destination) -> HttpResponse:
    is_new = destination.pk is None
    form = DestinationForm(destination, request.POST if request.method == "POST" else None, request.GET.get("campaign"))
    if form.is_valid():
        with transaction.atomic():
            destination = form.save()
            if is_new and destination.transport.has_signing_secret:
                request.session[_get_secret_session_key(destination)] = services.rotate_secret(destination)
        messages.success(request, "Saved.")
        return redirect(destination)
    context = {
        "title": f"New destination: {destination.get_kind_display()}" if is_new else destination.name,
        "destination": destination,
        "form": form,
        "has_mail_server": is_mail_configured(),
        "new_secret": request.session.pop(_get_secret_session_key(destination), None),
        "unsent_count": 0 if is_new else selectors.get_unsent_leads(destination, Lead.objects.all()).count(),
    }
    return render_admin_page(request, "delivery/destination.html", context)


@require_POST
def run_action(request: HttpRequest, pk: int) -> HttpResponse:
    destination = get_object_or_404(Destination, pk=pk)
    match request.POST.get("action"):
        case "test":
            link = ("Back to the destination", destination.get_absolute_url())
            return redirect(
                start_job(jobs.send_test_lead, f"Test {destination}", request.user, link, destination_id=pk)
            )
        case "send_earlier":
            url = reverse("admin:delivery_delivery_changelist", query={"destination__id__exact": pk})
            title, link = f"Send earlier leads to {destination}", ("See the deliveries", url)
            return redirect(start_job(jobs.queue_earlier_leads, title, request.user, link, destination_id=pk))
        case "rotate" if destination.transport.has_signing_secret:
            request.session[_get_secret_session_key(destination)] = services.rotate_secret(destination)
        case "delete":
            services.delete_destination(destination)
            messages.success(request, f"Deleted {destination}.")
            return redirect("destinations")
    return redirect(destination)


@require_POST
def attach_destination(request: HttpRequest, pk: int, campaign_id: int) -> HttpResponse:
    destination, campaign = get_object_or_404(Destination, pk=pk), get_object_or_404(Campaign, pk=campaign_id)
    if "detach" in request.POST:
        destination.campaigns.remove(campaign)
        messages.success(request, f"Leads no longer go to {destination}.")
    else:
        destination.campaigns.add(campaign)
        messages.success(request, f"New leads now go to {destination}.")
    return redirect("admin:campaigns_campaign_settings", campaign_id, "delivery")
