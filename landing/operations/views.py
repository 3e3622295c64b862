from contextlib import suppress
from typing import Any

from django.conf import settings
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from redis import RedisError

from landing.access.proxy_detection import describe_unlisted_proxy
from landing.alerts import watchdog
from landing.alerts.models import Subscription
from landing.campaigns.models import Campaign
from landing.core.mail import is_mail_configured
from landing.core.views import render_admin_page
from landing.operations import domains
from landing.operations.findings import Finding, list_findings
from landing.operations.status import collect_status
from landing.serving.cache import campaign_cache
lazy from landing.operations.metrics import render_metrics


def _build_text_response(text: str | bytes, status: int = 200) -> HttpResponse:
    return HttpResponse(text, status=status, content_type="text/plain; version=0.0.4; charset=utf-8")


@never_cache
def check_health(request: HttpRequest) -> HttpResponse:
    """200 once this process can serve pages. It can without Redis or SQL, so their loss takes no server out."""
    if not campaign_cache.is_loaded:
        try:
            campaign_cache.refresh()
        except DatabaseError:
            return _build_text_response("The campaigns cannot be read from the database.\n", 503)
    return _build_text_response("ok\n")


@never_cache
def show_metrics(request: HttpRequest) -> HttpResponse:
    token = settings.METRICS_TOKEN
    if not (token and constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {token}")):
        return _build_text_response("Set LEADGEN_METRICS_TOKEN, and send it as a bearer token.\n", 403)
    return _build_text_response(render_metrics())


def show_status(request: HttpRequest) -> HttpResponse:
    status = collect_status()
    ages = sorted(status.weights_age.items(), key=lambda item: -item[1])
    proxy_problem = describe_unlisted_proxy(request.META)
    heartbeats = {role: f"{age:,.0f} s ago" for role, age in status.heartbeat_ages.items()}
    tables = {
        "Workers": (
            ["Process", "Last heartbeat"],
            [
                ["Redis", "Answers" if status.redis_up else "No answer"],
                *([role.title(), heartbeats.get(role, "None yet")] for role in watchdog.ROLES),
            ],
        ),
        "Queues": (
            ["Queue", "Waiting", "Oldest has waited"],
            [[name.title(), f"{count:,}", f"{status.lag[name]:,.1f} s"] for name, count in status.waiting.items()],
        ),
        "Oldest weights": (["Campaign", "Age"], [[slug, f"{age:,.0f} s"] for slug, age in ages[:10]]),
        "Requests not counted": (
            ["Reason", "Requests"],
            [[reason, f"{n:,}"] for reason, n in status.excluded_requests.most_common()],
        ),
        "Failed deliveries": (["Kind", "Failed"], [[k.title(), f"{n:,}"] for k, n in status.failed_deliveries.items()]),
    }
    context = {
        "title": "Status",
        "findings": [*([Finding(proxy_problem, reverse("domains"))] if proxy_problem else []), *list_findings(status)],
        "has_alert_recipients": Subscription.objects.filter(destination__is_active=True).exists(),
        "tables": {title: {"headers": headers, "rows": rows} for title, (headers, rows) in tables.items()},
        "has_mail": is_mail_configured(),
    }
    response = render_admin_page(request, "operations/status.html", context)
    response["Refresh"] = "5"
    return response


def check_tls_permission(request: HttpRequest, token: str) -> HttpResponse:
    """Caddy requests a certificate for `domain` only after a 200 from here."""
    host = request.GET.get("domain", "").lower()
    if not (constant_time_compare(token, domains.get_permission_token()) and host and host.isprintable()):
        return _build_text_response("no\n", 404)
    is_ours = Campaign.objects.filter(host=host).exists()
    return _build_text_response("yes\n") if is_ours else _build_text_response("no\n", 404)


def show_domains(request: HttpRequest) -> HttpResponse:
    statuses: dict[str, Any] = dict.fromkeys(domains.list_hosts())
    with suppress(RedisError):
        if request.method == "POST":
            domains.reset_statuses()
        elif settings.MANAGED_HTTPS:
            statuses = domains.get_statuses()
    if request.method == "POST":
        return redirect("domains")
    campaigns = {campaign.host: campaign for campaign in Campaign.objects.exclude(host="")}
    context = {
        "title": "Domains",
        "rows": [
            {"host": host, "status": status, "campaign": campaigns.get(host)} for host, status in statuses.items()
        ],
        "is_managed": settings.MANAGED_HTTPS,
        "has_https": settings.HTTPS,
    }
    response = render_admin_page(request, "operations/domains.html", context)
    if settings.MANAGED_HTTPS and any(status is None or status.advice for status in statuses.values()):
        response["Refresh"] = "5"
    return response
