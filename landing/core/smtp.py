"""Django's SMTP backend, changed so that a password never crosses a network unencrypted."""

import smtplib
import ssl
from ipaddress import ip_address
from typing import Any

from django.core.mail.backends import smtp


class _StartTlsConnection(smtplib.SMTP):
    def login(self, *args: Any, **kwargs: Any) -> tuple[int, bytes]:
        if self.sock and not isinstance(self.sock, ssl.SSLSocket):
            is_loopback = ip_address(self.sock.getpeername()[0]).is_loopback
            self.ehlo_or_helo_if_needed()
            if self.has_extn("starttls"):
                context = ssl.create_default_context()
                if is_loopback:  # A local relay usually has a self-signed certificate, and cannot be impersonated.
                    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
                self.starttls(context=context)
            elif not is_loopback:
                raise smtplib.SMTPNotSupportedError("It does not offer STARTTLS, so the password was not sent.")
        return super().login(*args, **kwargs)


class EmailBackend(smtp.EmailBackend):
    @property
    def connection_class(self) -> type[smtplib.SMTP]:
        return smtplib.SMTP_SSL if self.use_ssl else _StartTlsConnection
