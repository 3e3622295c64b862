"""The consent text is signed into the form, so a lead records the text displayed even if it has changed since."""

from django.core import signing
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt

from landing.campaigns.models import Campaign

_links_only = MarkdownIt("zero").enable(["link", "autolink"])


def render_consent_text(campaign: Campaign) -> SafeString:
    """Return HTML in which `[text](URL)` is a link. It opens a new tab, so that the form keeps its answers."""
    html = _links_only.renderInline(campaign.consent_text)
    return SafeString(html.replace("<a href=", '<a target="_blank" rel="noopener" href='))


def get_consent_text(campaign: Campaign) -> str:
    ticked = "[ticked] " if campaign.consent_checkbox and campaign.consent_text else ""
    policy = f" (privacy policy: {campaign.privacy_url})" if campaign.privacy_url else ""
    return f"{ticked}{campaign.consent_text}{policy}".strip()


def sign_consent_text(campaign: Campaign) -> str:
    return _get_signer(campaign).sign_object(get_consent_text(campaign), compress=True)


def unsign_consent_text(campaign: Campaign, signed: str) -> str:
    try:
        return str(_get_signer(campaign).unsign_object(signed))
    except signing.BadSignature:
        return get_consent_text(campaign)


def _get_signer(campaign: Campaign) -> signing.Signer:
    return signing.Signer(salt=f"consent:{campaign.pk}")
