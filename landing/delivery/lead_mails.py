"""The two mails to a lead: the download link, and the request to confirm the address.

They hold nothing that the visitor typed, so the form cannot be used to write to a stranger.
"""

from collections.abc import Mapping
from typing import NamedTuple

from django.template.loader import render_to_string

from landing.campaigns.models import Campaign, Revision
from landing.delivery.exceptions import PermanentDeliveryError
from landing.leads import links
from landing.leads.models import Lead
from landing.pages.keywords import fill_fallbacks
from landing.pages.phrases import get_phrases
lazy from landing.delivery import mail

LINK_KIND, CONFIRMATION_KIND = "link", "confirm"
LEAD_MAIL_LABELS = {LINK_KIND: "Download link", CONFIRMATION_KIND: "Confirmation request"}


class MailText(NamedTuple):
    subject: str
    heading: str
    body: str
    button: str


def get_mail_text(kind: str, campaign: Campaign, revision: Revision, edited: Mapping[str, str]) -> MailText:
    """`edited` can have a "subject" and a "body". The defaults are in the campaign's language."""
    phrases, title = get_phrases(campaign), fill_fallbacks(campaign.title or revision.headline)
    if kind == LINK_KIND:
        heading = fill_fallbacks(revision.thanks_headline) or phrases["thank_you"]
        text = MailText(title, heading, title, phrases["download"])
    else:
        body = f"{title}\n\n{phrases['confirm_mail']}"
        text = MailText(phrases["confirm_title"], phrases["confirm_title"], body, phrases["confirm_button"])
    if edited.get("body"):
        text = text._replace(heading="", body=edited["body"])
    return text._replace(subject=edited.get("subject") or text.subject)


def send_lead_mail(kind: str, lead: Lead) -> str:
    campaign = lead.campaign
    if kind == LINK_KIND and not campaign.file:
        raise PermanentDeliveryError("The campaign no longer has a file.")
    url = campaign.origin + links.build_lead_path("from-mail" if kind == LINK_KIND else "confirm", lead)
    text = get_mail_text(kind, campaign, lead.shown_revision, campaign.mail_texts.get(kind, {}))
    return send_mail_text(kind, text, campaign, lead.shown_revision, lead.email, url)


def send_mail_text(kind: str, text: MailText, campaign: Campaign, revision: Revision, recipient: str, url: str) -> str:
    context = {"campaign": campaign, "revision": revision, "phrases": get_phrases(campaign), "text": text, "url": url}
    context["title"] = fill_fallbacks(campaign.title or revision.headline)
    body, html = (render_to_string(f"delivery/{kind}.{extension}", context) for extension in ("txt", "html"))
    message = mail.build_message(text.subject, [recipient], body, campaign.organisation)
    message.add_alternative(html, subtype="html")
    return mail.send_message(message)
