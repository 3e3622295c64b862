from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from landing.alerts.jobs import send_test_alert
from landing.alerts.models import Alert, Subscription
from landing.core.views import render_admin_page
from landing.delivery.models import Destination
from landing.delivery.transports import TRANSPORTS
from landing.leads.views.lead_list import redirect_to_job

MAX_ALERTS_SHOWN = 100


def manage_alerts(request: HttpRequest) -> HttpResponse:
    kinds = [kind for kind, transport in TRANSPORTS.items() if transport.supports_text]
    destinations = Destination.objects.filter(kind__in=kinds).order_by("name")
    if request.method == "POST":
        if not request.user.has_perm("delivery.change_destination"):
            raise PermissionDenied
        selected = [item for item in destinations if str(item.pk) in request.POST.getlist("destination")]
        Subscription.objects.exclude(destination__in=selected).delete()
        Subscription.objects.bulk_create((Subscription(destination=item) for item in selected), ignore_conflicts=True)
        if "test" in request.POST and selected:
            return redirect_to_job(request, send_test_alert, "Send a test alert")
        messages.success(request, "Saved." if selected else "Saved. Alerts appear only on the overview.")
        return redirect(request.path)
    alerts = Alert.objects.exclude(started_at=None).order_by(F("ended_at").desc(nulls_first=True), "-pk")
    context = {
        "title": "Alerts",
        "destinations": destinations,
        "subscribed_ids": set(Subscription.objects.values_list("pk", flat=True)),
        "alerts": alerts.prefetch_related("notifications__destination")[:MAX_ALERTS_SHOWN],
    }
    return render_admin_page(request, "alerts/alerts.html", context)
