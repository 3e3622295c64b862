import smtplib
import ssl
import subprocess
from types import SimpleNamespace

import pytest
from aiosmtpd.smtp import AuthResult
from django.core.mail import send_mail

from harness.receivers import run_mail_server
from landing.core import smtp


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    """A self-signed certificate for 127.0.0.1, with its key."""
    path = tmp_path_factory.mktemp("tls") / "server.pem"
    arguments = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext"
    command = ["openssl", *arguments.split(), "subjectAltName=IP:127.0.0.1", "-keyout", path, "-out", path]
    subprocess.run(command, check=True, capture_output=True)
    return path


@pytest.mark.parametrize(
    ("is_loopback", "offers_tls", "is_trusted", "expected_logins"),
    [
        (False, True, True, ["encrypted"]),
        (False, True, False, []),
        (False, False, False, []),
        (True, True, False, ["encrypted"]),
        (True, False, False, ["plain"]),
    ],
)
def test_a_password_crosses_a_network_only_over_verified_tls(
    settings, monkeypatch, certificate, is_loopback, offers_tls, is_trusted, expected_logins
):
    monkeypatch.setattr(smtp, "ip_address", lambda address: SimpleNamespace(is_loopback=is_loopback))
    if is_trusted:
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    context, logins = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), []
    context.load_cert_chain(certificate)

    def record_login(server, session, *arguments):
        logins.append("encrypted" if session.ssl else "plain")
        return AuthResult(success=True)

    options = {"tls_context": context if offers_tls else None, "authenticator": record_login, "auth_require_tls": False}
    with run_mail_server(**options) as inbox:
        mailer = {"host": "127.0.0.1", "port": inbox.port, "username": "user", "password": "password"}
        settings.MAILERS = {"default": {"BACKEND": "landing.core.smtp.EmailBackend", "OPTIONS": mailer}}
        if expected_logins:
            send_mail("Subject", "Body", None, ["ann@example.com"])
        else:
            with pytest.raises((ssl.SSLCertVerificationError, smtplib.SMTPNotSupportedError)):
                send_mail("Subject", "Body", None, ["ann@example.com"])
    assert (logins, len(inbox.mails)) == (expected_logins, len(expected_logins))
