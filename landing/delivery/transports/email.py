"""A notice to the sales team, with the lead as Reply-To."""

from email.utils import getaddresses

from django import forms
from django.template.loader import render_to_string

from landing.delivery.events import Event
from landing.delivery.exceptions import PermanentDeliveryError
from landing.delivery.transports.base import Transport
lazy from landing.delivery import mail
lazy from landing.pages.fields import EmailField

MAX_RECIPIENTS = 20


def parse_recipients(text: str) -> list[str]:
    """Accept one address a line, or a list as mail clients copy it: with names, commas or semicolons."""
    lines = [line.strip(" ,") for line in text.replace(";", "\n").splitlines()]
    try:
        return [address or line for line in lines if line for _, address in getaddresses([line])]
    except RecursionError:  # Hundreds of parentheses, which the parser reads as nested comments.
        return lines


def validate_recipients(text: str) -> None:
    if not 0 < len(addresses := parse_recipients(text)) <= MAX_RECIPIENTS:
        raise forms.ValidationError(f"Name 1 to {MAX_RECIPIENTS} addresses. A mailing list can take more.")
    for address in addresses:
        try:
            EmailField().clean(address)
        except forms.ValidationError:
            raise forms.ValidationError(f"“{address}” is not an email address. Put one on each line.") from None


class EmailForm(forms.Form):
    recipients = forms.CharField(
        max_length=2000,
        validators=[validate_recipients],
        widget=forms.Textarea({"rows": 3}),
        help_text="Email addresses, one a line.",
    )


class EmailTransport(Transport):
    kind, label, form_class = "notice", "Email", EmailForm
    uses_smtp = supports_text = True

    def send_event(self, event: Event) -> str:
        recipients = list(map(mail.encode_address, parse_recipients(self.config["recipients"])))
        if event.pending_recipients:
            recipients = [address for address in recipients if address in event.pending_recipients]
        if not recipients:
            raise PermanentDeliveryError("The remaining recipients were removed from the destination.")
        lead = event.lead
        context = {"lead": lead, "submission": event.submission, "answers": event.labelled_answers}
        body = render_to_string("delivery/notice.txt", context | {"url": event.admin_url})
        message = mail.build_message(event.title, recipients, body)
        if (reply_to := mail.encode_address(lead.email)).isascii():  # Otherwise the server would need SMTPUTF8.
            message["Reply-To"] = reply_to
        return mail.send_message(message)

    def send_text(self, subject: str, text: str) -> str:
        return mail.send_message(mail.build_message(subject, parse_recipients(self.config["recipients"]), text))

    def describe_target(self) -> str:
        return ", ".join(parse_recipients(self.config["recipients"]))
