import pytest

from landing.campaigns.naming import make_field_name
from landing.pages.phrases import DEFAULT_CONSENT_TEXT
from tests.support.admin_forms import open_settings_tab


@pytest.mark.parametrize(("consent_text", "expected_start"), [(DEFAULT_CONSENT_TEXT, "Wir"), ("Our own.", "Our own.")])
def test_the_default_consent_text_follows_a_language_typed_by_name(editor, campaign, consent_text, expected_start):
    campaign.consent_text = consent_text
    campaign.save()
    assert open_settings_tab(editor, campaign, "page").save(language="German")
    campaign.refresh_from_db()
    assert campaign.language == "de" and campaign.consent_text.startswith(expected_start)


def test_a_german_label_gets_a_readable_column_name():
    assert make_field_name("Teamgröße") == "teamgrosse"
