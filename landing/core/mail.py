"""The site's outgoing mail server: the one in EMAIL_URL, or else the one that an admin has entered."""

from typing import Any

from django.conf import settings
from django.core.mail import mailers

from landing.core import prepared
from landing.core.models import MailServer
lazy from landing.core.smtp import EmailBackend

TIMEOUT_SECONDS = 15


def is_mail_configured() -> bool:
    return bool(settings.MAILERS or prepared.count_objects(MailServer, limit=1))


def get_sender() -> str:
    """Return the From address, with a name if one is set."""
    server = None if settings.MAILERS or settings.HAS_MAIL_FROM else MailServer.objects.first()
    return server.sender if server else settings.DEFAULT_FROM_EMAIL


def open_mail_backend(server: MailServer | None = None) -> Any:
    """Return a Django mail backend for `server`, or for the site's. It connects when it is entered or sends."""
    if server is None and not settings.MAILERS:
        server = MailServer.objects.first()
    if server is None:
        return mailers.default
    return EmailBackend(
        alias="admin",
        host=server.host,
        port=server.port,
        username=server.username,
        password=server.password,
        use_tls=server.security == MailServer.Security.STARTTLS,
        use_ssl=server.security == MailServer.Security.TLS,
        timeout=TIMEOUT_SECONDS,
    )
