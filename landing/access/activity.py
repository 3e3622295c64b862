"""The activity log: who published, changed, exported or erased what. Its entries are django-auditlog's.

Every admin form that succeeds and every download is logged, so a new screen needs no code here. An entry never holds a
lead's email address.
"""

import logging
import re
from typing import Any

from auditlog.models import LogEntry
from django.apps import apps
from django.contrib import messages
from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.db import DatabaseError, transaction
from django.db.models import Model
from django.http import HttpResponseBase
from django.utils.deprecation import MiddlewareMixin
from django.utils.html import strip_tags
from django.utils.text import Truncator

from landing.jobs.models import Job

logger = logging.getLogger(__name__)

# By URL name, with the URL's arguments as fields. Any other form is described by the message that it shows.
_FORM_SUMMARIES = {
    "auth_user_add": "Added a user",
    "auth_user_change": "Changed a user",
    "auth_user_delete": "Deleted a user",
    "auth_user_password_change": "Set a user’s password",
    "brand": "Changed the brand",
    "campaigns_campaign_add": "Created a campaign",
    "campaigns_campaign_delete": "Deleted a campaign",
    "campaigns_campaign_duplicate": "Duplicated a campaign",
    "campaigns_campaign_settings": "Changed the {tab} settings",
    "campaigns_variant_add": "Added a variant",
    "campaigns_variant_change": "Edited a variant",
    "campaigns_variant_clone": "Cloned a variant",
    "destination-add": "Added a destination",
    "destination-edit": "Changed a destination",
    "leads_lead_export": "Exported leads",
    "leads_lead_person": "Erased a person",
    "leads_lead_review": "Reviewed leads",
    "mail": "Changed the mail server",
    "password_change": "Changed their password",
    "sales-spend": "Changed the ad spend",
    "simulate": "Simulated traffic",
}
_ACTION_SUMMARIES = {"publish": "Published a campaign", "promote": "Promoted a variant"}
_DOWNLOAD_SUMMARIES = {"leads_lead_person": "Exported a person’s data"}
_COMMAND_SUMMARIES = {
    "backup": "Made a backup",
    "erase_person": "Erased a person",
    "export_conversions": "Exported conversions",
    "export_leads": "Exported leads",
    "export_person": "Exported a person’s data",
    "import_contacts": "Imported contacts",
    "import_page": "Imported a page",
    "import_sales": "Imported sales",
    "import_spend": "Imported ad spend",
    "reset_two_factor": "Switched off a user’s two-factor sign-in",
    "undo_import": "Undid an import",
}
_SUBJECT_MODELS = {  # by the start of the URL
    r"/admin/campaigns/campaign/(\d+)/": "campaigns.campaign",
    r"/admin/sales/spend/\?(?:.*&)?campaign=(\d+)": "campaigns.campaign",
    r"/admin/auth/user/(\d+)/": "auth.user",
    r"/admin/delivery/destinations/(\d+)/": "delivery.destination",
}
_UNLOGGED_URL_NAMES = {
    "admin_password_reset",
    "domains",
    "login",
    "logout",
    "set-password",
    "verify-code",
    "weekly-mail",
}
_UNLOGGED_FIELDS = {"cache_version", "last_login", "password"}
_EMAIL_ADDRESS = re.compile(r"[^\s@“”\"]{1,64}@[\w.-]*\w")


def record_activity(user: Any, summary: str, subject: Model | None = None, details: str = "") -> None:
    """`user` is None for a command. A failure is only logged, since the action has happened."""
    try:
        with transaction.atomic():
            LogEntry.objects.create(
                content_type=ContentType.objects.get_for_model(subject or User),
                object_pk=str(subject.pk) if subject else "",
                object_repr=str(subject or ""),
                action=LogEntry.Action.UPDATE,
                actor_id=user and user.pk,
                changes_text=summary,
                # The name too, for when the user has been deleted.
                additional_data={"username": user.get_username() if user else "", "details": details},
            )
    except DatabaseError as error:
        logger.error("The activity log could not be written: %s", type(error).__name__)


def record_command(name: str, options: dict[str, Any], **signal: Any) -> None:
    """Receiver of `command_finished`."""
    if name in _COMMAND_SUMMARIES and not options.get("dry_run"):
        record_activity(None, _COMMAND_SUMMARIES[name], details=options.get("campaign") or "")


class ActivityMiddleware(MiddlewareMixin):
    def process_view(self, request: Any, view: Any, args: Any, kwargs: dict[str, Any]) -> None:
        if request.method == "POST" and request.path_info.startswith("/admin/") and request.user.is_authenticated:
            request.activity_subject = _load_subject(request.get_full_path())

    def process_response(self, request: Any, response: HttpResponseBase) -> HttpResponseBase:
        if not (request.path_info.startswith("/admin/") and request.resolver_match and request.user.is_authenticated):
            return response
        disposition = response.get("Content-Disposition", "")
        if response.status_code == 200 and disposition.startswith("attachment") and request.method != "HEAD":
            if summary := _DOWNLOAD_SUMMARIES.get(request.resolver_match.url_name):
                record_activity(request.user, summary)
            else:
                file_name = disposition.partition("=")[2].strip('"').removeprefix("utf-8''")
                record_activity(request.user, "Downloaded a file", details=_redact_emails(file_name))
        elif response.status_code in (302, 303) and hasattr(request, "activity_subject"):
            _record_form(request, response["Location"])
        return response


def _load_subject(url: str) -> Model | None:
    for pattern, label in _SUBJECT_MODELS.items():
        if match := re.match(pattern, url):
            model: type[Model] = apps.get_model(label)
            return model._base_manager.filter(pk=match[1]).first()
    return None


def _record_form(request: Any, location: str) -> None:
    name, arguments = request.resolver_match.url_name, request.resolver_match.kwargs
    shown = getattr(messages.get_messages(request), "_queued_messages", [])  # Iterating would consume them.
    has_failed = any(message.level == messages.ERROR for message in shown)
    if not name or name in _UNLOGGED_URL_NAMES or has_failed or location.startswith("/admin/login/"):
        return
    details = [_redact_emails(strip_tags(str(message))) for message in shown]
    if job_url := re.fullmatch(r"/admin/jobs/(\d+)/", location):
        details += map(_redact_emails, Job.objects.filter(pk=job_url[1]).values_list("title", flat=True))
    summary = _FORM_SUMMARIES.get(name, "").format(**arguments) or _ACTION_SUMMARIES.get(arguments.get("action", ""))
    summary = summary or (details.pop(0).rstrip(".") if details else f"Submitted {request.path_info}")
    if name.startswith("auth_user_"):  # A colleague's username may be an email address.
        details = [request.POST.get("username") or request.POST.get("email", ""), request.POST.get("role", "")]
    details += _describe_changes(request.activity_subject, _load_subject(request.get_full_path()))
    details = [text for text in details if text and text not in (summary, "Saved.")]
    subject = request.activity_subject or _load_subject(location)  # A form that creates something leads to it.
    record_activity(request.user, summary, subject, " · ".join(details))


def _describe_changes(before: Model | None, after: Model | None) -> list[str]:
    """Name the fields that changed. Texts are left out, since they may be long or secret."""
    descriptions = []
    for field in before._meta.concrete_fields if before and after else ():
        old, new = getattr(before, field.attname), getattr(after, field.attname)
        if old != new and field.name not in _UNLOGGED_FIELDS:
            has_short_values = field.choices or field.get_internal_type().endswith(("BooleanField", "IntegerField"))
            descriptions.append(f"{field.verbose_name}: {old} → {new}" if has_short_values else str(field.verbose_name))
    return descriptions


def _redact_emails(text: str) -> str:
    return Truncator(_EMAIL_ADDRESS.sub("[address]", text[:1000])).chars(300)
