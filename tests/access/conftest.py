import pytest

from harness.receivers import run_mail_server
from landing.core.models import MailServer


@pytest.fixture
def inbox(db):
    """A mail server that an admin has entered."""
    with run_mail_server() as inbox:
        MailServer.objects.create(host="127.0.0.1", port=inbox.port, security="none", sender="Acme <hi@example.com>")
        yield inbox
