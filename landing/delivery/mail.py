"""Builds and sends mail, and classifies SMTP errors."""

import smtplib
from collections.abc import Mapping, Sequence
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import formatdate, make_msgid, parseaddr
from typing import Any

from email_validator import validate_email

from landing.core.mail import get_sender, is_mail_configured, open_mail_backend
from landing.delivery.exceptions import DeliveryError, PartialDeliveryError, PermanentDeliveryError
from landing.delivery.http_client import describe_network_error

ACCEPTED_OUTCOME = "Accepted by the mail server"


def build_message(subject: str, recipients: Sequence[str], body: str, sender_name: str = "") -> EmailMessage:
    default_name, sender = parseaddr(get_sender())
    local_part, _, domain = sender.rpartition("@")
    message = EmailMessage()
    message["Subject"] = " ".join(subject.split())
    message["From"] = Address(" ".join((default_name or sender_name).split()), local_part, domain)
    message["To"] = [Address("", *encode_address(address).rsplit("@", 1)) for address in recipients]
    message["Date"] = formatdate()
    message["Message-ID"] = make_msgid(domain=domain)
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(body, cte="quoted-printable")
    return message


def encode_address(address: str) -> str:
    """Return the ASCII form of `address`, if it has one."""
    result = validate_email(address, check_deliverability=False, test_environment=True)
    return result.ascii_email or result.normalized


def send_message(message: EmailMessage) -> str:
    """Return the outcome for the log, or raise a `DeliveryError`."""
    if not is_mail_configured():
        raise DeliveryError("No mail server is set for the worker.")
    try:
        # Django connects and logs in. smtplib sends, because Django rejects an address such as josé@example.com.
        backend: Any = open_mail_backend()
        with backend:
            rejected = backend.connection.send_message(message)
    except smtplib.SMTPRecipientsRefused as error:
        outcome = f"The mail server refused {_describe_rejections(error.recipients)}"
        # No one has the message yet, so all are retried. After a 421, `recipients` lacks those that were not tried.
        is_permanent = all(code >= 500 for code, _ in error.recipients.values())
        raise PermanentDeliveryError(outcome) if is_permanent else DeliveryError(outcome) from error
    except smtplib.SMTPResponseException as error:
        # A refused login or sender is retried, since the operator can correct the setting.
        is_data_error = isinstance(error, smtplib.SMTPDataError)
        subject = "message" if is_data_error else "login" if error.smtp_code in (530, 535) else "connection or sender"
        outcome = f"The mail server refused the {subject}: {_describe_reply(error.smtp_code, error.smtp_error)}"
        is_permanent = is_data_error and error.smtp_code >= 500
        raise PermanentDeliveryError(outcome) if is_permanent else DeliveryError(outcome) from error
    except smtplib.SMTPException as error:
        raise DeliveryError(f"The mail server failed: {error}") from error
    except OSError as error:
        raise DeliveryError(f"No answer from the mail server: {describe_network_error(error)}.") from error
    if not rejected:
        return ACCEPTED_OUTCOME
    outcome = f"{ACCEPTED_OUTCOME}, except for {_describe_rejections(rejected)}"
    if pending_recipients := [address for address, (code, _) in rejected.items() if code < 500]:
        raise PartialDeliveryError(outcome, pending_recipients)
    return outcome


def _describe_reply(code: int, text: bytes | str) -> str:
    return " ".join([str(code), *(text.decode(errors="replace") if isinstance(text, bytes) else text).split()])


def _describe_rejections(replies: Mapping[str, tuple[int, bytes]]) -> str:
    return "; ".join(f"{address}: {_describe_reply(*reply)}" for address, reply in replies.items())
