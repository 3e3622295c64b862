"""A signed POST, as the Standard Webhooks specification describes it."""

import base64
import json
import secrets
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.core.serializers.json import DjangoJSONEncoder
lazy from standardwebhooks import Webhook

from landing.core import clock
from landing.delivery.events import Event
from landing.delivery.lead_fields import map_fields
from landing.delivery.networks import validate_url
from landing.delivery.transports.base import Transport
from landing.leads.serializers import serialize_lead, serialize_submission
lazy from landing.delivery.http_client import post_json

SECRET_OVERLAP_SECONDS = 24 * 3600  # for which a replaced secret still signs
MAX_PREVIOUS_SECRETS = 5


class WebhookForm(forms.Form):
    url = forms.CharField(
        label="URL", max_length=500, validators=[validate_url], help_text="From your CRM, Zapier, Make or n8n."
    )


class WebhookTransport(Transport):
    kind, label, form_class = "webhook", "Webhook", WebhookForm
    secret_fields = ("url",)  # For tools that check no signature, the URL is the credential.
    supports_field_mapping = has_signing_secret = True

    def send_event(self, event: Event) -> str:
        data = serialize_lead(event.lead)
        if event.submission:
            data["submission"] = serialize_submission(event.submission)
        if self.field_mapping:
            data["fields"] = map_fields(self.field_mapping, event.lead)
        body = json.dumps({"type": event.type, "timestamp": event.timestamp, "data": data}, cls=DjangoJSONEncoder)
        now = datetime.fromtimestamp(clock.get_timestamp(), UTC)
        keys = [self.secrets["signing_secret"], *(key for key, _ in _get_previous_secrets(self.secrets))]
        headers = {
            "webhook-id": event.id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": " ".join(Webhook(key).sign(event.id, now, body) for key in keys),
        }
        return post_json(self.secrets["url"], body, headers).check_status()

    def describe_target(self) -> str:
        return urlsplit(self.secrets["url"]).hostname or ""


def generate_signing_secret() -> str:
    return f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"


def rotate_signing_secret(stored: dict[str, Any]) -> dict[str, Any]:
    """Return a destination's `stored` secrets with a new signing secret."""
    previous = _get_previous_secrets(stored)
    # When the list is full, the oldest stay: they are the ones that the receiver is likely to have.
    if "signing_secret" in stored and len(previous) < MAX_PREVIOUS_SECRETS:
        previous.append([stored["signing_secret"], clock.get_timestamp() + SECRET_OVERLAP_SECONDS])
    return stored | {"signing_secret": generate_signing_secret(), "previous_secrets": previous}


def _get_previous_secrets(stored: dict[str, Any]) -> list[list[Any]]:
    """Return the pairs of secret and expiry time that have not expired."""
    return [pair for pair in stored.get("previous_secrets", []) if pair[1] > clock.get_timestamp()]
