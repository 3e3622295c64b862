from typing import Any

from django import forms
from django.core.validators import RegexValidator
from django.dispatch import receiver

from landing.core import clock
from landing.delivery.events import Event, EventType
from landing.delivery.transports import Transport, register_transport
from landing.hubspot.client import DEALS, HubSpotClient
from landing.hubspot.contacts import push_contact
from landing.hubspot.models import ContactLink
from landing.leads import signals
lazy from landing.sales.forms.spend import CurrencyField

SCOPES = "crm.objects.contacts.read, crm.objects.contacts.write, crm.schemas.contacts.write and crm.objects.deals.read"


class HubSpotForm(forms.Form):
    token = forms.CharField(
        label="Access token",
        max_length=500,
        validators=[RegexValidator(r"\A[!-~]+\Z", "Paste only the token, which has no spaces.")],
        help_text=f"Of a HubSpot private app with the scopes {SCOPES}.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["currency"] = CurrencyField(label="Company currency", help_text="As set in HubSpot, such as USD.")
        self.fields["sales_source"] = forms.SlugField(
            initial="hubspot",
            max_length=100,
            help_text="Its deals are stored under this name. Use that of your earlier HubSpot files, to correct them.",
        )


@register_transport
class HubSpotTransport(Transport):
    kind, label, form_class = "hubspot", "HubSpot", HubSpotForm
    secret_fields = ("token",)
    supports_field_mapping = True

    def send_event(self, event: Event) -> str:
        client = HubSpotClient(self.secrets["token"])
        if event.type is EventType.TEST:  # Checks the scope that only the sync needs.
            client.search_modified(DEALS, clock.get_timestamp(), "0", [])
        return push_contact(client, event.lead, self.field_mapping)

    def describe_target(self) -> str:
        return "contacts, with stages and deals back"


@receiver(signals.collecting)
def collect_personal_data(address: str, **signal: Any) -> dict[str, Any]:
    links = list(ContactLink.objects.filter(lead__normalized_email=address).values("contact_id", "written_properties"))
    return {"hubspot_contacts": links} if links else {}
