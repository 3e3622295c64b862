"""The admin's sidebar. A person sees only the screens that they may open."""

from typing import Any, NamedTuple

from django.apps import apps
from django.http import HttpRequest
from django.utils.text import Truncator

from landing.jobs.models import Job
from landing.leads.models import Lead


class MenuEntry(NamedTuple):
    title: str
    icon: str
    link: str
    permission: str
    sections: tuple[str, ...] = ()  # The entry is marked as current under these addresses too.


LEADS = MenuEntry("Leads", "contacts", "/admin/leads/lead/", "leads.view_lead")
EXPERIMENTS = MenuEntry("Experiments", "science", "/admin/experiments/", "campaigns.view_campaign")
WORK = (
    MenuEntry("Overview", "space_dashboard", "/admin/", "campaigns.view_campaign"),
    MenuEntry(
        "Campaigns",
        "campaign",
        "/admin/campaigns/campaign/",
        "campaigns.view_campaign",
        ("/admin/campaigns/", "/admin/dashboard/", "/admin/simulate/"),
    ),
    LEADS,
    MenuEntry(
        "Destinations",
        "send",
        "/admin/delivery/destinations/",
        "delivery.view_destination",
        ("/admin/delivery/destinations/",),
    ),
    MenuEntry(
        "Deliveries",
        "outgoing_mail",
        "/admin/delivery/delivery/",
        "delivery.view_delivery",
        ("/admin/delivery/delivery/",),
    ),
    MenuEntry("Sales", "payments", "/admin/sales/sale/", "sales.view_sale", ("/admin/sales/",)),
    EXPERIMENTS,
)
SETUP = (
    MenuEntry("Brand", "palette", "/admin/brand/", "campaigns.change_brand", ("/admin/brand/",)),
    MenuEntry("Users", "group", "/admin/auth/user/", "auth.view_user"),
    MenuEntry("Activity", "history", "/admin/activity/", "auditlog.view_logentry"),
    MenuEntry("Email", "mail", "/admin/mail/", "core.change_mailserver"),
    MenuEntry("API keys", "key", "/admin/api/key/", "api.view_key"),
    MenuEntry("Domains", "language", "/admin/domains/", "campaigns.change_campaign"),
    MenuEntry("Alerts", "notifications", "/admin/delivery/alerts/", "delivery.view_destination"),
    MenuEntry("Status", "monitor_heart", "/admin/status/", "auth.view_user"),
)
MAX_JOB_ITEMS = 3
_JOB_ICONS = {Job.State.DONE.value: "task_alt", Job.State.FAILED.value: "error"}


def build_navigation(request: HttpRequest) -> list[dict[str, Any]]:
    screens = [
        {
            "separator": entries is SETUP,
            "items": [_build_item(entry, request) for entry in entries if _is_visible(entry, request)],
        }
        for entries in (WORK, SETUP)
    ]
    return [*screens, {"title": "Your jobs", "separator": True, "items": _build_job_items(request)}]


def _is_visible(entry: MenuEntry, request: HttpRequest) -> bool:
    if not request.user.has_perm(entry.permission):
        return False
    # By name, because the queues app is in a higher layer.
    return entry is not EXPERIMENTS or apps.get_model("queues", "Experiment").objects.exists()


def _build_job_items(request: HttpRequest) -> list[dict[str, Any]]:
    """Link to the user's latest jobs, so that they can return to an export after leaving its page."""
    if not request.user.is_authenticated:
        return []
    newest = Job.objects.filter(owner=request.user).only("title", "state").order_by("-pk")[:MAX_JOB_ITEMS]
    return [
        {
            "title": Truncator(job.title).chars(26),
            "icon": _JOB_ICONS.get(job.state, "hourglass_top"),
            "link": job.get_absolute_url(),
        }
        for job in newest
    ]


def _build_item(entry: MenuEntry, request: HttpRequest) -> dict[str, Any]:
    item: dict[str, Any] = {"title": entry.title, "icon": entry.icon, "link": entry.link}
    if request.path.startswith(entry.sections):
        item["active"] = True
    if entry is LEADS and (held := Lead.objects.filter(status=Lead.Status.HELD).count()):
        item |= {"badge": f"{held:,} held", "badge_variant": "warning"}
    return item
