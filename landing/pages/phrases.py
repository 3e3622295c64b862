"""Every fixed text that a visitor or a lead can see, translated and with a campaign's overrides.

After a change, update the catalogs in locale/ and run `pybabel compile -D django -d landing/pages/locale`.
"""

from functools import lru_cache

from django.http import HttpRequest
from django.utils import translation
from django.utils.translation import gettext_noop

from landing.campaigns.models import Campaign
from landing.core.documents import Document, render_message

# The keys are stored in Campaign.phrase_overrides.
PHRASES = {
    "optional": gettext_noop("optional"),
    "privacy_policy": gettext_noop("Privacy policy"),
    "download": gettext_noop("Download your copy"),
    "continue": gettext_noop("Continue"),
    "link_mailed": gettext_noop("The link is also on its way to you by email."),
    "thank_you": gettext_noop("Thank you"),
    "sent_as": gettext_noop("Sent as {email}"),
    "confirm_title": gettext_noop("Please confirm your email address"),
    "confirm_sent": gettext_noop("We have sent you an email. Follow its link to continue."),
    "confirm_mail": gettext_noop("If you did not ask for this, you can ignore this email."),
    "confirm_button": gettext_noop("Confirm my address"),
    "next_step": gettext_noop("Next step"),
    "step_progress": gettext_noop("Step {step} of {count}"),
    "details": gettext_noop("Details"),
    "play_video": gettext_noop("Play the video"),
    "leave_empty": gettext_noop("Leave this empty"),
    "required": gettext_noop("Please fill in this field."),
    "checkbox_required": gettext_noop("Please tick this box to continue."),
    "invalid_choice": gettext_noop("Please choose from the options."),
    "invalid_email": gettext_noop("Please enter an email address such as name@example.com."),
    "free_mail": gettext_noop("Please use your work address, not a personal one."),
    "refused_domain": gettext_noop("Sorry, this offer is not open to addresses at {domain}."),
    "invalid_phone": gettext_noop("Please enter a phone number."),
    "invalid_number": gettext_noop("Please enter a number."),
    "too_long": gettext_noop("Please use at most {limit} characters."),
    "invalid_character": gettext_noop("This has a character that we cannot store. Please type it again."),
    "not_stored": gettext_noop(
        "Sorry, we could not save your details just now. They are still here: please try again in a moment."
    ),
    "ended_title": gettext_noop("This offer has ended"),
    "ended_text": gettext_noop("The page is no longer available."),
    "not_found_title": gettext_noop("Page not found"),
    "not_found_text": gettext_noop("There is nothing at this address. Please check the link."),
    "invalid_form_title": gettext_noop("Please try again"),
    "invalid_form_text": gettext_noop(
        "This form did not come from our page. Please open the page again, and send it from there."
    ),
    "too_large_title": gettext_noop("That was too much"),
    "too_large_text": gettext_noop("Please go back and shorten your answers."),
    "bad_request_title": gettext_noop("That did not work"),
    "bad_request_text": gettext_noop(
        "The request was too large, malformed, or sent to a host name that this site does not answer to."
    ),
    "server_error_title": gettext_noop("Something went wrong"),
    "server_error_text": gettext_noop("The fault is ours. Please try again in a moment."),
    "received_title": gettext_noop("Your details have arrived"),
    "received_text": gettext_noop(
        "This link opens only in the browser that sent the form. To see it here, please send the form again."
    ),
}
# A new campaign stores it, so it is no phrase.
DEFAULT_CONSENT_TEXT = gettext_noop("We use your details to answer your request and to follow up about it.")


def translate_text(text: str, language: str) -> str:
    """It stays in English if `language` has no catalog."""
    with translation.override(language.partition("-")[0].lower()):
        return translation.gettext(text)


@lru_cache(maxsize=64)
def translate_phrases(language: str) -> frozendict[str, str]:
    """Return the phrases by key."""
    return frozendict({key: translate_text(text, language) for key, text in PHRASES.items()})


def get_phrases(campaign: Campaign) -> dict[str, str]:
    overrides: dict[str, str] = campaign.phrase_overrides
    return {**translate_phrases(campaign.language), **overrides}


def fill_phrase(phrase: str, **values: object) -> str:
    """Replace each `{name}`. Unlike `str.format`, it accepts any other brace in an override."""
    for name, value in values.items():
        phrase = phrase.replace(f"{{{name}}}", str(value))
    return phrase


def render_error_page(key: str, request: HttpRequest, campaign: Campaign | None) -> Document:
    """Render the phrases `<key>_title` and `<key>_text`. With no `campaign`, the browser picks the language."""
    language = campaign.language if campaign else translation.get_language_from_request(request)
    phrases = get_phrases(campaign) if campaign else translate_phrases(language)
    return render_message(phrases[f"{key}_title"], phrases[f"{key}_text"], language)
