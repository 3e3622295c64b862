"""Meta's Conversions API, as a kind of destination."""

import hashlib
import json
from contextlib import suppress
from typing import Any

from django import forms
from django.conf import settings

from landing.core import clock
from landing.delivery.events import Event, EventType
from landing.delivery.exceptions import DeliveryError, PermanentDeliveryError, ThrottledError
from landing.delivery.transports import Transport, register_transport
from landing.rewards.periods import DAY
lazy from landing.delivery.http_client import Response, post_json

MAX_EVENT_AGE_SECONDS = 7 * DAY - 600  # Meta rejects a request with an event over 7 days old.
MAX_RESPONSE_BYTES = 10_000
_THROTTLING_CODES = (4, 17, 32, 341, 613, 80004)
_INVALID_PARAMETER_CODE, _UNKNOWN_OBJECT_SUBCODE, _INVALID_TOKEN_CODE = 100, 33, 190


class MetaForm(forms.Form):
    dataset_id = forms.RegexField(
        r"\A[0-9]{5,30}\Z",
        label="Dataset (pixel) ID",
        strip=True,
        help_text="From Events Manager. Meta gets the qualified leads and sales that came from its ads.",
        error_messages={"invalid": "The ID consists of digits only."},
    )
    access_token = forms.CharField(
        max_length=1000, help_text="Generate it in the dataset's settings, under Conversions API."
    )
    test_event_code = forms.CharField(
        max_length=50, required=False, help_text="From the dataset's Test events tab. Only the test button uses it."
    )


@register_transport
class MetaTransport(Transport):
    kind, label, form_class = "meta", "Meta ads", MetaForm
    secret_fields = ("access_token",)
    receives_leads = False

    def send_event(self, event: Event) -> str:
        body: dict[str, Any] = {"access_token": self.secrets["access_token"], "data": [event.payload]}
        if event.type == EventType.TEST:
            if not self.config.get("test_event_code"):
                raise PermanentDeliveryError("Enter the test event code from Events Manager first.")
            payload = build_payload("LeadgenTest", event.id, int(clock.get_timestamp()), event.lead.email)
            body |= {"data": [payload], "test_event_code": self.config["test_event_code"]}
        elif clock.get_timestamp() - event.payload["event_time"] > MAX_EVENT_AGE_SECONDS:
            raise PermanentDeliveryError("Meta accepts no conversion that is over 7 days old.")
        url = f"{settings.META_API_URL}/{self.config['dataset_id']}/events"
        return _check_response(post_json(url, json.dumps(body), max_response_bytes=MAX_RESPONSE_BYTES))

    def describe_target(self) -> str:
        return f"Dataset {self.config['dataset_id']}"


def build_payload(name: str, event_id: str, at: int, email: str) -> dict[str, Any]:
    """The action source is not "website": the conversion happened later, in the sales team's records."""
    return {
        "event_name": name,
        "event_id": event_id,
        "event_time": at,
        "action_source": "system_generated",
        "user_data": {"em": [hashlib.sha256(email.strip().lower().encode()).hexdigest()]},
    }


def _check_response(response: Response) -> str:
    """Meta reports rate limits and bad tokens as HTTP 400. Its message is dropped: it can quote the token."""
    code = subcode = None
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        error = json.loads(response.body)["error"]
        code, subcode = int(error["code"]), error.get("error_subcode")
    if code is None:
        return response.check_status()
    outcome = f"Error {code} from Meta"
    if code in _THROTTLING_CODES:
        raise ThrottledError(f"{outcome}: too many requests.")
    if code == _INVALID_TOKEN_CODE:
        raise DeliveryError(f"{outcome}: the access token is invalid or has expired.")
    if code == _INVALID_PARAMETER_CODE and subcode == _UNKNOWN_OBJECT_SUBCODE:
        raise DeliveryError(f"{outcome}: the dataset does not exist, or the token has no access to it.")
    if code == _INVALID_PARAMETER_CODE:
        raise PermanentDeliveryError(f"{outcome}: it rejected the event.")
    raise DeliveryError(f"{outcome}.")
