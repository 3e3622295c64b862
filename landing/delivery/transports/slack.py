"""A message in a Slack channel, through an incoming webhook."""

import json
from html import escape
from urllib.parse import urlsplit

from django import forms
from django.template.defaultfilters import yesno
from django.utils.text import Truncator

from landing.delivery.events import Event
from landing.delivery.networks import validate_url
from landing.delivery.transports.base import Transport
lazy from landing.delivery.http_client import post_json

MAX_SECTION_LENGTH = 3000  # Slack's limit, in characters


class SlackForm(forms.Form):
    url = forms.CharField(
        label="Incoming webhook URL",
        max_length=500,
        validators=[validate_url],
        help_text="Slack gives it when you add an incoming webhook to a channel: https://hooks.slack.com/services/…",
    )


class SlackTransport(Transport):
    kind, label, form_class = "slack", "Slack", SlackForm
    secret_fields = ("url",)
    supports_text = True

    def send_event(self, event: Event) -> str:
        answers = [
            (label, yesno(value) if isinstance(value, bool) else value) for label, value in event.labelled_answers
        ]
        details = [*answers, ("Source", event.lead.latest_source_name)]
        text = "\n".join(f"{label}: {value}" for label, value in details if value)
        link = {"type": "mrkdwn", "text": f"<{event.admin_url}|Open the lead>"}
        return self._post_message(event.title, text, {"type": "context", "elements": [link]})

    def send_text(self, subject: str, text: str) -> str:
        return self._post_message(subject, text)

    def _post_message(self, subject: str, text: str, *more_blocks: object) -> str:
        # In plain_text, and escaped elsewhere, a visitor's answer cannot mention a channel or disguise a link.
        content = Truncator(f"{subject}\n{text}").chars(MAX_SECTION_LENGTH)
        blocks = [{"type": "section", "text": {"type": "plain_text", "text": content, "emoji": False}}, *more_blocks]
        body = json.dumps({"text": escape(subject, quote=False), "blocks": blocks, "unfurl_links": False})
        return post_json(self.secrets["url"], body, max_response_bytes=100).check_status()

    def describe_target(self) -> str:
        return urlsplit(self.secrets["url"]).hostname or ""
