"""The mail server and the destinations, on a campaign's Delivery tab."""

from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from landing.campaigns.models import Campaign
from landing.core.mail import get_sender, is_mail_configured
from landing.delivery.models import Destination
from landing.delivery.transports import TRANSPORTS


def render_panel(request: HttpRequest, campaign: Campaign) -> SafeString:
    context = {
        "campaign": campaign,
        "sender": get_sender() if is_mail_configured() else "",
        "destinations": Destination.objects.order_by("name"),
        "attached_ids": set(campaign.destinations.values_list("pk", flat=True)),
        "kinds": [(kind, transport.label) for kind, transport in TRANSPORTS.items()],
    }
    return render_to_string("delivery/panel.html", context, request)
