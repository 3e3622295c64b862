"""One class for each kind of destination. To add a kind, subclass `Transport` and register it."""

from landing.delivery.transports.base import Transport
from landing.delivery.transports.email import EmailTransport
from landing.delivery.transports.slack import SlackTransport
from landing.delivery.transports.webhook import WebhookTransport

__all__ = ["TRANSPORTS", "Transport", "register_transport"]

TRANSPORTS: dict[str, type[Transport]] = {
    transport.kind: transport for transport in (WebhookTransport, SlackTransport, EmailTransport)
}


def register_transport[T: type[Transport]](transport: T) -> T:
    """Add a kind from a higher app. Its module must be imported in that app's `ready`."""
    TRANSPORTS[transport.kind] = transport
    return transport
