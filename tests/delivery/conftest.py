from ipaddress import ip_network

import pytest
from django.utils import timezone

from harness.receivers import run_mail_server, run_webhook_receiver
from landing.delivery.models import Delivery, Destination
from landing.delivery.tasks import send_due_deliveries


@pytest.fixture
def inbox(settings):
    with run_mail_server() as server:
        settings.MAILERS = {
            "default": {
                "BACKEND": "landing.core.smtp.EmailBackend",
                "OPTIONS": {"host": "127.0.0.1", "port": server.port},
            }
        }
        yield server


@pytest.fixture
def receiver(settings):
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1")]
    with run_webhook_receiver() as server:
        yield server


@pytest.fixture
def send_all(db, redis):
    """Skip every delay and pause, and run the task."""

    def run_task():
        Delivery.objects.update(due_at=timezone.now())
        Destination.objects.update(paused_until=None)
        send_due_deliveries()

    return run_task
